"""Joins loose files, such as one mended lesson, to what a student handed in before."""

from collections.abc import Iterable
from pathlib import Path

from autograder.folder.assignment import Assignment
from autograder.folder.attempts import Attempt
from autograder.intake.folders import may_hold_work
from autograder.intake.shelf import Paths
from autograder.rebuild.documents import base_name
from autograder.rebuild.hand_in import lessons_in
from autograder.rebuild.limits import InputLimits


def with_earlier_files(
    new: Paths, earlier: Paths, assignment: Assignment, limits: InputLimits
) -> Paths:
    """A file that a new one replaces stays behind. Any other lesson in it carries over later."""
    lessons = _lessons(new.values(), assignment, limits)
    names = {(base_name(name), Path(name).suffix) for name in new}
    names |= {(lesson.lower(), ".ipynb") for lesson in lessons}

    def is_replaced(name: str, path: Path) -> bool:
        if not may_hold_work(name):
            return False
        held = lessons_in(path, assignment, limits)
        return bool(held & lessons) if held else (base_name(name), Path(name).suffix) in names

    return {name: path for name, path in earlier.items() if not is_replaced(name, path)} | new


def still_refused(
    earlier: Attempt, files: Paths, assignment: Assignment, limits: InputLimits
) -> list[str]:
    """A file that could not be taken in matters as long as any lesson is lacking."""
    if not earlier.refused:
        return []
    is_whole = len(_lessons(files.values(), assignment, limits)) == len(assignment.lessons)
    names = tuple(f"{name} " for name in files)
    return [] if is_whole else [each for each in earlier.refused if not each.startswith(names)]


def _lessons(paths: Iterable[Path], assignment: Assignment, limits: InputLimits) -> set[str]:
    return {lesson for path in paths for lesson in lessons_in(path, assignment, limits)}
