"""Freezes a release as a fact, so that no later edit of the course folder changes a mark."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from autograder.course.assignment import Assignment, Lesson, is_data, points_of, role_of
from autograder.course.files import by_name, hashes_of, short_digest
from autograder.course.folder import DECKS, EXERCISES, Course
from autograder.ledger.database import Ledger
from autograder.ledger.facts import Released
from autograder.ledger.rows import Rows
from tabletop.notebooks import Cell, cells_of, id_of, text_of


def assignment_from(course: Course, name: str, lessons: list[Lesson], folder: Path) -> Assignment:
    """With the files in `folder`, and the course's private files as they are now."""
    assignment = Assignment(name, lessons, by_name(folder))
    private = _private_files(course, assignment)
    read = {n: p for n, p in assignment.released.items() if is_data(n)}
    read |= {f"/{n}": p for n, p in private.items() if not n.startswith("source/")}
    cells = [(lesson.name, working_cells(lesson)) for lesson in lessons]
    return replace(assignment, private=private, basis=short_digest([cells, hashes_of(read)]))


def working_cells(lesson: Lesson) -> list[tuple[str, str, float | None, str]]:
    """All of a lesson but its prose."""
    return [
        (id_of(cell), role, points_of(cell), "" if role == "task" else text_of(cell))
        for cell, role in zip(lesson.cells, lesson.roles, strict=True)
        if role != "fixed" or cell["cell_type"] == "code"
    ]


def record_release(ledger: Ledger, assignment: Assignment, author: str = "") -> None:
    store = ledger.store
    ledger.add(
        Released(
            store.add(msgspec.json.encode(assignment.lessons)),
            store.add_all(assignment.released),
            store.add_all(assignment.private),
            store.add(assignment.handout) if assignment.handout else "",
            assignment.basis,
            assignment=assignment.name,
            author=author,
        )
    )


def lesson_from(path: Path, saved: Mapping[str, tuple[str, str]]) -> Lesson:
    """A released notebook. `saved` has each cell's source and checksum before tests were hidden."""
    notebook = json.loads(path.read_bytes())
    for cell in notebook["cells"]:
        is_outline = role_of(cell) in ("answer", "written") or id_of(cell) not in saved
        cell["source"] = text_of(cell) if is_outline else saved[id_of(cell)][0]
    checksums = {name: checksum for name, (_, checksum) in saved.items() if checksum}
    return Lesson(path.stem, notebook["cells"], notebook["metadata"], checksums)


def release_on_disk(course: Course, name: str, rows: Rows) -> Assignment | None:
    """What is in release/ and the gradebook, as stock nbgrader would grade it, if they agree."""
    lessons = []
    for lesson in sorted(rows.lessons):
        saved = {name: (row.source, row.checksum) for name, row in rows.sources(lesson).items()}
        try:
            lessons.append(lesson_from(course.release(name) / f"{lesson}.ipynb", saved))
        except (OSError, ValueError, KeyError):
            return None
        if not all(id_of(cell) in saved for cell in lessons[-1].with_role("test")):
            return None
    found = assignment_from(course, name, lessons, course.release(name))
    marked = {key for key, cell in found.cells.items() if cell.points is not None}
    agrees = marked == {key for key, kind in rows.cells if kind != "SolutionCell"}
    return found if lessons and agrees else None


def is_edited(course: Course, assignment: Assignment) -> bool:
    """Have the source's tests, marks or exercises changed since the release?"""

    def essentials(private: Mapping[str, Path]) -> dict[str, Any]:
        return {
            name: tests_in(cells_of(path)) if name.startswith("source/") else path.read_bytes()
            for name, path in private.items()
        }

    return essentials(_private_files(course, assignment)) != essentials(assignment.private)


def tests_in(cells: Iterable[Cell]) -> dict[str, tuple[float | None, str]]:
    return {
        id_of(cell): (points_of(cell), text_of(cell) if role_of(cell) == "test" else "")
        for cell in cells
        if points_of(cell) is not None
    }


def _private_files(course: Course, assignment: Assignment) -> dict[str, Path]:
    private = {f"source/{path.name}": path for path in course.notebooks(assignment.name)}
    exercises = {check.partition("-")[0] for check in assignment.checks}
    for top in (EXERCISES, DECKS) if exercises else ():
        for file, path in by_name(course.root / top).items():
            is_used = top == EXERCISES or path.stem in exercises
            if is_used and "__pycache__" not in file and "/." not in f"/{file}":
                private[f"{top}/{file}"] = path
    return private
