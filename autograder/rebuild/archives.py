"""Unpacks zips and tar files. Nothing lands outside the folder, or past the limits."""

import errno
import os
import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from autograder.errors import BoneyardError
from autograder.rebuild.entries import DAMAGED, Entry, entries_of
from autograder.rebuild.limits import MEGABYTE, InputLimits

_ENDING = re.compile(r"(?i)\.(zip|tgz|tbz2?|txz|tar(( ?\(\d+\)|-\d+)?\.(gz|bz2|xz))?)$")
# These come of an entry's own name. Any other error in writing is the machine's.
_BAD_NAME = (errno.EEXIST, errno.ENOTDIR, errno.ENAMETOOLONG, errno.EINVAL, errno.EILSEQ)


class Unpacked(NamedTuple):
    """`refused` gives the reason, by name, for each entry that was left packed."""

    files: list[Path]
    refused: dict[str, str]


def is_archive(name: str) -> bool:
    return bool(_ENDING.search(name))


def archive_stem(name: str) -> str:
    """`ada` for `ada.tar.gz`."""
    return _ENDING.sub("", name)


def unpack(archive: Path, into: Path, limits: InputLimits) -> Unpacked:
    """Unpack an archive's files under `into`, overwriting nothing.

    A bad entry is refused by name and the rest are unpacked. An archive that cannot be opened
    or is past the limits as a whole raises `BoneyardError`, and so does a full disk.
    """
    unpacked = Unpacked([], {})
    try:
        with archive.open("rb") as file, entries_of(file, archive.name, limits) as entries:
            into.mkdir(parents=True, exist_ok=True)
            for entry in entries:
                if reason := entry.refusal or _write(entry, into, unpacked.files):
                    unpacked.refused[entry.name] = reason
    except OSError as error:
        raise BoneyardError(
            f"{archive.name} cannot be unpacked: {error.strerror}. Put that right, and try again."
        ) from error
    return unpacked


def _write(entry: Entry, into: Path, written: list[Path]) -> str:
    """Write one entry and add it to `written`, or say why not."""
    try:
        if not (into / entry.name).parent.resolve().is_relative_to(into.resolve()):
            return "its path leads out of the folder"
        target = next(path for path in _spellings(into, entry.name) if not os.path.lexists(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        file = target.open("xb")
    except OSError as error:
        if error.errno not in _BAD_NAME:
            raise
        return f"no file can be made with its name ({error.strerror})"
    with file:
        is_whole = _copy(entry, file)
    if not is_whole:
        target.unlink()
        return "it is damaged"
    written.append(target)
    return ""


def _copy(entry: Entry, file: IO[bytes]) -> bool:
    """False if the entry cannot be read. An error in writing is raised."""
    chunks = _chunks(entry)
    while True:
        try:
            chunk = next(chunks, None)
        except DAMAGED:
            return False
        if chunk is None:
            return True
        file.write(chunk)


def _chunks(entry: Entry) -> Iterator[bytes]:
    with entry.open() as packed:
        while chunk := packed.read(MEGABYTE):
            yield chunk


def _spellings(into: Path, name: str) -> Iterator[Path]:
    """Two entries may share a name, or differ only in case: both are kept."""
    path = PurePosixPath(name)
    yield into / path
    for number in count(2):
        yield into / path.with_name(f"{path.stem} ({number}){path.suffix}")
