"""Matches the rows of an LMS's sheet to the course's students, and takes in its times."""

from collections.abc import Mapping
from typing import NamedTuple

from nbgrader.api import Gradebook
from sqlalchemy import select

from autograder.errors import BoneyardError
from autograder.folder.attempts import Attempt, current_attempt
from autograder.folder.clock import read_time
from autograder.folder.course import Course
from autograder.folder.dates import set_received, zone_of
from autograder.folder.rows import STUDENTS
from autograder.lms import with_sheets
from autograder.sheets.marks_sheet import MarksSheet


class MatchedSheet(NamedTuple):
    """`rows` gives the LMS's id for each student who has a row."""

    marks: MarksSheet
    rows: dict[str, str]


def matched(
    course: Course, assignment: str, book: Gradebook, lms: str, marks: MarksSheet
) -> MatchedSheet:
    emails = {row.id: row.email or "" for row in book.db.execute(select(STUDENTS))}
    students = {*emails, *course.students_with_work(assignment)}
    attempts = {student: current_attempt(course, student, assignment) for student in students}
    if not (rows := _match_rows(marks, lms, attempts, emails)):
        raise BoneyardError(
            f"No row of {marks.sheet.name} has the id of a student in this course. "
            f"Check that it is the {lms.title()} sheet for this class and assignment."
        )
    return MatchedSheet(marks, rows)


def take_in_times(course: Course, assignment: str, lms: str, sheet: MatchedSheet) -> int:
    """Store the times that only the sheet has, and say how many were new."""
    times, count = with_sheets()[lms].times_handed_in(sheet.marks), 0
    for student, lms_id in sheet.rows.items():
        attempt = current_attempt(course, student, assignment)
        if attempt and not attempt.received and lms_id in times:
            try:
                when = read_time(times[lms_id], zone_of(course))
            except BoneyardError as error:
                raise BoneyardError(
                    f"In {sheet.marks.sheet.name}, the time for {lms_id} is needed for the late "
                    f"penalty. {error} Or give it with "
                    f"`boneyard received {assignment} {student} TIME`."
                ) from None
            set_received(course, assignment, student, when)
            count += 1
    return count


def _match_rows(
    marks: MarksSheet, lms: str, attempts: Mapping[str, Attempt | None], emails: Mapping[str, str]
) -> dict[str, str]:
    """Each student's row, by ids alone. `attempts` has every student, with a hand-in or not."""
    rows = {
        student: attempt.lms_id
        for student, attempt in attempts.items()
        if attempt and attempt.lms == lms and attempt.lms_id in marks.rows
    }
    free = marks.rows.keys() - rows.values()
    keys: dict[str, set[str]] = {}
    for lms_id in free:
        for each in filter(None, [lms_id, *marks.aliases[lms_id]]):
            # A spreadsheet drops an id's leading zeros.
            keys.setdefault(each.casefold().lstrip("0"), set()).add(lms_id)
    claims: dict[str, list[str]] = {}
    for student in attempts.keys() - rows.keys():
        mine = filter(None, [student, emails.get(student)])
        found = {row for each in mine for row in keys.get(each.casefold().lstrip("0"), ())}
        if len(found) == 1:
            claims.setdefault(found.pop(), []).append(student)
    return rows | {students[0]: row for row, students in claims.items() if len(students) == 1}
