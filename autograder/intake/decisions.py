"""The instructor's decisions, each recorded as a fact: dates, excuses, adjustments and undoing."""

import math
from collections.abc import Callable, Collection
from datetime import datetime, timedelta
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from autograder.course.clock import later_by, read_time, span_between, zone_named
from autograder.errors import BoneyardError, cause_of
from autograder.intake.people import match
from autograder.intake.register import Register
from autograder.intake.roster import ID_HEADINGS, entries_in
from autograder.ledger import facts
from autograder.ledger.database import Ledger
from autograder.ledger.record import intakes_in
from autograder.ledger.standing import scores_digest
from autograder.lms.sheet import Sheet, folded, number_in
from autograder.lms.who import Who, written_id

T = TypeVar("T")
MOST_DAYS = 1000
_IDS = (*ID_HEADINGS, "student", "email", "emailaddress")
_DAYS = ("days", "extension", "extensiondays", "extradays")
_UNTIL = ("until", "due", "duedate", "newduedate", "deadline")
_TIMES = ("received", "time", "submitted", "submittedat", "handedin", "timestamp", "date")


def set_due(ledger: Ledger, name: str, when: str, zone: str) -> datetime:
    """The first zone that is given becomes the course's own."""
    course, own_zone = ledger.course, ledger.rules(name).zone
    zone_named(zone or "UTC")
    due = read_time(when, zone or own_zone)
    if zone and not own_zone:
        with course.settings_file.open("a", encoding="utf-8") as settings:
            settings.write(f"\nc.CourseClock.time_zone = {zone!r}\n")
        course.config.CourseClock.time_zone = zone
        ledger.forget_rules()
    ledger.add(facts.Due(due, assignment=name))
    return due


def extend(ledger: Ledger, name: str, students: str, days: float) -> datetime:
    """Gives their new deadline."""
    span, due = timedelta(days=days), _due_date(ledger, name)
    _decide(ledger, name, students, facts.Extended(span.total_seconds()))
    return later_by(due, span, ledger.rules(name).zone)


def extend_from(ledger: Ledger, name: str, sheet: Path) -> int:
    due, zone = _due_date(ledger, name), ledger.rules(name).zone
    given = _read_extensions(sheet, Register(ledger.record, name), due, zone)
    for student, each in given.items():
        span = each if isinstance(each, timedelta) else span_between(due, each, zone)
        ledger.add(facts.Extended(span.total_seconds(), assignment=name, student=student))
    return len(given)


def set_received(ledger: Ledger, name: str, students: str, when: str) -> datetime:
    moment = read_time(when, ledger.rules(name).zone)
    _set_times(ledger, name, dict.fromkeys(with_partners(ledger, name, [students]), moment))
    return moment


def set_received_from(ledger: Ledger, name: str, sheet: Path) -> int:
    record = ledger.record
    own = _read_times(
        sheet, Register(record, name), record.with_work(name), ledger.rules(name).zone
    )
    times = {p: time for each, time in own.items() for p in record.partners(name, each)} | own
    _set_times(ledger, name, times)
    return len(times)


def excuse(ledger: Ledger, name: str, students: str, why: str, is_excused: bool) -> list[str]:
    return _decide(ledger, name, students, facts.Excused(is_excused, why.strip()))


def adjust(ledger: Ledger, name: str, students: str, by: float, why: str) -> list[str]:
    if not (math.isfinite(by) and by and why.strip()):
        raise BoneyardError("Give --by a number of marks other than 0, and --why a reason.")
    return _decide(ledger, name, students, facts.Adjusted(by, why.strip()))


def accept(ledger: Ledger, name: str, students: Collection[str]) -> None:
    """Let their marks stand as they are, until their hand-in changes."""
    for it in ledger.standings(name, students):
        if it.examined is None:
            raise BoneyardError(
                f"{written_id(it.student)} is not graded. Run `boneyard grade {name}`."
            )
        causes = [*map(cause_of, (*it.attention, *it.accepted))]
        for examined in filter(None, (it.on_time, it.examined)):
            fact = facts.Accepted(examined.hand_in, causes, scores_digest(examined))
            ledger.add(replace(fact, assignment=name, student=it.student))


def scale_marks(ledger: Ledger, name: str) -> None:
    """Bring back the manual marks of cells whose points have changed, as the same share."""
    for mark in (mark for it in ledger.standings(name) for mark in it.marks):
        old, points = mark.before, mark.cell.points
        if old and old.score is not None and old.out_of and points and mark.text in old.given_on:
            score = min(points, round(old.score * points / old.out_of, 2))
            scaled = replace(old, out_of=points, score=score, ticked=None, comment=mark.comment)
            ledger.add(replace(scaled, seen=old.number, author="", at=datetime.min))


def undo_intake(ledger: Ledger, name: str) -> list[facts.Fact]:
    """Take back the last intake that still stands. Gives its attempts."""
    intakes = intakes_in(ledger.record.facts, name)
    if not (last := max(intakes.keys() - ledger.record.undone, default=0)):
        raise BoneyardError(f"There is no intake of {name} to take back.")
    ledger.add(facts.Undone(last, assignment=name))
    return intakes[last]


def with_partners(ledger: Ledger, name: str, ids: Collection[str]) -> list[str]:
    """The students with these ids, who must have handed in, and all who share their hand-ins."""
    register, record = Register(ledger.record, name), ledger.record
    named = [student for text in ids for student in register.require_all(text)]
    if lacking := [written_id(each) for each in named if not record.work(name, each).current]:
        raise BoneyardError(f"There is no hand-in of {name} from {', '.join(lacking)}.")
    return list(dict.fromkeys(s for each in named for s in (each, *record.partners(name, each))))


def _decide(ledger: Ledger, name: str, ids: str, fact: facts.Fact) -> list[str]:
    students = Register(ledger.record, name).require_all(ids)
    for student in students:
        ledger.add(replace(fact, assignment=name, student=student))
    return students


def _due_date(ledger: Ledger, name: str) -> datetime:
    if (due := ledger.record.due.get(name)) is None:
        raise BoneyardError(f"{name} has no due date. Set one with `boneyard due` first.")
    return due


def _set_times(ledger: Ledger, name: str, times: dict[str, datetime]) -> None:
    for student, when in times.items():
        if attempt := (work := ledger.record.work(name, student)).current:
            upload = replace(work.upload(attempt), received=when, replaced_at="")
            ledger.add(facts.Updated(attempt.number, upload, assignment=name, student=student))


def _read_extensions(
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


def _read_times(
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
