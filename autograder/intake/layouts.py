"""Reads the names that Canvas, Moodle and Blackboard give to the files in a download."""

import re
from collections.abc import Collection, Mapping
from datetime import datetime
from os.path import commonprefix
from typing import NamedTuple

_MOODLE = re.compile(r"(?s)((.*)_(\d+)_assignsubmission_(?:file|onlinetext))(?:_?/|_)(.+)")
_BLACKBOARD = re.compile(r"(?s)(([^/]+)_attempt_(\d{4}(?:-\d\d){5}))(?:_(.+)|\.txt)")
_CANVAS_ANONYMOUS = re.compile(r"(?s)((LATE_)?(anon_[A-Za-z0-9]+)_(?:(\d+)_)?)(.+)")
_CANVAS_IDS = re.compile(r"(?:^|_)(?=([1-9]\d*)_(?:([1-9]\d*)_.|(?:text|link)\.html$))")
_RECEIPT_NAME = re.compile(r"(?m)^[^:\n]+:\s*(.*?)\s*\(([^()\s]+)\)\s*$")


class Named(NamedTuple):
    """What a file's name says. `file` is its own name, or empty for a receipt."""

    lms: str
    lms_id: str
    name: str
    prefix: str
    file: str
    order: int = 0
    late: bool = False
    local_time: datetime | None = None


def read_names(
    paths: Collection[str], known_ids: Collection[str], receipts: Mapping[str, str]
) -> dict[str, Named]:
    """Those of `paths` that an LMS named. `receipts` has the text of each .txt among them."""
    return (
        _blackboard(paths, known_ids, receipts)
        or {path: named for path in paths if (named := _moodle(path))}
        or {path: named for path in paths if (named := _canvas(path, known_ids))}
    )


def _moodle(path: str) -> Named | None:
    found = _MOODLE.fullmatch(path)
    if not found or "/" in found[1]:
        return None
    return Named(
        "moodle", found[3], found[2], f"{found[2]}_{found[3]}_assignsubmission_file", found[4]
    )


def _canvas(path: str, known_ids: Collection[str]) -> Named | None:
    head, slash, inside = path.partition("/")
    if found := _CANVAS_ANONYMOUS.fullmatch(head):
        file, order = found[5] + slash + inside, int(found[4] or 0)
        return Named("canvas", found[3], "", found[1], file, order, bool(found[2]))

    def likelihood(split: re.Match[str]) -> tuple[bool, ...]:
        """Names and files' names may hold numbers too."""
        is_long = len(split[1]) > 2 and len(split[2] or "text") > 2
        return head[: split.start()].endswith("_LATE"), split[1] in known_ids, is_long

    splits = list(_CANVAS_IDS.finditer(head))
    if not splits or (slash and not head.lower().endswith(".zip")):
        return None
    split = max(splits, key=likelihood)
    name, user, attachment = head[: split.start()], split[1], split[2] or ""
    prefix = f"{head[: split.end()]}{user}_{attachment and attachment + '_'}"
    late = name == "LATE" or name.endswith("_LATE")
    name = name.removesuffix("LATE").rstrip("_") if late else name
    return Named("canvas", user, name, prefix, path[len(prefix) :], int(attachment or 0), late)


def _blackboard(
    paths: Collection[str], known_ids: Collection[str], receipts: Mapping[str, str]
) -> dict[str, Named]:
    found = {path: match for path in paths if (match := _BLACKBOARD.fullmatch(path))}
    people = {
        match[2]: (person[2], person[1])
        for path, match in found.items()
        if not match[4] and (person := _RECEIPT_NAME.search(receipts.get(path, "")))
        if match[2].endswith(f"_{person[2]}")
    }
    title = _title({match[2] for match in found.values()}, known_ids, people)
    named = {}
    for path, match in found.items():
        try:
            when = datetime.strptime(match[3], "%Y-%m-%d-%H-%M-%S")
        except ValueError:
            continue
        user, name = people.get(match[2], (match[2].removeprefix(title), ""))
        order = int(f"{when:%Y%m%d%H%M%S}")
        named[path] = Named(
            "blackboard", user, name, f"{match[1]}_", match[4] or "", order, False, when
        )
    return named


def _title(
    heads: set[str], known_ids: Collection[str], people: Mapping[str, tuple[str, str]]
) -> str:
    """The `<assignment>_` before each user. Both may hold underscores, so evidence comes first."""
    for head, (user, _) in people.items():
        return head.removesuffix(user)
    shared = commonprefix(sorted(heads))  # noqa: RUF071 (these are not paths)
    cuts = [n + 1 for n, letter in enumerate(shared) if letter == "_"] or [0]
    return shared[: max(cuts, key=lambda n: (sum(head[n:] in known_ids for head in heads), n))]
