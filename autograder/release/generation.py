"""Releases an assignment. It is generated and proved aside, so a failure changes nothing."""

import shutil
from pathlib import Path

from nbgrader.api import Gradebook

from autograder.files import swap_in, write_whole
from autograder.folder.course import KIT, Course
from autograder.folder.gradebook import open_gradebook, scratch_folder
from autograder.folder.released import read_assignment
from autograder.folder.rubrics import require_no_rubrics
from autograder.rebuild.stamp import stamp_cell_ids
from autograder.release.conversion import convert
from autograder.release.gradebooks import create_gradebook
from autograder.release.handout import handout
from autograder.release.kit import copy_kit, refresh_kit, uses_kit, uses_the_games
from autograder.release.proof import require_proof
from autograder.release.structure import copy_structure


def release(course: Course, name: str, prove: bool = True, drop_marks: bool = False) -> list[str]:
    """Generate `release/<name>` and the students' zip, and bring the gradebook into line.

    What comes back are warnings for the instructor.
    """
    course.require(name)
    warnings = []
    with scratch_folder(course) as scratch:
        staged = scratch / "release" / name
        url = create_gradebook(book := scratch / "gradebook.db")
        _generate(course, name, staged, book, prove)
        with Gradebook(url) as generated:
            if prove:
                warnings = require_proof(course, read_assignment(course, name, generated, staged))
            packed = handout(
                staged, with_guide=uses_kit(course, name) and uses_the_games(course, [name])
            )
            with open_gradebook(course) as gradebook:
                copy_structure(generated.find_assignment(name), gradebook, course, drop_marks)
        _move_in(staged, course.release(name))
        write_whole(course.handout(name), packed)
    return warnings


def _generate(course: Course, name: str, staged: Path, book: Path, prove: bool) -> None:
    has_kit = refresh_kit(course, name, prove)
    # The kit is copied apart, since the course's own patterns to ignore might match some of it.
    convert(course, name, staged, book, leave_out=[KIT] if has_kit else [])
    if has_kit:
        copy_kit(course, name, staged)
    require_no_rubrics(staged)
    stamp_cell_ids(staged)


def _move_in(new: Path, target: Path) -> None:
    """By way of the target's own folder, which a course's settings may put on another disk."""
    beside = target.with_name(f".{target.name}.new")
    shutil.rmtree(beside, ignore_errors=True)
    beside.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(new, beside)
    swap_in(beside, target)
