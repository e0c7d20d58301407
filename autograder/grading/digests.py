"""Tells whether anything that marks depend on, besides the hand-in, has changed."""

import hashlib
import sys
from collections.abc import Iterable
from pathlib import Path

import autograder
import solutions
import tabletop
from autograder.exercises import ADDED_FOLDER
from autograder.files import files_under
from autograder.folder.assignment import Assignment
from autograder.folder.course import Course


def checks_digest(course: Course, assignment: Assignment) -> str:
    packages = [Path(str(each.__file__)).parent for each in (autograder, solutions, tabletop)]
    limits = [sorted(course.config[name].items()) for name in ("RunLimits", "InputLimits")]
    lessons = [(lesson.name, lesson.cells) for lesson in assignment.lessons]
    digest = hashlib.sha256(repr([lessons, assignment.files, limits, sys.version]).encode())
    for path in _sources([*packages, course.root / ADDED_FOLDER]):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _sources(folders: Iterable[Path]) -> list[Path]:
    return [path for folder in folders for path in files_under(folder) if path.suffix != ".pyc"]
