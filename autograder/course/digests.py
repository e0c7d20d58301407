"""Digests that tell whether a hand-in, or anything that its marks depend on, has changed."""

import hashlib
import sys
from collections.abc import Iterable
from pathlib import Path

import autograder
import solutions
import tabletop
from autograder.checks.registry import ADDED_FOLDER
from autograder.course.assignment import Assignment
from autograder.course.folder import EXCHANGE_FILES, Course
from autograder.files import digest_of, files_under


def hand_in_digest(folder: Path) -> str:
    """A new time stamp alone changes no mark, so the exchange's own files are left out."""
    files = [path for path in files_under(folder) if path.name not in EXCHANGE_FILES]
    try:
        return digest_of({path.relative_to(folder).as_posix(): path for path in files})
    except OSError:
        return ""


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
