"""Gradescope: a folder `submission_<id>` for each hand-in, and a file that says whose each is."""

import re
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any

from autograder.course.clock import read_time
from autograder.errors import BoneyardError
from autograder.lms.system import Lms, Named, ReadText, order_of
from autograder.lms.who import Who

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
    """The entry is the active submission, and its history has the others."""
    who, *partners = map(_who, entry[":submitters"])
    when, others = _time(entry), [*filter(None, map(_time, entry.get(":history") or ()))]
    order, newest = (order_of(each) if each else 0 for each in (when, max(others, default=None)))
    newest = max(order, newest) if others else 0
    return Named(who, "", "", order, time=str(when or ""), partners=(*partners,), newest=newest)


def _time(entry: dict[str, Any]) -> datetime | None:
    """In YAML, a time that names no zone is in UTC."""
    text = entry.get(":created_at")
    return read_time(text, "UTC").replace(tzinfo=UTC) if text else None


def _who(submitter: dict[str, str]) -> Who:
    texts = (submitter.get(key, "").strip() for key in (":sid", ":name", ":email"))
    sid, name, email = ("" if text in ("~", "null") else text for text in texts)
    if not (sid or email or name):
        raise ValueError("a submitter with no id, name or email")
    return Who("gradescope", sid or email or name, name, email)
