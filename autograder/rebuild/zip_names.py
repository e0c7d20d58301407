"""Reads the names in a zip. Only newer tools say how theirs are encoded."""

import re
import struct
import zlib
from collections.abc import Sequence
from contextlib import suppress
from zipfile import ZipInfo

import charset_normalizer

from autograder.errors import BoneyardError

_IS_UTF8 = 0x800
_UNICODE_PATH = 0x7075
# The code pages in which Windows writes the names in a zip.
_CODE_PAGES = ["cp850", "cp852", "cp866", "cp949", "gbk", "cp932", "cp950"]


def entry_names(infos: Sequence[ZipInfo], code_page: str = "") -> list[str]:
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
