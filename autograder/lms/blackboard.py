"""Blackboard: `<assignment>_<user>_attempt_<time>_<file>`, with a receipt for each attempt."""

import re
from collections.abc import Collection, Mapping
from datetime import datetime
from os.path import commonprefix

from autograder.lms._base import RECEIPT, Lms, Named, ReadText, order_of
from autograder.sheets.who import Who

_NAME = re.compile(r"(?s)(([^/]+)_attempt_(\d{4}(?:-\d\d){5}))(?:_(.+)|\.txt)")
_RECEIPT_NAME = re.compile(r"(?m)^[^:\n]+:\s*(.*?)\s*\(([^()\s]+)\)\s*$")


class Blackboard(Lms):
    def read_names(
        self, paths: Collection[str], known_ids: Collection[str], read: ReadText
    ) -> dict[str, Named]:
        found = {path: match for path in paths if (match := _NAME.fullmatch(path))}
        people = {
            match[2]: (person[2], person[1])
            for path, match in found.items()
            if not match[4] and (person := _RECEIPT_NAME.search(read(path)))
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
            who, file = Who("blackboard", user, name), match[4] or RECEIPT
            named[path] = Named(who, f"{match[1]}_", file, order_of(when), local_time=when)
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


LMS = Blackboard()
