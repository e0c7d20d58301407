"""Hands Formgrader's three buttons, and the stock commands behind them, over to `boneyard`.

Each of them starts by deleting what it is to replace, and nbgrader's own hooks run after that.
So a setting names one of the exporters here, which loads this module, which wraps the start.
The package installs that setting in etc/jupyter/, for course folders that do not have it.
Whatever Boneyard has had no hand in is left to nbgrader.
"""

import json
import os
import subprocess
import sys
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from nbconvert.exporters import HTMLExporter, NotebookExporter
from nbgrader.converters import Autograde, BaseConverter, GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import temp_attrs

from autograder.errors import BoneyardError
from autograder.folder.assignment import Lesson
from autograder.folder.attempts import History
from autograder.folder.course import MARKER, Course
from autograder.folder.gradebook import open_gradebook
from autograder.folder.results import read_result
from autograder.folder.rows import GRADES, cell_rows
from autograder.folder.stock_notebooks import has_same_work
from autograder.folder.students import written_id

# A command that is pointed elsewhere, by an option, can do no harm here.
_PLACES = ("source_directory", "release_directory", "autograded_directory", "feedback_directory")
_BONEYARD = [sys.executable, "-P", "-c", "from autograder.cli import main; main()"]


class Notebooks(NotebookExporter):
    """nbgrader's own exporter, by a name that asks for the takeover."""


class Pages(HTMLExporter):
    """The same, for feedback."""


def _start(converter: BaseConverter) -> None:
    folder = converter.coursedir
    try:
        commands = _commands(converter)
    except BoneyardError as error:
        converter.log.error("%s", error)
        raise NbGraderException(str(error)) from None
    if not any(commands.values()):
        _stock_start(converter)
        return
    for assignment, command in commands.items():
        if command:
            _run(converter, command)
        else:
            with temp_attrs(folder, assignment_id=assignment):
                _stock_start(converter)


def _commands(converter: BaseConverter) -> dict[str, list[str]]:
    """For each assignment that was asked for: the `boneyard` command, or none for nbgrader's."""
    folder = converter.coursedir
    # `boneyard release` runs a converter too, with no application for a parent.
    is_asked = converter.parent and issubclass(converter.exporter_class, Notebooks | Pages)
    if not is_asked or not Path(folder.root, MARKER).is_file():
        return {}
    course = Course.open(Path(folder.root))
    own = CourseDirectory(config=course.config)
    if any(getattr(folder, place) != getattr(own, place) for place in _PLACES):
        return {}
    choose = _releasing if isinstance(converter, GenerateAssignment) else _grading
    names = (name for name in course.assignments() if _is_meant(name, folder.assignment_id))
    return {n: choose(converter, course, n) if _is_python(course, n) else [] for n in names}


def _is_python(course: Course, assignment: str) -> bool:
    for path in course.notebooks(assignment):
        with suppress(ValueError, KeyError):
            if not Lesson(path.stem, [], json.loads(path.read_bytes())["metadata"]).is_python:
                return False
    return True


def _releasing(converter: BaseConverter, course: Course, assignment: str) -> list[str]:
    if course.release(assignment).exists() and not converter.force:
        return []
    is_ours = course.handout(assignment).exists() or _has_graded(course, assignment)
    return ["release", assignment] if is_ours else []


def _grading(converter: BaseConverter, course: Course, assignment: str) -> list[str]:
    """`grade` writes the feedback too."""
    wanted = converter.coursedir.student_id
    students = [each for each in course.students_with_work(assignment) if _is_meant(each, wanted)]
    if not students or not (
        _has_graded(course, assignment)
        or any(_has_outdated_marks(course, student, assignment) for student in students)
    ):
        return []
    if students == [wanted]:
        return ["grade", assignment, f"--student={written_id(wanted)}"]
    is_forced = converter.force and isinstance(converter, Autograde)
    return ["grade", assignment, "--force"] if is_forced else ["grade", assignment]


def _is_meant(name: str, pattern: str) -> bool:
    return name == pattern or fnmatchcase(name, pattern)


def _has_graded(course: Course, assignment: str) -> bool:
    """Has Boneyard graded, or taken in, anyone's work?"""
    places = ((student, assignment) for student in course.students_with_work(assignment))
    return any(
        read_result(course, *p) or History.read(course.attempts(*p)).attempts for p in places
    )


def _has_outdated_marks(course: Course, student: str, assignment: str) -> bool:
    """nbgrader would leave a manual mark on an answer that has changed."""
    place = student, assignment
    if has_same_work(course.submitted(*place), course.autograded(*place)):
        return False
    with open_gradebook(course) as book:
        grades = cell_rows(book, GRADES, assignment, [student]).values()
    return any(row.manual_score is not None for row in grades)


def _run(converter: BaseConverter, command: list[str]) -> None:
    shown = " ".join(["boneyard", *command])
    converter.log.info("Running `%s` in place of nbgrader's own step.", shown)
    done = subprocess.run(
        [*_BONEYARD, *command],
        cwd=converter.coursedir.root,
        env=os.environ | {"PYTHONIOENCODING": "utf-8"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    (converter.log.error if done.returncode else converter.log.info)("%s", done.stdout.strip())
    if done.returncode:
        raise NbGraderException(f"`{shown}` stopped. Its message says why.")


_stock_start, BaseConverter.start = BaseConverter.start, _start
