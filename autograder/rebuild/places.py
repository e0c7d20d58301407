"""Tells which of a lesson's cells each handed-in cell is."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from autograder.folder.assignment import Lesson
from autograder.rebuild.documents import FileCell
from tabletop.notebooks import Cell, text_of

_HIDDEN = re.compile(r"(?ms)^[^\n]*BEGIN (HIDDEN TESTS|MARK SCHEME).*?(END \1[^\n]*\n?|\Z)")


def same_words(one: str, other: str) -> bool:
    if one.split(maxsplit=1)[:1] != other.split(maxsplit=1)[:1]:
        return False
    return one == other or one.split() == other.split()


def visible_text(cell: Cell) -> str:
    """A cell as students see it, without its hidden tests or mark scheme."""
    return _without_hidden(text_of(cell))


@lru_cache(maxsize=2000)
def _without_hidden(text: str) -> str:
    return _HIDDEN.sub("", text).strip()


def is_unchanged(content: FileCell, cell: Cell) -> bool:
    return same_words(content.text, visible_text(cell)) or same_words(content.text, text_of(cell))


def is_as_released(content: FileCell) -> bool:
    """Does a cell still match its own checksum? Then it differs only from a later release."""
    from nbformat import from_dict
    from nbgrader.utils import compute_checksum

    marks = {"nbgrader": content.marks}
    cell = from_dict({"cell_type": content.kind, "source": content.text, "metadata": marks})
    with suppress(KeyError, TypeError, ValueError, AttributeError):
        return bool(compute_checksum(cell) == content.marks["checksum"])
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
