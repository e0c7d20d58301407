"""Brings this version's lesson fixes into a course, wherever the instructor keeps each lesson."""

import json
import shutil
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from autograder.folder.course import Course
from autograder.folder.gradebook import exclusive
from autograder.release import shipped
from autograder.release.merging import Merged, merge
from tabletop.notebooks import cells_of

# A notebook with this many of a lesson's cells is that lesson, whatever it is now called.
_TELLING_CELLS = 5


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
    backup = course.root / "backups" / f"lessons-{datetime.now(UTC):%Y%m%d-%H%M%S}"
    with exclusive(course):
        upgrades = list(plan_upgrade(course))
        for assignment, path, _, merged in upgrades:
            if merged.taken:
                (backup / assignment).mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, backup / assignment / path.name)
                notebook = json.loads(path.read_text(encoding="utf-8-sig"))
                shipped.write_notebook(path, notebook | {"cells": merged.cells})
        lessons = {each.lesson.stem: shipped.as_shipped(course, each.lesson) for each in upgrades}
        shipped.remember(course, lessons)
    return upgrades, backup
