"""Writes the marks and the feedback, from the gradebook as it is now. It changes no mark."""

import io
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from nbgrader.api import Gradebook

from autograder.errors import BoneyardError
from autograder.export.filling import Filled, fill
from autograder.export.marks_csv import marks_csv
from autograder.files import write_whole
from autograder.folder.assignment import Assignment
from autograder.folder.attempts import Attempt, current_attempt
from autograder.folder.course import Course
from autograder.folder.results import Standing
from autograder.grading.standings import standings
from autograder.intake.lms_sheets import MatchedSheet
from autograder.lms import systems, with_sheets
from autograder.pages.feedback import write_feedback

Attempts = Mapping[str, Attempt | None]


@dataclass(frozen=True)
class ExportOptions:
    """`to` is csv or an LMS. With no `sheet`, `column` and `out_of` shape a new one."""

    to: str = "csv"
    sheet: MatchedSheet | None = None
    output: Path | None = None
    column: str = ""
    out_of: float | None = None


@dataclass(frozen=True)
class HandedBack:
    marks: Path
    feedback: Path
    filled: Filled


def hand_back(
    course: Course, assignment: Assignment, book: Gradebook, asked: ExportOptions
) -> HandedBack:
    name = assignment.name
    output = asked.output or course.exported(f"{name}-{asked.to.replace('csv', 'marks')}.csv")
    everyone = standings(course, assignment, book)
    attempts = {each.student: current_attempt(course, each.student, name) for each in everyone}
    content, filled = _sheet(assignment, everyone, asked, attempts)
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
    assignment: Assignment, everyone: Sequence[Standing], asked: ExportOptions, attempts: Attempts
) -> tuple[bytes, Filled]:
    if asked.to == "csv":
        left = [(each.student, str(each.status)) for each in everyone if each.total is None]
        return marks_csv(assignment, everyone), Filled(len(everyone) - len(left), left)
    if asked.sheet:
        filled = fill(asked.sheet, everyone)
        return asked.sheet.marks.sheet.content(), filled
    present = [each for each in everyone if each.status != "missing"]
    rows = {
        s.student: a.lms_id if (a := attempts[s.student]) and a.lms else s.student for s in present
    }
    marks = with_sheets()[asked.to].new_sheet(
        asked.column or assignment.name,
        {rows[each.student]: each.name for each in present},
        asked.out_of or assignment.possible,
    )
    filled = fill(MatchedSheet(marks, rows), everyone)
    filled.left += [(each.student, each.status) for each in everyone if each.status == "missing"]
    return marks.sheet.content(), filled


def _feedback_zip(
    course: Course, assignment: Assignment, everyone: Sequence[Standing], attempts: Attempts
) -> bytes:
    """Each page is named as the LMS named that student's files, which is how it finds them."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as packed:
        for each in everyone:
            if each.status != "missing":
                name = f"{each.student}_feedback.html"
                if (attempt := attempts[each.student]) and attempt.lms:
                    name = systems()[attempt.lms].feedback_name(attempt.prefix)
                packed.write(write_feedback(course, assignment, each), name)
    return content.getvalue()
