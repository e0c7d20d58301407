"""The cells of a CSV file or a workbook, with enough of a CSV file's form to write it back."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Self

from autograder.errors import BoneyardError
from autograder.sheets.workbook import worksheets

_SEPARATORS = ",;\t|"
_LARGEST = 50_000_000
_HEADER_WITHIN = 30
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_NUMBER = re.compile(r"\d+([.,]\d+)?([eE][+-]?\d\d?)?")
# Is this row the header, given the rows below it?
IsHeader = Callable[[list[str], list[list[str]]], bool]


def folded(text: str) -> str:
    """A heading or a name without its capitals, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def as_text(text: str) -> str:
    """A cell that a spreadsheet will not take for a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def id_in(cell: str) -> str:
    """An id, without what a spreadsheet or an LMS adds: `="007"`, `'007`, `#007` or `7.0`."""
    text = re.sub(r"""^="(.*)"$|^'(.*)$""", lambda found: found[1] or found[2] or "", cell.strip())
    return re.sub(r"^(\d+)[.,]0+$", r"\1", text.removeprefix("#"))


def number_in(cell: str) -> float | None:
    """None unless it is clearly a number. `1,000` could be a thousand or one."""
    text = "".join(cell.split())
    if re.fullmatch(r"\d{1,3}(,\d{3})+\.\d+|\d{1,3}(\.\d{3})+,\d+", text):
        text = re.sub(r"[.,](?=.*[.,])", "", text)
    elif re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        return None
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


@dataclass
class Sheet:
    """`top` is the index of the header among `rows`."""

    name: str
    rows: list[list[str]]
    top: int = 0
    separator: str = ","
    encoding: str = "utf-8"
    mark: bytes = b""
    newline: str = "\r\n"

    @classmethod
    def read(cls, path: Path, is_header: IsHeader, expected: str, encoding: str = "") -> Self:
        """`expected` says what the header should hold, for when none is found."""
        content = _content(path)
        if is_workbook := content.startswith(b"PK\x03\x04"):
            readings = [cls(path.name, rows) for rows in worksheets(path.name, content)]
        else:
            readings = list(cls._as_csv(path.name, content, encoding))
        found = [sheet for sheet in readings if sheet._find_header(is_header)]
        if not found:
            raise BoneyardError(
                f"{path.name} has no header row with {expected}, or has a quote that is never "
                "closed. Download it again, or put that right."
            )
        return found[0] if is_workbook else max(found, key=lambda sheet: len(sheet.header))

    @classmethod
    def _as_csv(cls, name: str, content: bytes, encoding: str) -> Iterator[Self]:
        """The file as read with each separator."""
        text, encoding, mark = _decoded(name, content, encoding)
        newline = "\r\n" if "\r\n" in text else "\n"
        for separator in _SEPARATORS:
            lines = io.StringIO(text, newline="")
            spaced = bool(re.search(f'{re.escape(separator)} +"', text))
            reader = csv.reader(lines, delimiter=separator, skipinitialspace=spaced, strict=True)
            with suppress(csv.Error):
                yield cls(name, list(reader), 0, separator, encoding, mark, newline)

    def _find_header(self, is_header: IsHeader) -> bool:
        for n, row in enumerate(self.rows[:_HEADER_WITHIN]):
            if is_header(row, self.rows[n + 1 :]):
                self.top = n
                return True
        return False

    @property
    def header(self) -> list[str]:
        return self.rows[self.top]

    def column(self, *names: str) -> int | None:
        """The column with the first of these headings that there is. They are given `folded`."""
        headings = _headings(tuple(self.header))
        name = next((name for name in names if name in headings), None)
        if name and headings.count(name) > 1:
            heading = self.header[headings.index(name)]
            raise BoneyardError(f"{self.name} has two columns headed {heading!r}. Remove one.")
        return headings.index(name) if name else None

    def cell(self, row: list[str], *names: str) -> str:
        """A row's text under the first of these headings that there is, or else nothing."""
        column = self.column(*names)
        return "" if column is None else unicodedata.normalize("NFC", row[column].strip())

    def ids(self, row: list[str], headings: Iterable[str]) -> tuple[str, ...]:
        """The ids that a row has under any of these headings."""
        return tuple(filter(None, (id_in(self.cell(row, each)) for each in headings)))

    def body(self) -> Iterator[tuple[int, list[str]]]:
        """Each row below the header that has anything in it, at full width, with its number."""
        for number, row in enumerate(self.rows[self.top + 1 :], start=self.top + 2):
            if any(cell.strip() for cell in row) and row != self.header:
                if any(cell.strip() for cell in row[len(self.header) :]):
                    raise BoneyardError(
                        f"Row {number} of {self.name} has more cells than the header. Put quotes "
                        f"round any cell with {self.separator!r} in it."
                    )
                row += [""] * (len(self.header) - len(row))
                yield number, row

    def content(self) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=self.separator, lineterminator=self.newline).writerows(self.rows)
        return self.mark + text.getvalue().encode(self.encoding)


@lru_cache(maxsize=8)
def _headings(header: tuple[str, ...]) -> list[str]:
    return [folded(heading) for heading in header]


def _content(path: Path) -> bytes:
    try:
        if path.stat().st_size > _LARGEST:
            raise BoneyardError(f"{path.name} is past the limit of 50 MB. Is it the right file?")
        raw = path.read_bytes()
    except OSError as error:
        raise BoneyardError(f"{path} cannot be read ({error.strerror}). Check its name.") from error
    if raw.startswith(b"\xd0\xcf\x11\xe0"):
        raise BoneyardError(
            f"{path.name} is an old .xls workbook, or has a password. Save it as CSV or .xlsx."
        )
    return raw


def _decoded(name: str, raw: bytes, encoding: str) -> tuple[str, str, bytes]:
    mark = next((mark for mark in _MARKS if raw.startswith(mark)), b"")
    guesses = ["utf-8", "cp1252", "latin-1"]
    if b"\0" in raw[:4]:
        guesses = ["utf-16-be" if raw[0] == 0 else "utf-16-le"]
    for each in [_MARKS[mark]] if mark else [encoding] if encoding else guesses:
        try:
            return raw[len(mark) :].decode(each), each, mark
        except (UnicodeDecodeError, LookupError):
            continue
    raise BoneyardError(f"{name} is not in the expected encoding. Save it as CSV UTF-8.")
