"""The cells of a CSV file or a workbook, with enough of a CSV file's form to write it back."""

import codecs
import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from autograder.course.files import reading_of
from autograder.errors import BoneyardError

_SNIFFED = 20_000
_LARGEST = 50_000_000
_HEADER_WITHIN = 30
_NUMBER = re.compile(r"\d+([.,]\d+)?([eE][+-]?\d\d?)?")
# Is this row the header, given the rows below it?
IsHeader = Callable[[list[str], list[list[str]]], bool]

_LARGEST_UNPACKED = 200_000_000


def folded(text: str) -> str:
    """A heading or a name without its capitals, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def number(value: float) -> str:
    """A mark with at most two decimal places, and none that it does not need."""
    return f"{value:.2f}".rstrip("0").rstrip(".").replace("-0", "0", round(value, 2) == 0)


def plain_csv(rows: Iterable[Iterable[str | float | None]]) -> bytes:
    """A sheet of our own. Without the byte-order mark, Excel misreads accents."""
    cells = [
        [as_text(c) if isinstance(c, str) else "" if c is None else number(c) for c in row]
        for row in rows
    ]
    return Sheet("", cells, encoding="utf-8-sig").content()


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
    newline: str = "\r\n"

    @classmethod
    def read(cls, path: Path, is_header: IsHeader, expected: str, encoding: str = "") -> Self:
        """`expected` says what the header should hold, for when none is found."""
        content = _content(path)
        if content.startswith(b"PK\x03\x04"):
            readings = [cls(path.name, rows) for rows in worksheets(path.name, content)]
        else:
            readings = [cls._as_csv(path.name, content, encoding)]
        found = [sheet for sheet in readings if sheet._find_header(is_header)]
        if not found:
            raise BoneyardError(
                f"{path.name} has no header row with {expected}, or has a quote that is never "
                "closed. Download it again, or put that right."
            )
        return found[0]

    @classmethod
    def _as_csv(cls, name: str, content: bytes, encoding: str) -> Self:
        import clevercsv  # Slow to load, and `--help` loads this module.

        if (best := reading_of(content, encoding)) is None or "\0" in (text := str(best)):
            raise BoneyardError(f"{name} is not in the expected encoding. Save it as CSV UTF-8.")
        dialect = clevercsv.Sniffer().sniff(text[:_SNIFFED], delimiters=[*",;\t|"])
        separator = (dialect and dialect.delimiter) or ","
        spaced = bool(re.search(f'{re.escape(separator)} +"', text))
        lines = io.StringIO(text, newline="")
        try:
            rows = [*csv.reader(lines, delimiter=separator, skipinitialspace=spaced, strict=True)]
        except csv.Error:
            rows = []
        encoding = "utf-8-sig" if content.startswith(codecs.BOM_UTF8) else best.encoding
        return cls(name, rows, 0, separator, encoding, "\r\n" if "\r\n" in text else "\n")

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
        for place, row in enumerate(self.rows[self.top + 1 :], start=self.top + 2):
            if any(cell.strip() for cell in row) and row != self.header:
                if any(cell.strip() for cell in row[len(self.header) :]):
                    raise BoneyardError(
                        f"Row {place} of {self.name} has more cells than the header. Put quotes "
                        f"round any cell with {self.separator!r} in it."
                    )
                row += [""] * (len(self.header) - len(row))
                yield place, row

    def content(self) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=self.separator, lineterminator=self.newline).writerows(self.rows)
        return text.getvalue().encode(self.encoding)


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


def worksheets(name: str, content: bytes) -> list[list[list[str]]]:
    """The rows of each worksheet that is not hidden."""
    from openpyxl import load_workbook  # Slow to load, and `--help` loads this module.

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as packed:
            size = sum(entry.file_size for entry in packed.infolist())
        if size > _LARGEST_UNPACKED:
            raise BoneyardError(f"{name} unpacks to more than 200 MB. Is it the right file?")
        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            return [_rows(each) for each in book.worksheets if each.sheet_state == "visible"]
    except BoneyardError:
        raise
    except Exception as error:  # openpyxl lets out whatever its zip and XML readers raise.
        raise BoneyardError(
            f"{name} cannot be read as an .xlsx workbook. Save it as CSV or .xlsx, and try again."
        ) from error


def _rows(worksheet: Any) -> list[list[str]]:
    # Some programs store a wrong size, which would cut the rows short.
    worksheet.reset_dimensions()
    return [[_text(cell.value, cell.number_format or "") for cell in row] for row in worksheet.rows]


def _text(value: object, form: str) -> str:
    if isinstance(value, datetime):
        is_day = value == datetime(value.year, value.month, value.day) and "h" not in form.lower()
        return f"{value:%Y-%m-%d}" if is_day else f"{value:%Y-%m-%d %H:%M:%S}"
    if isinstance(value, int | float) and not isinstance(value, bool):
        if "%" in form:
            return f"{100 * value:g}%"
        if re.fullmatch(r"0+\.00", form) and round(value, 2) == value:
            return f"{value:.2f}"
        # The format 00000 is how a workbook keeps the zeros of 00412.
        return f"{value:.15g}".zfill(len(form) if re.fullmatch("0+", form) else 0)
    return "" if value is None else str(value)
