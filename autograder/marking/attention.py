"""The queue of students whose marks are held back, with the reasons and the files."""

from dataclasses import dataclass
from pathlib import Path

from nbgrader.api import Gradebook

from autograder.files import files_under
from autograder.folder.course import EXCHANGE_FILES, Course
from autograder.folder.gradebook import exclusive
from autograder.folder.released import read_assignment
from autograder.folder.students import written_id
from autograder.grading import batch
from autograder.grading.standings import standings
from autograder.marking.views import Json
from autograder.pages.rendering import number, with_code


@dataclass(frozen=True)
class Attend:
    """`accept` is a student whose marks are to stand as they are."""

    accept: str = ""


def attention(course: Course, name: str, book: Gradebook, asked: Attend) -> Json:
    assignment = read_assignment(course, name, book)
    if asked.accept:
        with exclusive(course):
            batch.accept(course, assignment, book, asked.accept)
    return {
        "held": [
            {
                "student": each.student,
                "id": written_id(each.student),
                "name": each.name,
                "reasons": [str(with_code(reason)) for reason in each.attention],
                "files": list(handed_in(course, name, each.student)),
                "soFar": each.result and f"{number(each.so_far)} of {number(each.possible)}",
            }
            for each in standings(course, assignment, book)
            if each.status == "needs attention"
        ]
    }


def handed_in(course: Course, assignment: str, student: str) -> dict[str, Path]:
    """A student's files, by their names in the hand-in. No other file is ever served."""
    folder = course.submitted(student, assignment)
    return {
        path.relative_to(folder).as_posix().encode("utf-8", "replace").decode(): path
        for path in files_under(folder)
        if path.name not in EXCHANGE_FILES
    }
