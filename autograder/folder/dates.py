"""Sets due dates, extensions and times of handing in."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from pathlib import Path

from nbgrader.api import Gradebook
from nbgrader.utils import parse_utc

from autograder.errors import BoneyardError
from autograder.files import write_whole
from autograder.folder.attempts import Attempt, History
from autograder.folder.clock import CourseClock, as_local, later_by, read_time, zone_named
from autograder.folder.course import EXCHANGE_FILES, Course
from autograder.folder.rows import SUBMISSIONS, add_missing_rows, submissions, update

_STAMP, _EXCHANGES_SECRET = EXCHANGE_FILES


def zone_of(course: Course) -> str:
    return CourseClock(config=course.config).time_zone


def due_date(book: Gradebook, assignment: str) -> datetime:
    due: datetime | None = book.find_assignment(assignment).duedate
    if due is None:
        raise BoneyardError(f"{assignment} has no due date. Set one with `boneyard due` first.")
    return due


def set_due(course: Course, book: Gradebook, assignment: str, when: str, zone: str) -> datetime:
    """The first zone that is given becomes the course's own. Extensions move with the date."""
    if zone:
        zone_named(zone)
    due = read_time(when, zone or zone_of(course))
    old = book.find_assignment(assignment).duedate
    spans = {
        student: _on_the_wall(old, row.extension, zone_of(course))
        for student, row in submissions(book, assignment).items()
        if old and row.extension
    }
    book.update_or_create_assignment(assignment, duedate=due)
    if zone and not zone_of(course):
        start = "" if course.settings_file.exists() else "c = get_config()\n"
        with course.settings_file.open("a", encoding="utf-8") as settings:
            settings.write(f"{start}\nc.CourseClock.time_zone = {zone!r}\n")
        course.config.CourseClock.time_zone = zone
    extend(course, book, assignment, spans)
    return due


def extend(
    course: Course, book: Gradebook, assignment: str, given: Mapping[str, timedelta | datetime]
) -> dict[str, datetime]:
    """Each student gets longer, or a time in UTC. Gives their own due dates."""
    due = due_date(book, assignment)
    until = {
        student: later_by(due, each, zone_of(course)) if isinstance(each, timedelta) else each
        for student, each in given.items()
    }
    add_missing_rows(book, assignment, list(until))
    rows = submissions(book, assignment)
    longer = ({"row": rows[s].id, "extension": (when - due) or None} for s, when in until.items())
    update(book, SUBMISSIONS, longer)
    book.db.commit()
    return until


def set_received(course: Course, assignment: str, student: str, when: datetime) -> None:
    """Say when the attempt that counts was handed in."""
    history = History.read(folder := course.attempts(student, assignment))
    if history.current is None:
        history.attempts.append(Attempt(""))
    attempt = history.attempts[history.number - 1]
    attempt.received, attempt.stamped, attempt.replaced_at = when, None, None
    history.write(folder)


def read_stamp(folder: Path) -> datetime | None:
    try:
        stamp: datetime = parse_utc((folder / _STAMP).read_text(encoding="utf-8").strip())
    except (OSError, ValueError, OverflowError):
        return None
    return stamp


def write_stamp(course: Course, assignment: str, student: str, when: datetime) -> None:
    """Formgrader calls work graded only if timestamp.txt has the gradebook's time."""
    submitted, autograded = (f(student, assignment) for f in (course.submitted, course.autograded))
    history = History.read(kept := course.attempts(student, assignment))
    attempt, found = history.current, read_stamp(submitted)
    is_newer = attempt and attempt.is_overtaken_by(found)
    # The exchange finds a student's feedback by the stamp that it wrote.
    if found != when and not (submitted / _EXCHANGES_SECRET).exists():
        write_whole(submitted / _STAMP, f"{when:%Y-%m-%d %H:%M:%S.%f} UTC".encode())
        found = when
    if found and autograded.is_dir() and read_stamp(autograded) != found:
        write_whole(autograded / _STAMP, (submitted / _STAMP).read_bytes())
    if attempt and attempt.stamped != found:
        if is_newer:
            attempt.received, attempt.local_time, attempt.late = None, None, False
        attempt.stamped = found
        history.write(kept)


def _on_the_wall(due: datetime, extension: timedelta, zone: str) -> timedelta:
    """An extension as it was asked for. Whole days may have been stored before the zone was."""
    if not extension % timedelta(days=1):
        return extension
    return as_local(due + extension, zone) - as_local(due, zone)
