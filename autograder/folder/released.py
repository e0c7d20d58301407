"""Reads an assignment from its release and the gradebook, as stock nbgrader would grade it."""

import json
from pathlib import Path

from nbgrader.api import Gradebook, MissingEntry

from autograder.errors import BoneyardError
from autograder.files import files_under
from autograder.folder.assignment import Assignment, Lesson, points_of, role_of
from autograder.folder.course import KIT, Course
from tabletop.notebooks import Cell, cells_of, id_of, text_of


def read_assignment(
    course: Course, name: str, gradebook: Gradebook, release: Path | None = None
) -> Assignment:
    """`release` is a folder to read in place of the course's own release."""
    course.require(name)
    release = release or course.release(name)
    try:
        notebooks = gradebook.find_assignment(name).notebooks
        lessons = [
            _lesson(
                release / f"{notebook.name}.ipynb",
                {cell.name: cell.source for cell in notebook.source_cells},
                {c.name: c.max_score for c in (*notebook.grade_cells, *notebook.task_cells)},
            )
            for notebook in notebooks
        ]
    except (MissingEntry, OSError, ValueError, KeyError):
        lessons = []
    if not lessons:
        raise BoneyardError(
            f"The release of {name} is missing, or does not agree with the gradebook. "
            f"Run `boneyard release {name}` first."
        )
    files = {
        path.relative_to(release).as_posix(): path.read_bytes()
        for path in files_under(release)
        if path.suffix != ".ipynb" and not path.is_relative_to(release / KIT)
    }
    others = {
        id_of(cell): other
        for other in set(course.assignments()) - {name}
        for path in course.source(other).glob("*.ipynb")
        for cell in cells_of(path)
        if role_of(cell) == "answer"
    }
    return Assignment(name, lessons, files, dict(sorted(others.items())))


def is_edited(course: Course, assignment: Assignment) -> bool:
    """Have the source's tests or marks changed since the release?"""
    source = {
        (path.stem, id_of(cell)): cell
        for path in course.source(assignment.name).glob("*.ipynb")
        for cell in cells_of(path)
        if points_of(cell) is not None
    }
    released = {(lesson.name, id_of(cell)): cell for lesson, cell, _ in assignment.marked_cells()}
    return source.keys() != released.keys() or any(
        _differs(cell, released[key]) for key, cell in source.items()
    )


def _differs(source: Cell, released: Cell) -> bool:
    # nbgrader writes an autotest's code as it releases it.
    is_copied = role_of(source) == "test" and "AUTOTEST" not in text_of(source)
    return points_of(source) != points_of(released) or (
        is_copied and text_of(source) != text_of(released)
    )


def _lesson(path: Path, sources: dict[str, str], points: dict[str, float]) -> Lesson:
    notebook = json.loads(path.read_text(encoding="utf-8"))
    cells = notebook["cells"]
    if {id_of(cell): points_of(cell) for cell in cells if points_of(cell) is not None} != points:
        raise ValueError(f"{path} and the gradebook differ")
    for cell in cells:
        if role_of(cell) == "test" and id_of(cell) not in sources:
            raise ValueError(f"the gradebook lacks a test of {path}")
        # The gradebook has the hidden tests and the mark schemes.
        is_outline = role_of(cell) in ("answer", "written") or id_of(cell) not in sources
        cell["source"] = text_of(cell) if is_outline else sources[id_of(cell)]
    return Lesson(path.stem, cells, notebook["metadata"])
