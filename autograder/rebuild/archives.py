"""Reads zips and tar files that anyone may have made, under safe names and within the limits."""

import lzma
import re
import stat
import struct
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple
from zipfile import ZipInfo

import charset_normalizer
from pathvalidate import sanitize_filename

from autograder.course.settings import MEGABYTE, InputLimits
from autograder.errors import BoneyardError
from autograder.rebuild.documents import Unreadable

# What the standard library raises for bytes that it cannot make sense of.
_DAMAGED = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
    *(EOFError, ValueError, NotImplementedError, RecursionError, OSError),
)
_ENDING = re.compile(r"(?i)\.(zip|tgz|tbz2?|txz|tar(( ?\(\d+\)|-\d+)?\.(gz|bz2|xz))?)$")
_LONGEST_NAME = 240
_LINK = "it is a link, not a file"
_IS_UTF8, _UNICODE_PATH = 0x800, 0x7075
# The code pages in which Windows writes the names in a zip.
_CODE_PAGES = ["cp850", "cp852", "cp866", "cp949", "gbk", "cp932", "cp950"]


class ArchiveTooLarge(BoneyardError):
    """An archive as a whole is past one of the limits."""


class Entry(NamedTuple):
    """A file. `name` is a relative path with `/`, which is safe unless there is a `refusal`."""

    name: str
    size: int
    open: Callable[[], Any]
    refusal: str = ""

    def read(self, limits: InputLimits) -> bytes:
        if self.refusal:
            raise Unreadable(self.refusal)
        if self.size > limits.file_megabytes * MEGABYTE:
            raise Unreadable(
                f"its {self.size / MEGABYTE:,.1f} MB are past the limit of "
                f"{limits.file_megabytes:,g} MB (InputLimits.file_megabytes)"
            )
        try:
            with self.open() as packed:
                return bytes(packed.read())
        except _DAMAGED:
            raise Unreadable("it is damaged") from None


def is_archive(name: str) -> bool:
    return bool(_ENDING.search(name))


def archive_stem(name: str) -> str:
    """`ada` for `ada.tar.gz`."""
    return _ENDING.sub("", name)


def unpack(archive: Path, into: Path, limits: InputLimits) -> dict[str, Path | str]:
    """Each entry's file, or why it was refused. No entry has a say in where it is written."""
    found: dict[str, Path | str] = {}
    with archive.open("rb") as file, entries_of(file, archive.name, limits) as entries:
        into.mkdir(parents=True, exist_ok=True)
        for number, entry in enumerate(entries):
            try:
                (path := into / str(number)).write_bytes(entry.read(limits))
                found[entry.name] = path
            except Unreadable as why:
                found[entry.name] = str(why)
    return found


@contextmanager
def entries_of(archive: IO[bytes], name: str, limits: InputLimits) -> Iterator[list[Entry]]:
    """The files of the archive called `name`. Its content says which kind it is."""
    is_zip = archive.read(2) == b"PK" or name.lower().endswith(".zip")
    archive.seek(0)
    with ExitStack() as stack:
        try:
            listed = (_in_zip if is_zip else _in_tar)(archive, limits, stack)
            entries = _within_limits(listed, name, limits)
        except _DAMAGED as error:
            kind = "zip" if is_zip else "tar file"
            raise BoneyardError(
                f"{name} cannot be opened: it is cut off, or is not a {kind}. Get a fresh copy."
            ) from error
        yield entries


def _in_zip(archive: IO[bytes], limits: InputLimits, stack: ExitStack) -> Iterator[Entry | None]:
    opened = stack.enter_context(zipfile.ZipFile(archive))
    infos = opened.infolist()
    for path, info in zip(_entry_names(infos, limits.zip_encoding), infos, strict=True):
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
    entries: dict[str, Entry] = {}
    size = 0
    for number, entry in enumerate(listed, 1):
        if entry:
            entry = _made_safe(entry, limits)
            free = next(each for each in _spellings(entry.name) if each.casefold() not in entries)
            entries[free.casefold()] = entry._replace(name=free)
            size += entry.size
        if number > limits.zip_entries:
            most, setting = f"{limits.zip_entries:,} entries", "zip_entries"
        elif size > limits.zip_megabytes * MEGABYTE:
            most, setting = f"{limits.zip_megabytes:,g} MB unpacked", "zip_megabytes"
        else:
            continue
        raise ArchiveTooLarge(
            f"{name} is past the limit of {most}. "
            f"If that is expected, raise InputLimits.{setting} in nbgrader_config.py."
        )
    return list(entries.values())


