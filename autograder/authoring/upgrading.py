"""Brings this version's lesson fixes into a course, cell by cell. The instructor's edits win."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from autograder.authoring import shipped
from autograder.authoring.shipped import Fingerprints, fingerprints
from autograder.course.files import read_notebook, write_notebook
from autograder.course.folder import Course
from autograder.ledger.database import BACKUPS, exclusive
from tabletop.lesson.corrections import in_order, with_added
from tabletop.notebooks import Cell, cells_of, id_of, nbgrader_of

# A notebook with this many of a lesson's cells is that lesson, whatever it is now called.
_TELLING_CELLS = 5


@dataclass
class Merged:
    """`taken` counts the changes made. `clashes` are their cells that stood in the way of one."""

    cells: list[Cell] = field(default_factory=list)
    taken: int = 0
    clashes: list[Cell] = field(default_factory=list)


def merge(base: Fingerprints, theirs: Sequence[Cell], ours: Sequence[Cell]) -> Merged:
    """`base` is our lesson as they first had it."""
    merged = Merged()
    newer = {cell["id"]: cell for cell in ours}
    their_names = {id_of(cell): cell for cell in theirs if id_of(cell)}
    known = {cell.get("id") for cell in theirs}.union(base)
    for cell in theirs:
        name = cell.get("id", "")
        if name in newer:
            merged.cells.append(_merge_cell(base.get(name), cell, newer[name], merged))
        elif fingerprints([cell]).get(name, ()) == base.get(name):
            merged.taken += 1  # We have dropped it, and they never changed it.
        else:
            merged.cells.append(cell)
            merged.clashes += [cell] if name in base else []
    if (kept := [c["id"] for c in theirs if c.get("id") in base]) == [n for n in base if n in kept]:
        moved = in_order(merged.cells, list(newer))
        merged.taken += sum(a is not b for a, b in zip(moved, merged.cells, strict=True))
        merged.cells = moved
    added = {cell["id"]: id_of(cell) for cell in ours if cell["id"] not in known}
    merged.clashes += [their_names[name] for name in added.values() if name in their_names]
    free = [each for each, name in added.items() if name not in their_names]
    merged.cells = with_added(merged.cells, ours, free)
    merged.taken += len(free)
    return merged


def _merge_cell(
    base: tuple[str, float | None] | None, theirs: Cell, ours: Cell, merged: Merged
) -> Cell:
    """The text and the points are merged apart, so that changed marks block no fix."""
    (their_text, their_points), (our_text, our_points) = (
        fingerprints([cell])[cell["id"]] for cell in (theirs, ours)
    )
    old_text, old_points = base or ("", our_points)
    cell, clash = dict(theirs), False
    if our_text not in (old_text, their_text):
        if their_text == old_text and theirs["cell_type"] == ours["cell_type"]:
            cell = {**ours, "metadata": {**ours["metadata"], **theirs.get("metadata", {})}}
        else:
            clash = True
    if our_points not in (old_points, their_points):
        if their_points == old_points:
            cell["metadata"] = {**cell.get("metadata", {}), "nbgrader": nbgrader_of(ours)}
        else:
            clash = True
    merged.taken += cell != theirs
    merged.clashes += [theirs] if clash else []
    return cell


class Upgrade(NamedTuple):
    """`path` is the instructor's notebook, and `lesson` Boneyard's."""

    assignment: str
    path: Path
    lesson: Path
    merged: Merged


def plan_upgrade(course: Course) -> Iterator[Upgrade]:
    """One for each of the course's notebooks that is a lesson of Boneyard's. It only reads."""
    bases = shipped.remembered(course)
    theirs = {(a, p): cells_of(p) for a in course.assignments() for p in course.notebooks(a)}
    for lesson in shipped.shipped_lessons():
        ours, base = shipped.as_shipped(course, lesson)["cells"], bases.get(lesson.stem, {})
        for (assignment, path), cells in theirs.items():
            if sum(cell.get("id") in base for cell in cells) >= _TELLING_CELLS:
                yield Upgrade(assignment, path, lesson, merge(base, cells, ours))


def upgrade(course: Course) -> tuple[list[Upgrade], Path]:
    """What was done, and the folder that holds each changed notebook as it was."""
    backup = course.root / BACKUPS / f"lessons-{datetime.now(UTC):%Y%m%d-%H%M%S}"
    with exclusive(course):
        upgrades = list(plan_upgrade(course))
        for assignment, path, _, merged in upgrades:
            if merged.taken:
                (backup / assignment).mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, backup / assignment / path.name)
                write_notebook(path, read_notebook(path) | {"cells": merged.cells})
        lessons = {each.lesson.stem: shipped.as_shipped(course, each.lesson) for each in upgrades}
        shipped.remember(course, lessons)
    return upgrades, backup
