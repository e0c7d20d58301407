"""Reads the names in a zip. Only newer tools say how theirs are encoded."""

import re
import struct
import unicodedata
import zlib
from collections.abc import Sequence
from contextlib import suppress
from zipfile import ZipInfo

from autograder.errors import BoneyardError

_IS_UTF8 = 0x800
_UNICODE_PATH = 0x7075
# Windows' code pages for zips, each with the letters that names in it are commonly made of.
_ALPHABETS = {
    "cp850": "[À-ÖØ-öø-ÿ]",
    "cp852": "[À-ÖØ-öø-ž]",
    "cp866": "[А-яЁё]",
}
_SYLLABARIES = {
    "cp949": range(0xB0A1, 0xC8FF),
    "gbk": range(0xB0A1, 0xD7FA),
    "cp932": range(0x829F, 0x9873),
    "cp950": range(0xA440, 0xC67F),
}


def entry_names(infos: Sequence[ZipInfo], code_page: str = "") -> list[str]:
    """Each entry's name. Those that are not UTF-8 are read in `code_page`, or the likeliest."""
    names = [_name(info) for info in infos]
    legacy = [name for name in names if isinstance(name, bytes)]
    if legacy and not code_page:
        sample = b"/".join(legacy[:500])
        code_page = max([*_ALPHABETS, *_SYLLABARIES], key=lambda page: _likelihood(sample, page))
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


def _likelihood(sample: bytes, page: str) -> float:
    """The share of the words beyond ASCII that look like words of this code page's languages."""
    try:
        text = sample.decode(page)
    except UnicodeDecodeError:
        return -1
    words = [word for word in re.findall(r"[A-Za-z\x80-\U0010ffff]+", text) if not word.isascii()]
    return sum(_is_likely(word, page) for word in words) / len(words)


def _is_likely(word: str, page: str) -> bool:
    foreign = [letter for letter in word if not letter.isascii()]
    if page in _SYLLABARIES:
        codes = (int.from_bytes(letter.encode(page, "replace")) for letter in foreign)
        return len(foreign) == len(word) and all(code in _SYLLABARIES[page] for code in codes)
    is_latin = unicodedata.name(foreign[0], "").startswith("LATIN")
    return (
        all(re.fullmatch(_ALPHABETS[page], letter) for letter in foreign)
        and (word.islower() or word.isupper() or word.istitle())
        and (len(foreign) < len(word)) == is_latin
    )
