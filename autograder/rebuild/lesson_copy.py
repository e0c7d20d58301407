"""What one handed-in document holds of one lesson, and which of its cells is which."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import md5
from typing import Any

from autograder.course.assignment import Lesson, role_of, same_words
from autograder.rebuild.documents import Document, FileCell
from tabletop.notebooks import (
    Cell,
    as_python,
    defines,
    id_of,
    is_outline,
    parses,
    statements_in,
    text_of,
)

_HIDDEN = re.compile(r"(?ms)^[^\n]*BEGIN (HIDDEN TESTS|MARK SCHEME).*?(END \1[^\n]*\n?|\Z)")


@dataclass(eq=False)
class StudentCell:
    """A cell of the student's. `after` indexes the lesson's cell that it is, or that it follows."""

    content: FileCell
    after: int
    answers: str = ""
    is_new: bool = False


@dataclass(eq=False)
class LessonCopy:
    document: Document
    # Which of the document's cells show it to be this lesson.
    telling: set[int]
    # How many of its cells read as the lesson's do.
    likeness: int = 0
    # It has the lesson's cell ids, but reads like another notebook.
    is_doubtful: bool = False
    # As in nbgrader, its code cells with no id count as the student left them.
    has_free_cells: bool = False
    own: list[StudentCell] = field(default_factory=list)
    # The ids of the answer cells that it has, whether worked on or not.
    has: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    # The tests that it has as another release gave them.
    other_tests: list[str] = field(default_factory=list)
    # Notes on what may have cost marks.
    doubts: list[str] = field(default_factory=list)

    @property
    def is_lesson(self) -> bool:
        return bool(self.telling)

    def answer(self, name: str) -> list[FileCell]:
        return [each.content for each in self.own if each.answers == name]

    def has_work(self, cell: Cell) -> bool:
        """Is there more in this answer than was handed out? Comments alone are not code."""
        name, stub = id_of(cell), text_of(cell)
        texts = [
            c.text for c in self.answer(name) if c.text.strip() and not same_words(c.text, stub)
        ]
        if role_of(cell) != "answer":
            return bool(texts)
        return any(_is_more(as_python(text), as_python(stub), name) for text in texts)


def _is_more(python: str, stub: str, name: str) -> bool:
    if is_outline(python, name):
        return False
    # The usual case, which is much quicker to see.
    is_filled_in = defines(python, name) and is_outline(stub, name)
    return is_filled_in or essence(python) not in ((), essence(stub))


def essence(code: str) -> tuple[str, ...]:
    """Code without its comments and spacing."""
    return statements_in(code) or (() if parses(code) else tuple(code.split()))


def stamp_of(metadata: Mapping[str, Any]) -> dict[str, str]:
    """What `release` wrote in a notebook: its `cells`, `assignment` and `course`."""
    stamp = metadata.get("boneyard")
    return {k: v for k, v in stamp.items() if isinstance(v, str)} if isinstance(stamp, dict) else {}


def visible_text(cell: Cell) -> str:
    """A cell as students see it, without its hidden tests or mark scheme."""
    return _without_hidden(text_of(cell))


@lru_cache(maxsize=2000)
def _without_hidden(text: str) -> str:
    return _HIDDEN.sub("", text).strip()


def is_unchanged(content: FileCell, cell: Cell) -> bool:
    return same_words(content.text, visible_text(cell)) or same_words(content.text, text_of(cell))


def is_as_released(content: FileCell) -> bool:
    """Does a cell still match its own checksum? Then it differs only from a later release.

    It is nbgrader's `compute_checksum`, whose import would cost each worker seconds and 70 MB.
    """
    marks = content.marks
    is_graded, is_solution = marks.get("grade", False), marks.get("solution", False)
    is_locked = not is_solution and (bool(is_graded) or marks.get("locked", False))
    with suppress(KeyError, TypeError, ValueError, OverflowError):
        flags = f"{is_graded}{is_solution}{is_locked}"
        points = float(marks["points"]) if is_graded else ""
        text = f"{content.text}{content.kind}{flags}{marks['grade_id']}{points}"
        return bool(md5(text.encode(), usedforsecurity=False).hexdigest() == marks["checksum"])
    return False


def places_of(lesson: Lesson, theirs: Sequence[FileCell]) -> list[int | None]:
    """The lesson's cell that each of theirs is: by nbgrader's id, by its text, or by Jupyter's."""
    by_grade = lesson.place_of
    by_id = {cell["id"]: n for n, cell in enumerate(lesson.cells) if cell.get("id")}
    by_text = defaultdict(list)
    for n, cell in enumerate(lesson.cells):
        # An untouched written answer reads alike in every lesson.
        if lesson.roles[n] != "written" and (text := visible_text(cell)):
            by_text[text].append(n)
    places: list[int | None] = []
    last = -1
    for content in theirs:
        alike = by_text.get(content.text.strip(), [])
        place = by_grade.get(content.grade_id, by_id.get(content.cell_id))
        if alike and content.grade_id not in by_grade and place not in alike:
            place = next((n for n in alike if n > last), alike[-1])
        places.append(place)
        last = last if place is None else place
    return places
