"""Opens zips that anyone may have made. Nothing lands outside the folder, or past the limits."""

import os
import re
import shutil
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from traitlets import Float, Integer, Unicode
from traitlets.config import Configurable

from autograder.errors import BoneyardError
from autograder.rebuild.zip_names import entry_names

MEGABYTE = 1_000_000
# What zipfile raises for bytes that it cannot make sense of.
DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OSError)
_FORBIDDEN = re.compile(r'[\x00-\x1f\x7f<>:"|?*]' if os.name == "nt" else r"[\x00-\x1f\x7f]")
_LONGEST_NAME = 240


class ZipTooLarge(BoneyardError):
    """A zip as a whole is past one of the limits."""


class InputLimits(Configurable):
    """How much is read. Set them in nbgrader_config.py: `c.InputLimits.file_megabytes = 200`."""

    file_megabytes = Float(100, help="The largest single file.").tag(config=True)
    hand_in_megabytes = Float(300, help="All that is read of one hand-in.").tag(config=True)
    hand_in_files = Integer(200, help="Notebooks, scripts and zips in a hand-in.").tag(config=True)
    zip_megabytes = Float(20_000, help="What one zip may unpack to.").tag(config=True)
    zip_entries = Integer(100_000, help="Entries in one zip.").tag(config=True)
    zip_depth = Integer(3, help="Zips inside zips, in a hand-in.").tag(config=True)
    folder_depth = Integer(20, help="Folders inside folders.").tag(config=True)
    cells = Integer(2_000, help="Cells in one notebook.").tag(config=True)
    text_megabytes = Float(1, help="Code and prose in one notebook or script.").tag(config=True)
    zip_encoding = Unicode(
        "", help="The code page of names in old zips, such as cp932. Guessed if empty."
    ).tag(config=True)


class Entry(NamedTuple):
    """A file in a zip. `name` is a relative path with `/`, safe unless there is a `refusal`."""

    name: str
    info: zipfile.ZipInfo
    refusal: str


class Unpacked(NamedTuple):
    """`refused` gives the reason, by name, for each entry that was left packed."""

    files: list[Path]
    refused: dict[str, str]


def unpack(archive: Path, into: Path, limits: InputLimits) -> Unpacked:
    """Unpack a zip's files under `into`, overwriting nothing.

    A bad entry is refused by name and the rest are unpacked. A zip that cannot be opened, or
    that is past the limits as a whole, raises `BoneyardError` before anything is written.
    """
    unpacked = Unpacked([], {})
    with open_zip(archive, archive.name) as opened:
        listed = entries(opened, archive.name, limits)
        into.mkdir(parents=True, exist_ok=True)
        for entry in listed:
            if reason := entry.refusal or _write(opened, entry, into, unpacked.files):
                unpacked.refused[entry.name] = reason
    return unpacked


def open_zip(archive: Path | IO[bytes], name: str) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(archive)
    except DAMAGED as error:
        cause = getattr(error, "strerror", None) or "it is cut off, or is not a zip"
        raise BoneyardError(f"{name} cannot be opened: {cause}. Get a fresh copy.") from error


def entries(opened: zipfile.ZipFile, name: str, limits: InputLimits) -> list[Entry]:
    """The files of the zip called `name`, or `ZipTooLarge` if it is past the limits."""
    infos = opened.infolist()
    if len(infos) > limits.zip_entries:
        raise ZipTooLarge(
            f"{name} has {len(infos):,} entries, past the limit of {limits.zip_entries:,}. "
            "If that is expected, raise InputLimits.zip_entries in nbgrader_config.py."
        )
    named = zip(entry_names(infos, limits.zip_encoding), infos, strict=True)
    listed = [_entry(path, info, limits) for path, info in named if not path.endswith(("/", "\\"))]
    # zipfile stops at the size that an entry declares, so the declared sizes can be trusted.
    size = sum(entry.info.file_size for entry in listed if not entry.refusal) / MEGABYTE
    if size > limits.zip_megabytes:
        raise ZipTooLarge(
            f"{name} unpacks to {size:,.0f} MB, past the limit of {limits.zip_megabytes:,g} MB. "
            "If that is expected, raise InputLimits.zip_megabytes in nbgrader_config.py."
        )
    return listed


def too_large(size: int, limits: InputLimits) -> str:
    """Why a file of `size` bytes is refused, or the empty string."""
    if size <= limits.file_megabytes * MEGABYTE:
        return ""
    return (
        f"its {size / MEGABYTE:,.1f} MB are past the limit of {limits.file_megabytes:,g} MB "
        "(InputLimits.file_megabytes)"
    )


def _entry(path: str, info: zipfile.ZipInfo, limits: InputLimits) -> Entry:
    path = _FORBIDDEN.sub("_", unicodedata.normalize("NFC", path))
    parts = [_shortened(part) for part in re.split(r"[/\\]", path) if part not in ("", ".")]
    return Entry("/".join(parts) or "_", info, _refusal(parts, info, limits))


def _refusal(parts: list[str], info: zipfile.ZipInfo, limits: InputLimits) -> str:
    # Windows drops a name's trailing spaces, so ".. " climbs too.
    if any(part.rstrip(" ") == ".." for part in parts):
        return "its path leads out of the folder"
    if stat.S_IFMT(info.external_attr >> 16) not in (0, stat.S_IFREG):
        return "it is a link, not a file"
    if len(parts) > limits.folder_depth + 1:
        return f"it is more than {limits.folder_depth} folders deep (InputLimits.folder_depth)"
    if info.flag_bits & 1:
        return "it needs a password"
    # The other methods unpack without bound, whatever size the entry declares.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "it is packed by an unusual method; make an ordinary zip of it"
    return too_large(info.file_size, limits)


def _shortened(name: str) -> str:
    """A name that a file system will take. It loses its middle, since both ends carry meaning."""
    raw, half = name.encode("utf-8", "replace"), _LONGEST_NAME // 2
    if len(raw) > _LONGEST_NAME:
        raw = raw[:half] + b"~" + raw[-half:]
    return raw.decode("utf-8", "ignore")


def _write(opened: zipfile.ZipFile, entry: Entry, into: Path, written: list[Path]) -> str:
    """Write one entry and add it to `written`, or say why not."""
    try:
        if not (into / entry.name).parent.resolve().is_relative_to(into.resolve()):
            return "its path leads out of the folder"
        target = next(path for path in _spellings(into, entry.name) if not os.path.lexists(path))
        target.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        return f"its folder cannot be made ({error.strerror})"
    try:
        with opened.open(entry.info) as packed, target.open("xb") as file:
            shutil.copyfileobj(packed, file)
    except DAMAGED as error:
        with suppress(OSError):
            target.unlink()
        return getattr(error, "strerror", None) or "it is damaged"
    written.append(target)
    return ""


def _spellings(into: Path, name: str) -> Iterator[Path]:
    """Two entries may share a name, or differ only in case: both are kept."""
    path = PurePosixPath(name)
    yield into / path
    for number in count(2):
        yield into / path.with_name(f"{path.stem} ({number}){path.suffix}")
