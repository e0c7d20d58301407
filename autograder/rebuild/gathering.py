"""Goes through a hand-in's folders and zips, within the limits, for whatever can be read."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from io import BytesIO
from pathlib import Path, PurePosixPath

from autograder.errors import BoneyardError
from autograder.files import files_under
from autograder.folder.course import EXCHANGE_FILES, KIT
from autograder.rebuild.archives import is_archive
from autograder.rebuild.documents import Document, Unreadable, read_document
from autograder.rebuild.entries import DAMAGED, ArchiveTooLarge, Entry, entries_of
from autograder.rebuild.limits import MEGABYTE, InputLimits, too_large

_CLUTTER = (KIT, "__MACOSX", "__pycache__", "site-packages", "node_modules", "feedback")
_MAY_HOLD_WORK = (".ipynb", ".py", ".zip")
_ZIP = b"PK\x03\x04"
_LARGEST_COMPANION = MEGABYTE


@dataclass
class Gathered:
    """`unreadable` gives the reason by name. `companions` are small files that code may open."""

    documents: list[Document] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)
    strays: list[str] = field(default_factory=list)
    companions: dict[str, bytes] = field(default_factory=dict)
    past_limit: str = ""


class _PastLimit(Exception):
    """The hand-in as a whole is too large, so reading stops."""


def gather(source: Path, limits: InputLimits) -> Gathered:
    """`source` is a hand-in's folder, or one file."""
    folder, paths = (source.parent, [source]) if source.is_file() else (source, files_under(source))
    reader = _Reader(limits)
    try:
        for path in paths:
            name = path.relative_to(folder).as_posix().encode("utf-8", "replace").decode()
            if name not in EXCHANGE_FILES:
                reader.add(name, path.stat().st_size, path.read_bytes, depth=0)
    except _PastLimit as error:
        reader.found.past_limit = str(error)
    return reader.found


class _Reader:
    def __init__(self, limits: InputLimits) -> None:
        self.found = Gathered()
        self._limits = limits
        self._size = self._count = 0

    def add(self, name: str, size: int, read: Callable[[], bytes], depth: int) -> None:
        if _is_clutter(name):
            return
        try:
            if refusal := too_large(size, self._limits):
                raise Unreadable(refusal)
            self._spend(name, size, 0)
            self._take(name, read(), depth)
        except (Unreadable, ArchiveTooLarge) as error:
            self._refuse(name, str(error).rstrip("."))
        except (*DAMAGED, BoneyardError):
            self._refuse(name, "it is cut off or damaged")

    def _take(self, name: str, content: bytes, depth: int) -> None:
        path = PurePosixPath(name)
        is_zip = content.startswith(_ZIP) and path.suffix.lower() in ("", *_MAY_HOLD_WORK)
        if is_zip or is_archive(name):
            self._spend(name, 0, 1)
            self._open(name, content, depth + 1)
            return
        if document := read_document(name, content, self._limits):
            self._spend(name, 0, 1)
            self.found.documents.append(document)
        else:
            self.found.strays.append(name)
        room = len(self.found.companions) < self._limits.hand_in_files
        if room and (not document or document.is_script) and len(content) <= _LARGEST_COMPANION:
            self.found.companions.setdefault(path.name, content)

    def _open(self, name: str, content: bytes, depth: int) -> None:
        if depth > self._limits.zip_depth:
            most = self._limits.zip_depth
            raise Unreadable(f"it is more than {most} zips deep (InputLimits.zip_depth)")
        with entries_of(BytesIO(content), name, self._limits) as entries:
            for entry in entries:
                inner = f"{name}/{entry.name}"
                if entry.refusal:
                    self._refuse(inner, entry.refusal)
                else:
                    self.add(inner, entry.size, partial(_content, entry), depth)

    def _refuse(self, name: str, reason: str) -> None:
        if name.lower().endswith(_MAY_HOLD_WORK) and not _is_clutter(name):
            self.found.unreadable[name] = reason
        else:
            self.found.strays.append(name)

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


def _content(entry: Entry) -> bytes:
    with entry.open() as packed:
        return bytes(packed.read())


def _is_clutter(name: str) -> bool:
    *folders, file = PurePosixPath(name).parts
    hidden = any(part in _CLUTTER or (part.startswith(".") and part != "..") for part in folders)
    return hidden or file.startswith("._") or file in (".DS_Store", "start-here.ipynb")
