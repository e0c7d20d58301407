"""The cells of an .xlsx workbook, as the text that a person sees in them."""

import io
import re
import warnings
import zipfile
from datetime import datetime
from typing import Any

from autograder.errors import BoneyardError

_LARGEST_UNPACKED = 200_000_000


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
        if re.fullmatch(r"0+\.00", form) and round(value, 2) == value:
            return f"{value:.2f}"
        # The format 00000 is how a workbook keeps the zeros of 00412.
        return f"{value:.15g}".zfill(len(form) if re.fullmatch("0+", form) else 0)
    return "" if value is None else str(value)
