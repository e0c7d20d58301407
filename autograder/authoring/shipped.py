"""Puts Boneyard's own lessons into a course, and remembers what they were like at the time."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from autograder.authoring.decks import without_card
from autograder.course.files import read_notebook, write_notebook, write_whole
from autograder.course.folder import Course, bundled
from autograder.errors import BoneyardError
from tabletop.notebooks import Cell, nbgrader_of, text_of

RECORD = "shipped.json"
# nbgrader's marks round an answer or a hidden test, and the setting that changes each.
_DELIMITERS = {
    "BEGIN SOLUTION": ("ClearSolutions", "begin_solution_delimeter"),
    "END SOLUTION": ("ClearSolutions", "end_solution_delimeter"),
    "BEGIN HIDDEN TESTS": ("ClearHiddenTests", "begin_test_delimeter"),
    "END HIDDEN TESTS": ("ClearHiddenTests", "end_test_delimeter"),
}

Notebook = dict[str, Any]
# By cell id, in order: a digest of the cell's text, and its points.
Fingerprints = dict[str, tuple[str, float | None]]


def shipped_lessons(assignment: str = "*") -> list[Path]:
    return sorted(bundled("source").glob(f"{assignment}/*.ipynb"))


def shipped_assignments() -> list[str]:
    return sorted({lesson.parent.name for lesson in shipped_lessons()})


def copy_in(course: Course, assignments: Iterable[str]) -> None:
    copied = {}
    for assignment in assignments:
        for lesson in shipped_lessons(assignment):
            copied[lesson.stem] = notebook = as_shipped(course, lesson)
            write_notebook(course.source(assignment) / lesson.name, notebook)
    remember(course, copied)


def as_shipped(course: Course, lesson: Path) -> Notebook:
    notebook = read_notebook(lesson)
    for cell in notebook["cells"]:
        cell["source"] = with_their_delimiters(course, text_of(cell)).splitlines(keepends=True)
    return notebook


def with_their_delimiters(course: Course, text: str) -> str:
    for usual, (section, setting) in _DELIMITERS.items():
        text = text.replace(usual, str(course.config.get(section, {}).get(setting, usual)))
    return text


def fingerprints(cells: Iterable[Cell]) -> Fingerprints:
    return {str(cell.get("id")): (_digest(cell), nbgrader_of(cell).get("points")) for cell in cells}


def remembered(course: Course) -> dict[str, Fingerprints]:
    """Each lesson, by name, as it was when the course last took it from Boneyard."""
    return _read(course.root / RECORD)


def remember(course: Course, lessons: dict[str, Notebook]) -> None:
    record = _read(course.root / RECORD)
    record |= {name: fingerprints(notebook["cells"]) for name, notebook in lessons.items()}
    write_whole(course.root / RECORD, json.dumps(record).encode())


def _digest(cell: Cell) -> str:
    """Each release rewrites a part of lesson 10's model answer, which is no edit of theirs."""
    text = without_card(text_of(cell)).strip()
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def _read(path: Path) -> dict[str, Fingerprints]:
    try:
        return {
            lesson: {name: (digest, points) for name, (digest, points) in cells.items()}
            for lesson, cells in json.loads(path.read_bytes()).items()
        }
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError, AttributeError) as error:
        raise BoneyardError(
            f"{path} is damaged. Restore it from a backup, or delete it. Without it, `boneyard "
            "upgrade` may take some of Boneyard's own changes for yours, and leave them alone."
        ) from error
