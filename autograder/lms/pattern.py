"""The names of any other source, as an instructor describes them: `{name} - {id} - {file}`."""

import re
from collections.abc import Collection
from datetime import datetime

from autograder.course.clock import read_local_time
from autograder.errors import BoneyardError
from autograder.lms.system import Lms, Named, ReadText, order_of
from autograder.lms.who import Who

# In a file's name, the parts of a time are seldom parted by colons.
_FIGURES = r"(\d{4})\D?(\d\d)\D?(\d\d)[T _-]?(\d\d)[-_.:h]?(\d\d)(?:[-_.:]?(\d\d))?(Z?)"
_FIELDS = {
    "{id}": "(?P<id>[^/]+?)",
    "{name}": "(?P<name>[^/]+?)",
    "{time}": rf"(?P<time>{_FIGURES}|[^/]*?\d{{4}}[^/]*?)",
    "{file}": "(?P<file>.+)",
    "*": "[^/]*?",
}


class Pattern(Lms):
    def __init__(self, pattern: str, zone: str) -> None:
        pieces = re.split(r"(\{[^{}]*\}|\*)", pattern)
        fields = [piece for piece in pieces[1::2] if piece != "*"]
        is_sound = set(fields) <= _FIELDS.keys() and len(set(fields)) == len(fields)
        if not is_sound or {"{id}", "{name}"}.isdisjoint(fields):
            raise BoneyardError(
                f"The pattern {pattern!r} needs {{id}} or {{name}}, and may have {{time}} and "
                "{file}, each once. A * stands for anything else: '{name}_{id}_*/{file}'."
            )
        regex = "".join(_FIELDS.get(piece, re.escape(piece)) for piece in pieces)
        self._names = re.compile(f"(?s){regex}(?:/(?P<inside>.+))?")
        self._zone = zone

    def read_names(
        self, paths: Collection[str], known_ids: Collection[str], read: ReadText
    ) -> dict[str, Named]:
        named = {}
        for path in paths:
            if found := self._names.fullmatch(path):
                said = {field: text.strip() for field, text in found.groupdict("").items()}
                when = self._time(said["time"]) if "time" in said else None
                who = Who("", said.get("id", ""), said.get("name", ""))
                file = said.get("file") or said["inside"] or path.rpartition("/")[2]
                named[path] = Named(
                    who, "", file, order_of(when) if when else 0, time=str(when or "")
                )
        return named

    def _time(self, text: str) -> datetime:
        if found := re.fullmatch(_FIGURES, text):
            text = "{}-{}-{} {}:{}:{}".format(*found.groups("00")) + found[7]
        return read_local_time(text, self._zone)
