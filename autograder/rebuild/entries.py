"""Lists the files in a zip or tar file that anyone may have made, under names that are safe."""

import lzma
import os
import re
import stat
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import IO, Any, NamedTuple

from autograder.errors import BoneyardError
from autograder.rebuild.limits import MEGABYTE, InputLimits, too_large
from autograder.rebuild.zip_names import entry_names

# What the standard library raises for bytes that it cannot make sense of.
DAMAGED = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
    *(EOFError, ValueError, NotImplementedError, RecursionError, OSError),
)
_FORBIDDEN = re.compile(r'[\x00-\x1f\x7f<>:"|?*]' if os.name == "nt" else r"[\x00-\x1f\x7f]")
_LONGEST_NAME = 240
_LINK = "it is a link, not a file"


class ArchiveTooLarge(BoneyardError):
    """An archive as a whole is past one of the limits."""


class Entry(NamedTuple):
    """A packed file. `name` is a relative path with `/`, safe unless there is a `refusal`."""

    name: str
    size: int
    open: Callable[[], Any]
    refusal: str


@contextmanager
def entries_of(archive: IO[bytes], name: str, limits: InputLimits) -> Iterator[list[Entry]]:
    """The files of the archive called `name`. Its content says which kind it is."""
    is_zip = archive.read(2) == b"PK" or name.lower().endswith(".zip")
    archive.seek(0)
    with ExitStack() as stack:
        try:
            listed = (_in_zip if is_zip else _in_tar)(archive, limits, stack)
            entries = _within_limits(listed, name, limits)
        except DAMAGED as error:
            kind = "zip" if is_zip else "tar file"
            raise BoneyardError(
                f"{name} cannot be opened: it is cut off, or is not a {kind}. Get a fresh copy."
            ) from error
        yield entries


def _in_zip(archive: IO[bytes], limits: InputLimits, stack: ExitStack) -> Iterator[Entry | None]:
    opened = stack.enter_context(zipfile.ZipFile(archive))
    infos = opened.infolist()
    for path, info in zip(entry_names(infos, limits.zip_encoding), infos, strict=True):
        entry = Entry(path, info.file_size, partial(opened.open, info), _zip_refusal(info))
        yield None if path.endswith(("/", "\\")) else entry


def _zip_refusal(info: zipfile.ZipInfo) -> str:
    if stat.S_IFMT(info.external_attr >> 16) not in (0, stat.S_IFREG):
        return _LINK
    if info.flag_bits & 1:
        return "it needs a password"
    # The other methods unpack without bound, whatever size the entry declares.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "it is packed by an unusual method; make an ordinary zip of it"
    return ""


class _TarHeader(tarfile.TarInfo):
    def _proc_member(self, archive: tarfile.TarFile) -> Any:
        # tarfile would read a header of any length into memory.
        if not self.isfile() and self.size > MEGABYTE:
            raise tarfile.ReadError("a header is too long")
        return super()._proc_member(archive)  # type: ignore[misc]


def _in_tar(archive: IO[bytes], limits: InputLimits, stack: ExitStack) -> Iterator[Entry | None]:
    options: dict[str, Any] = {"tarinfo": _TarHeader, "encoding": "utf-8", "errors": "replace"}
    opened = stack.enter_context(tarfile.open(fileobj=archive, **options))  # noqa: SIM115
    for info in opened:
        refusal = "" if info.isfile() else _LINK
        entry = Entry(info.name, info.size, partial(opened.extractfile, info), refusal)
        yield None if info.isdir() else entry


def _within_limits(listed: Iterator[Entry | None], name: str, limits: InputLimits) -> list[Entry]:
    """None stands for a folder. Both readers stop at a declared size, so it can be trusted."""
    entries, size = [], 0
    for count, entry in enumerate(listed, 1):
        if entry:
            entries.append(_made_safe(entry, limits))
            size += entry.size
        if count > limits.zip_entries:
            most, setting = f"{limits.zip_entries:,} entries", "zip_entries"
        elif size > limits.zip_megabytes * MEGABYTE:
            most, setting = f"{limits.zip_megabytes:,g} MB unpacked", "zip_megabytes"
        else:
            continue
        raise ArchiveTooLarge(
            f"{name} is past the limit of {most}. "
            f"If that is expected, raise InputLimits.{setting} in nbgrader_config.py."
        )
    return entries


def _made_safe(entry: Entry, limits: InputLimits) -> Entry:
    path = _FORBIDDEN.sub("_", unicodedata.normalize("NFC", entry.name))
    parts = [_shortened(part) for part in re.split(r"[/\\]", path) if part not in ("", ".")]
    refusal = _path_refusal(parts, limits) or entry.refusal or too_large(entry.size, limits)
    return entry._replace(name="/".join(parts) or "_", refusal=refusal)


def _path_refusal(parts: list[str], limits: InputLimits) -> str:
    # Windows drops a name's trailing spaces, so ".. " climbs too.
    if any(part.rstrip(" ") == ".." for part in parts):
        return "its path leads out of the folder"
    if len(parts) > limits.folder_depth + 1:
        return f"it is more than {limits.folder_depth} folders deep (InputLimits.folder_depth)"
    return ""


def _shortened(name: str) -> str:
    """A name that a file system will take. It loses its middle, since both ends carry meaning."""
    raw, half = name.encode("utf-8", "replace"), _LONGEST_NAME // 2
    if len(raw) > _LONGEST_NAME:
        raw = raw[:half] + b"~" + raw[-half:]
    return raw.decode("utf-8", "ignore")
