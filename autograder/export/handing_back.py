"""Writes the marks and the feedback, from the gradebook as it is now."""

import io
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from nbgrader.api import Gradebook
from sqlalchemy import select

from autograder.course.assignment import Assignment
from autograder.course.clock import read_time
from autograder.course.folder import Course
from autograder.errors import BoneyardError
from autograder.explain.feedback import write_feedback
from autograder.export.filling import Filled, fill, match_rows, new_sheet
from autograder.export.plain_csv import marks_csv
from autograder.files import write_whole
from autograder.intake.attempts import Attempt, History
from autograder.record.dates import set_received, zone_of
from autograder.record.lateness import Lateness
from autograder.record.rows import STUDENTS
from autograder.record.standings import standings
from autograder.results import Standing
from autograder.sheets.canvas import read_canvas
from autograder.sheets.marks_sheet import MarksSheet
from autograder.sheets.moodle import read_moodle, times_handed_in

Attempts = Mapping[str, Attempt | None]


@dataclass(frozen=True)
class Request:
    """`to` is csv, canvas or moodle. `column` and `out_of` settle what `sheet` leaves unclear."""

    to: str = "csv"
    sheet: Path | None = None
    output: Path | None = None
    column: str = ""
    out_of: float | None = None


@dataclass(frozen=True)
class HandedBack:
    marks: Path
    feedback: Path
    filled: Filled


def hand_back(
    course: Course, assignment: Assignment, book: Gradebook, asked: Request
) -> HandedBack:
    name = assignment.name
    output = asked.output or course.exported(f"{name}-{asked.to.replace('csv', 'marks')}.csv")
    if asked.to == "csv" and (asked.sheet or asked.column or asked.out_of):
        raise BoneyardError("--sheet, --column and --out-of need --to canvas or --to moodle.")
    emails = {row.id: row.email or "" for row in book.db.execute(select(STUDENTS))}
    attempts = {
        student: History.read(course.attempts(student, name)).current
        for student in {*emails, *course.students_with_work(name)}
    }
    marks, rows = None, {}
    if asked.sheet and asked.to == "canvas":
        marks = read_canvas(asked.sheet, name, asked.column, asked.out_of)
    elif asked.sheet:
        marks = read_moodle(asked.sheet, asked.column, asked.out_of)
    if marks:
        rows = match_rows(marks, asked.to, attempts, emails)
        if not rows:
            raise BoneyardError(
                f"No row of {marks.sheet.name} has the id of a student in this course. "
                f"Check that it is the {asked.to.title()} sheet for this class and assignment."
            )
        if asked.to == "moodle":
            _take_times(course, book, name, marks, rows, attempts)
    everyone = standings(course, assignment, book)
    content, filled = _sheet(assignment, everyone, asked, attempts, marks, rows)
    feedback = course.exported(f"{name}-feedback.zip")
    try:
        write_whole(output, content)
    except OSError as error:
        raise BoneyardError(
            f"{output} cannot be written ({error.strerror}). Close it, or choose another with -o."
        ) from error
    write_whole(feedback, _feedback_zip(course, assignment, everyone, attempts))
    return HandedBack(output, feedback, filled)


def _sheet(
    assignment: Assignment,
    everyone: Sequence[Standing],
    asked: Request,
    attempts: Attempts,
    marks: MarksSheet | None,
    rows: Mapping[str, str],
) -> tuple[bytes, Filled]:
    if asked.to == "csv":
        left = [(each.student, str(each.status)) for each in everyone if each.total is None]
        return marks_csv(assignment, everyone), Filled(len(everyone) - len(left), left)
    absent = []
    if marks is None:
        present = [each for each in everyone if each.status != "missing"]
        absent = [(each.student, each.status) for each in everyone if each.status == "missing"]
        rows = {
            s.student: a.lms_id if (a := attempts[s.student]) and a.lms else s.student
            for s in present
        }
        title = asked.column or assignment.name
        marks = new_sheet(asked.to, title, rows, present, asked.out_of or assignment.possible)
    filled = fill(marks, everyone, rows)
    filled.left += absent
    return marks.sheet.content(), filled


def _take_times(
    course: Course,
    book: Gradebook,
    assignment: str,
    marks: MarksSheet,
    rows: Mapping[str, str],
    attempts: Attempts,
) -> None:
    """Moodle's zip has no times, but its worksheet does. They matter only if lateness costs."""
    lateness, times = Lateness(course, book, assignment), times_handed_in(marks)
    for student, lms_id in rows.items() if lateness.due and lateness.costs_marks else ():
        if (attempt := attempts[student]) and not attempt.received and lms_id in times:
            try:
                when = read_time(times[lms_id], zone_of(course))
            except BoneyardError as error:
                raise BoneyardError(
                    f"In {marks.sheet.name}, participant {lms_id}'s time is needed for the late "
                    f"penalty. {error} Or give it with "
                    f"`boneyard received {assignment} {student} TIME`."
                ) from None
            set_received(course, assignment, student, when)


def _feedback_zip(
    course: Course, assignment: Assignment, everyone: Sequence[Standing], attempts: Attempts
) -> bytes:
    """Each page is named as the LMS named that student's files, which is how it finds them."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as packed:
        for each in everyone:
            if each.status != "missing":
                attempt = attempts[each.student]
                prefix = attempt.prefix if attempt and attempt.lms else f"{each.student}_"
                prefix += "/" if attempt and attempt.lms == "moodle" else ""
                page = write_feedback(course, assignment, each)
                packed.write(page, f"{prefix}feedback.html")
    return content.getvalue()
