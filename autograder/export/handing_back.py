"""Writes the marks and the feedback, from the gradebook as it is now. It changes no mark."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nbgrader.api import Gradebook

from autograder.export.feedback_zip import feedback_zip
from autograder.export.filling import Filled, fill
from autograder.export.marks_csv import marks_csv
from autograder.files import write_asked_for, write_whole
from autograder.folder.assignment import Assignment
from autograder.folder.course import Course
from autograder.folder.results import Standing
from autograder.folder.students import written_id
from autograder.grading.exported import ChangedMark, changed_since_export, remember_exported
from autograder.grading.standings import standings
from autograder.intake.lms_sheets import MatchedSheet, as_known_to
from autograder.intake.register import Register
from autograder.lms import with_sheets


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
    """`changes` are the marks that differ from those of the export before."""

    marks: Path
    feedback: Path
    filled: Filled
    changes: list[ChangedMark]


def hand_back(
    course: Course, assignment: Assignment, book: Gradebook, asked: ExportOptions
) -> HandedBack:
    name = assignment.name
    output = asked.output or course.exported(f"{name}-{asked.to.replace('csv', 'marks')}.csv")
    everyone, register = standings(course, assignment, book), Register(course, book, name)
    changes = changed_since_export(course, name, everyone)
    content, filled = _sheet(assignment, everyone, asked, register)
    write_asked_for(output, content)
    remember_exported(course, name, filled.written)
    rows = asked.sheet.rows.items() if asked.sheet else ()
    in_sheet = {student: asked.sheet.marks.people[key] for student, key in rows if asked.sheet}
    feedback = course.exported(f"{name}-feedback.zip")
    write_whole(feedback, feedback_zip(course, assignment, everyone, register, in_sheet))
    return HandedBack(output, feedback, filled, changes)


def _sheet(
    assignment: Assignment, everyone: Sequence[Standing], asked: ExportOptions, register: Register
) -> tuple[bytes, Filled]:
    if asked.to == "csv":
        written = [each for each in everyone if each.total is not None]
        left = [(written_id(e.student), str(e.status)) for e in everyone if e.total is None]
        return marks_csv(assignment, everyone), Filled(written, left)
    if asked.sheet:
        filled = fill(
            asked.sheet, everyone, f"has no row of their own in {asked.sheet.marks.sheet.name}"
        )
        return asked.sheet.marks.sheet.content(), filled
    present = [each for each in everyone if each.status != "missing"]
    marks = with_sheets()[asked.to].new_sheet(
        asked.column or assignment.name,
        {
            each.student: as_known_to(register, asked.to, each.student, each.name)
            for each in present
        },
        asked.out_of or assignment.possible,
    )
    no_id = f"{asked.to.title()}'s id for them is not certain; give its own sheet with --sheet"
    filled = fill(
        MatchedSheet(marks, {student: student for student in marks.rows}), everyone, no_id
    )
    filled.left += [(written_id(e.student), e.status) for e in everyone if e.status == "missing"]
    return marks.sheet.content(), filled
