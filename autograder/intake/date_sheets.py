"""Reads extensions, or times of handing in, for many students from a sheet."""

from collections.abc import Callable, Collection
from datetime import datetime, timedelta
from pathlib import Path
from typing import TypeVar

from autograder.errors import BoneyardError
from autograder.folder.clock import read_time
from autograder.intake.people import match
from autograder.intake.register import Register
from autograder.intake.roster import ID_HEADINGS, entries_in
from autograder.sheets.sheet import Sheet, folded, number_in
from autograder.sheets.who import Who

T = TypeVar("T")
MOST_DAYS = 1000
_IDS = (*ID_HEADINGS, "student", "email", "emailaddress")
_DAYS = ("days", "extension", "extensiondays", "extradays")
_UNTIL = ("until", "due", "duedate", "newduedate", "deadline")
_TIMES = ("received", "time", "submitted", "submittedat", "handedin", "timestamp", "date")


def read_extensions(
    path: Path, register: Register, due: datetime, zone: str
) -> dict[str, timedelta | datetime]:
    def extension(sheet: Sheet, row: list[str]) -> timedelta | datetime | None:
        days, until = sheet.cell(row, *_DAYS), sheet.cell(row, *_UNTIL)
        if days and until:
            raise BoneyardError("It has both days and a date. Leave one of them out.")
        if days:
            if (count := number_in(days)) is None or count > MOST_DAYS:
                raise BoneyardError(f"{days!r} is not a number of days from 0 to {MOST_DAYS}.")
            return timedelta(days=count)
        if until and read_time(until, zone) < due:
            raise BoneyardError(f"{until!r} is before the due date.")
        return read_time(until, zone) if until else None

    sheet = _read(path, (*_DAYS, *_UNTIL), "a `days` or an `until` column")
    return _by_student(sheet, register, extension)


def read_times(
    path: Path, register: Register, with_work: Collection[str], zone: str
) -> dict[str, datetime]:
    def time(sheet: Sheet, row: list[str]) -> datetime | None:
        text = sheet.cell(row, *_TIMES)
        if sheet.column("time") is not None and sheet.cell(row, "time") == text:
            text = f"{sheet.cell(row, 'date')} {text}".strip()
        return read_time(text, zone) if text.strip("-") else None

    return _by_student(_read(path, _TIMES, "a `time` column"), register, time, with_work)


def _read(path: Path, headings: Collection[str], expected: str) -> Sheet:
    def is_header(row: list[str], below: list[list[str]]) -> bool:
        cells = set(map(folded, row))
        return not cells.isdisjoint(_IDS) and not cells.isdisjoint(headings)

    return Sheet.read(path, is_header, f"an `id` column and {expected}")


def _by_student(
    sheet: Sheet,
    register: Register,
    read: Callable[[Sheet, list[str]], T | None],
    allowed: Collection[str] | None = None,
) -> dict[str, T]:
    """Every fault is listed at once. A row with an empty cell is passed over."""
    found: dict[str, T] = {}
    faults = []
    for entry in entries_in(sheet, _IDS):
        try:
            if (value := read(sheet, entry.row)) is not None:
                student = _student(register, entry.who)
                if allowed is not None and student not in allowed:
                    raise BoneyardError(f"{entry.id} has handed nothing in.")
                if found.setdefault(student, value) != value:
                    raise BoneyardError(f"An earlier row says something else of {entry.id}.")
        except BoneyardError as error:
            faults.append(f"  Row {entry.number}: {error}")
    if faults:
        head = f"Nothing was changed. Put {sheet.name} right, and try again."
        raise BoneyardError("\n".join([head, *faults]))
    return found


def _student(register: Register, who: Who) -> str:
    found = match(register, [who], {})
    if found.conflicts:
        raise BoneyardError(found.conflicts[0].reason)
    return found.students.get(who) or register.require(who.lms_id)
