"""Digests of all that a mark follows from."""

import hashlib
import sys
import sysconfig
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import autograder
import solutions
import tabletop
from autograder.exercises import ADDED_FOLDER, added_names, find_exercise
from autograder.files import digest_of, files_under, short_digest
from autograder.folder.assignment import Assignment, Lesson, points_of, role_of
from autograder.folder.attempts import earlier_folders, hand_in_digest
from autograder.folder.course import Course
from tabletop.notebooks import id_of, text_of
from tabletop.verdicts.checks import exercise_of

# The sections of nbgrader_config.py that can change an automatic mark.
_SETTINGS = (
    "Mistakes",
    "RunLimits",
    "InputLimits",
    "Autograde",
    "Execute",
    "ExecutePreprocessor",
    "IgnorePattern",
)


def work_digests(
    course: Course, student: str, assignment: str, builds_on: Sequence[str]
) -> tuple[str, str]:
    """Of the hand-in, and of the student's earlier work that it may draw on."""
    folders = earlier_folders(course, student, assignment)
    for other in builds_on:
        folders += [course.submitted(student, other), *earlier_folders(course, student, other)]
    earlier = short_digest([hand_in_digest(folder) for folder in folders])
    return hand_in_digest(course.submitted(student, assignment)), earlier


def assignments_built_on(course: Course, assignment: Assignment) -> list[str]:
    """The others that have an exercise which one of this assignment's uses."""
    exercises = filter(None, (find_exercise(name, course.root) for name in _checked(assignment)))
    used = {name for exercise in exercises for name in exercise.uses} - _checked(assignment)
    return sorted({assignment.others[name] for name in used if name in assignment.others})


def release_digest(course: Course, assignment: Assignment) -> str:
    """Of all that the instructor controls, but for the lessons' prose."""
    lessons = [(lesson.name, _working_cells(lesson)) for lesson in assignment.lessons]
    settings = {name: sorted(course.config[name].items()) for name in _SETTINGS}
    checked = _checked(assignment)
    own = [course.root / ADDED_FOLDER] if checked.intersection(added_names(course.root)) else []
    given = {name: values for name, values in settings.items() if values}
    files = {
        name: hashlib.sha256(content).hexdigest() for name, content in assignment.files.items()
    }
    return short_digest([lessons, files, given, course.seed, _sources_digest(own)])


def checks_digest(assignment: Assignment) -> str:
    """Of what is worth grading again for, but holds no mark back: an upgrade, or new prose."""
    return short_digest([_installation(), [lesson.cells for lesson in assignment.lessons]])


@cache
def _installation() -> tuple[str, str, list[str]]:
    packages = [Path(str(each.__file__)).parent for each in (autograder, solutions, tabletop)]
    libraries = Path(sysconfig.get_path("purelib")).glob("*-info")
    return sys.version, _sources_digest(packages), sorted(path.name for path in libraries)


def _checked(assignment: Assignment) -> set[str]:
    tests = (test for lesson in assignment.lessons for test in lesson.tests.values())
    return {exercise_of(check) for test in tests for check in test.checks}


def _working_cells(lesson: Lesson) -> list[tuple[str, str, float | None, str]]:
    return [
        (id_of(cell), role, points_of(cell), "" if role == "task" else text_of(cell))
        for cell in lesson.cells
        if (role := role_of(cell)) != "fixed" or cell["cell_type"] == "code"
    ]


def _sources_digest(folders: Iterable[Path]) -> str:
    return digest_of(
        {
            path.relative_to(folder.parent).as_posix(): path
            for folder in folders
            for path in files_under(folder)
            if path.suffix != ".pyc"
        }
    )
