"""Goes through a hand-in's folders and archives, within the limits, for whatever can be read."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from io import BytesIO
from pathlib import Path, PurePosixPath

from autograder.course.folder import EXCHANGE_FILES, KIT
from autograder.course.settings import MEGABYTE, InputLimits
from autograder.errors import BoneyardError
from autograder.rebuild.archives import ArchiveTooLarge, Entry, entries_of, is_archive
from autograder.rebuild.documents import Document, Unreadable, read_document

# Programs make these, and nobody keeps work in them.
_CLUTTER = re.compile(
    r"(^|/)(__MACOSX|__pycache__|site-packages|node_modules|\.?venv|\.git|\.virtual_documents)/"
    r"|(^|/)(\._[^/]*|Thumbs\.db|desktop\.ini)$|Zone\.Identifier$|(^|/)feedback/.*\.html$"
)
# Of the files in these, only a notebook is worth a look.
_TUCKED_AWAY = re.compile(rf"(^|/)(\.[^./][^/]*|{KIT})/|(^|/)\.[^/]*$")
_ZIP = b"PK\x03\x04"


@dataclass
class Gathered:
    """Every file is in `files`, `autosaves` or `unreadable`, which gives the reason, by its name.

    `documents` are the notebooks and scripts among `files`.
    """

    files: dict[str, bytes] = field(default_factory=dict)
    documents: list[Document] = field(default_factory=list)
    autosaves: dict[str, bytes] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)
    past_limit: str = ""


class _PastLimit(Exception):
    """The hand-in as a whole is too large, so reading stops."""


def gather(files: Mapping[str, Path], limits: InputLimits) -> Gathered:
    reader = _Reader(limits)
    try:
        for name in sorted(files.keys() - {*EXCHANGE_FILES}, key=PurePosixPath):
            reader.add(Entry(name, files[name].stat().st_size, partial(files[name].open, "rb")), 0)
    except _PastLimit as error:
        reader.found.past_limit = str(error)
    return reader.found


class _Reader:
    def __init__(self, limits: InputLimits) -> None:
        self.found = Gathered()
        self._limits = limits
        self._size = self._count = 0

    def add(self, entry: Entry, depth: int) -> None:
        if _is_clutter(entry.name):
            return
        try:
            content = entry.read(self._limits)
            self._spend(entry.name, entry.size, 0)
            self._take(entry.name, content, depth)
        except (Unreadable, ArchiveTooLarge) as error:
            self.found.unreadable[entry.name] = str(error).rstrip(".")
        except BoneyardError:
            self.found.unreadable[entry.name] = "it is cut off or damaged"

    def _take(self, name: str, content: bytes, depth: int) -> None:
        suffix = PurePosixPath(name).suffix.lower()
        if _TUCKED_AWAY.search(name):
            self.found.autosaves[name] = content
        elif is_archive(name) or (content.startswith(_ZIP) and suffix in ("", ".ipynb", ".py")):
            self._spend(name, 0, 1)
            self._open(name, content, depth + 1)
        else:
            if document := read_document(name, content, self._limits):
                self._spend(name, 0, 1)
                self.found.documents.append(document)
            self.found.files[name] = content

    def _open(self, name: str, content: bytes, depth: int) -> None:
        if depth > self._limits.zip_depth:
            most = self._limits.zip_depth
            raise Unreadable(f"it is more than {most} zips deep (InputLimits.zip_depth)")
        with entries_of(BytesIO(content), name, self._limits) as entries:
            for entry in entries:
                self.add(entry._replace(name=f"{name}/{entry.name}"), depth)

    def _spend(self, name: str, size: int, count: int) -> None:
        self._size, self._count = self._size + size, self._count + count
        limits = self._limits
        if self._size > limits.hand_in_megabytes * MEGABYTE:
            most = f"{limits.hand_in_megabytes:g} MB (InputLimits.hand_in_megabytes)"
        elif self._count > limits.hand_in_files:
            most = f"{limits.hand_in_files} notebooks, scripts and zips (InputLimits.hand_in_files)"
        else:
            return
        raise _PastLimit(f"Reading stopped at {name}: the hand-in is past the limit of {most}.")


def _is_clutter(name: str) -> bool:
    return bool(
        _CLUTTER.search(name) or (_TUCKED_AWAY.search(name) and not name.endswith(".ipynb"))
    )