def _made_safe(entry: Entry, limits: InputLimits) -> Entry:
    parts = re.split(r"[/\\]", unicodedata.normalize("NFC", entry.name))
    # Windows drops a name's trailing spaces, so ".. " climbs too.
    parts = [part.rstrip(" ") for part in parts if part.rstrip(" ") not in ("", ".")]
    refusal = entry.refusal
    try:
        tarfile.data_filter(tarfile.TarInfo("/".join(parts)), "/nowhere/in/particular")
    except tarfile.OutsideDestinationError:
        return entry._replace(
            name="/".join(map(_shortened, parts)), refusal="its path leads out of the folder"
        )
    if len(parts) > limits.folder_depth + 1:
        refusal = f"it is more than {limits.folder_depth} folders deep (InputLimits.folder_depth)"
    safe = (sanitize_filename(_shortened(part), "_", "auto") for part in parts if part != "..")
    return entry._replace(name="/".join(filter(None, safe)) or "_", refusal=refusal)


def _spellings(name: str) -> Iterator[str]:
    """Two entries may share a name, or differ only in case: both are kept."""
    path = PurePosixPath(name)
    yield name
    yield from (str(path.with_stem(f"{path.stem} ({number})")) for number in count(2))


def _shortened(name: str) -> str:
    """A name that a file system will take. It loses its middle, since both ends carry meaning."""
    raw, half = name.encode("utf-8", "replace"), _LONGEST_NAME // 2
    if len(raw) > _LONGEST_NAME:
        raw = raw[:half] + b"~" + raw[-half:]
    return raw.decode("utf-8", "ignore")


def _entry_names(infos: Sequence[ZipInfo], code_page: str = "") -> list[str]:
    """Each entry's name. Those that are not UTF-8 are read in `code_page`, or the likeliest."""
    names = [_name(info) for info in infos]
    legacy = [name for name in names if isinstance(name, bytes)]
    if legacy and not code_page:
        code_page = _likeliest_code_page(legacy)
    try:
        return [
            each if isinstance(each, str) else each.decode(code_page, "replace") for each in names
        ]
    except LookupError:
        raise BoneyardError(
            f"InputLimits.zip_encoding is {code_page!r}, which is not an encoding. "
            "Set it to one such as 'cp932' in nbgrader_config.py, or leave it out."
        ) from None


def _name(info: ZipInfo) -> str | bytes:
    if info.flag_bits & _IS_UTF8:
        return info.orig_filename
    raw = info.orig_filename.encode("cp437")
    with suppress(UnicodeDecodeError):
        return (_unicode_path(info.extra, raw) or raw).decode("utf-8")
    return raw


def _unicode_path(extra: bytes, raw: bytes) -> bytes:
    """The UTF-8 name that WinZip and 7-Zip store beside the old one."""
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        field, extra = extra[4 : 4 + size], extra[4 + size :]
        if kind == _UNICODE_PATH and field[1:5] == struct.pack("<I", zlib.crc32(raw)):
            return field[5:]
    return b""


def _likeliest_code_page(names: list[bytes]) -> str:
    words = re.findall(rb"[A-Za-z]*[\x80-\xff][@-~\x80-\xff]*", b"/".join(names[:500]))
    # Its tests need a longer text than one name, and plain ASCII would only dilute it.
    sample = b" ".join([word.partition(b"_")[0] for word in dict.fromkeys(words)] * 30)
    best = charset_normalizer.from_bytes(sample, cp_isolation=_CODE_PAGES).best()
    return best.encoding if best else _CODE_PAGES[0]
