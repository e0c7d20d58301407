"""Gradescope: a folder `submission_<id>` for each hand-in, and a file that says whose each is."""

import re
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any

from autograder.errors import BoneyardError
from autograder.folder.clock import read_local_time
from autograder.lms._base import Lms, Named, ReadText, order_of
from autograder.sheets.who import Who

_METADATA = "submission_metadata.yml"
_FOLDER = re.compile(r"submission_\d+/")


class Gradescope(Lms):
    own_files = (_METADATA,)

    def read_names(
        self, paths: Collection[str], known_ids: Collection[str], read: ReadText
    ) -> dict[str, Named]:
        if _METADATA not in paths:
            if paths and all(map(_FOLDER.match, paths)):
                raise BoneyardError(
                    f"These look like Gradescope's folders, but {_METADATA}, which says whose they "
                    "are, is not beside them. Give the whole export. Nothing was taken in."
                )
            return {}
        hand_ins = _hand_ins(read(_METADATA))
        return {
            path: hand_ins[top]._replace(file=path.partition("/")[2] or path)
            for path in paths
            if (top := path.partition("/")[0]) in hand_ins
        }


def _hand_ins(text: str) -> dict[str, Named]:
    import yaml  # Slow to load, and `--help` loads this module.

    try:
        # This loader makes only text, so an id keeps its zeros, and Ruby's tags do nothing.
        entries = yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        return {top: _named(entry) for top, entry in entries.items() if entry.get(":submitters")}
    except (yaml.YAMLError, AttributeError, TypeError, ValueError) as error:
        raise BoneyardError(
            f"{_METADATA} is cut off, or is not as Gradescope writes it. Export again. "
            "Nothing was taken in."
        ) from error


def _named(entry: dict[str, Any]) -> Named:
    who, *partners = map(_who, entry[":submitters"])
    when: datetime | None = None
    if text := entry.get(":created_at"):
        # In YAML, a time that names no zone is in UTC.
        when = read_local_time(text, "")
        when = when if when.tzinfo else when.replace(tzinfo=UTC)
    order = order_of(when.astimezone(UTC)) if when else 0
    return Named(who, "", "", order, local_time=when, partners=tuple(partners))


def _who(submitter: dict[str, str]) -> Who:
    texts = (submitter.get(key, "").strip() for key in (":sid", ":name", ":email"))
    sid, name, email = ("" if text in ("~", "null") else text for text in texts)
    if not (sid or email or name):
        raise ValueError("a submitter with no id, name or email")
    return Who("gradescope", sid or email or name, name, email)


LMS = Gradescope()
