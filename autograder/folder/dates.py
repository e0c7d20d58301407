"""Sets due dates, extensions and times of handing in."""

from datetime import datetime, timedelta

from nbgrader.api import Gradebook, MissingEntry

from autograder.errors import BoneyardError
from autograder.folder.attempts import Attempt, History
from autograder.folder.clock import CourseClock, read_time, zone_named
from autograder.folder.course import Course
from autograder.folder.rows import add_missing_rows


def zone_of(course: Course) -> str:
    return CourseClock(config=course.config).time_zone


def set_due(course: Course, book: Gradebook, assignment: str, when: str, zone: str) -> datetime:
    """The first zone that is given becomes the course's own."""
    if zone:
        zone_named(zone)
    due = read_time(when, zone or zone_of(course))
    book.update_or_create_assignment(assignment, duedate=due)
    if zone and not zone_of(course):
        with (course.root / "nbgrader_config.py").open("a", encoding="utf-8") as settings:
            settings.write(f"\nc.CourseClock.time_zone = {zone!r}\n")
        course.config.CourseClock.time_zone = zone
    return due


def extend(course: Course, book: Gradebook, assignment: str, student: str, days: float) -> datetime:
    """Give the student's own due date. It can be set before they hand in."""
    if (due := book.find_assignment(assignment).duedate) is None:
        raise BoneyardError(f"{assignment} has no due date. Set one with `boneyard due` first.")
    if student not in course.students_with_work(assignment):
        try:
            book.find_student(student)
        except MissingEntry:
            raise BoneyardError(
                f"There is no student {student!r}. Use the id from the roster or the export."
            ) from None
    add_missing_rows(book, assignment, [student])
    book.find_submission(assignment, student).extension = timedelta(days=days) or None
    book.db.commit()
    extended: datetime = due + timedelta(days=days)
    return extended


def set_received(course: Course, assignment: str, student: str, when: datetime) -> None:
    """Say when the attempt that counts was handed in."""
    history = History.read(folder := course.attempts(student, assignment))
    if history.current is None:
        history.attempts.append(Attempt(""))
    history.attempts[-1].received = when
    history.write(folder)
