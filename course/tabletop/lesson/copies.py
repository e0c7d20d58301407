"""Tells the answer in a lesson's own cell from other versions of it."""

import ast
import re
from collections.abc import Sequence
from pathlib import Path

from tabletop.exercises import recording
from tabletop.lesson.finding import notebooks_with, place_of
from tabletop.notebooks import (
    Cell,
    as_python,
    cells_of,
    defines,
    id_of,
    is_outline,
    is_provided,
    statements_in,
    text_of,
)


def without_other_versions(cells: Sequence[Cell], exercise: str) -> list[Cell]:
    """These cells, less each definition that would replace one in the answer cell."""
    kept = list(cells)
    for name, own in _written_in_answer_cell(cells, exercise).items():
        for index, cell in enumerate(kept):
            if index > own and _version(cell, name):
                kept[index] = {**cell, "source": _without(text_of(cell), name)}
    return kept


def other_versions(exercise: str, folder: Path) -> list[str]:
    """A note for each differing version in a later cell of the lesson, or in a copy of it."""
    lesson, *copies = notebooks_with(exercise, folder)
    cells, place = cells_of(lesson), place_of(lesson, folder)
    in_later_cells = [
        f"A later cell of {place} has another `{name}`. Keep the one that you want in the answer "
        "cell, and delete the other."
        for name, own in _written_in_answer_cell(cells, exercise).items()
        if _versions(cells[own + 1 :], name) - {_version(cells[own], name)}
    ]
    return in_later_cells + [
        f"{place_of(copy, folder)} has another `{name}`, which is not used. If that is the one "
        f"that you want, paste it into {place}."
        for copy in copies
        for name in recording(exercise).names
        if _versions(cells_of(copy), name) - _versions(cells, name)
    ]


def _written_in_answer_cell(cells: Sequence[Cell], exercise: str) -> dict[str, int]:
    """For each name that the student has written there, even unreadably: the cell's index."""
    found: dict[str, int] = {}
    for index, cell in enumerate(cells):
        text = as_python(text_of(cell)) if id_of(cell) == exercise else ""
        for name in re.findall(r"(?m)^(?:class|def)\s+(\w+)", text):
            if name in recording(exercise).names and not is_outline(text, name):
                found.setdefault(name, index)
    return found


def _versions(cells: Sequence[Cell], name: str) -> set[str]:
    return {_version(cell, name) for cell in cells} - {""}


def _version(cell: Cell, name: str) -> str:
    """The student's own definition of `name` in this cell, in a standard spelling, or else ""."""
    if cell.get("cell_type") != "code" or is_provided(cell) or name not in text_of(cell):
        return ""
    found = [each for each in statements_in(text_of(cell)) if defines(each, name)]
    # `class hand(hand):` adds to the answer, and does not replace it.
    if not found or is_outline(found[-1], name) or f"class {name}({name})" in found[-1]:
        return ""
    return found[-1]


def _without(text: str, name: str) -> str:
    python = as_python(text)
    lines = python.split("\n")
    for node in ast.parse(python).body:
        if isinstance(node, ast.ClassDef | ast.FunctionDef) and node.name == name:
            first = min(each.lineno for each in [node, *node.decorator_list])
            for number in range(first - 1, node.end_lineno or first):
                lines[number] = ""
    return "\n".join(lines)
