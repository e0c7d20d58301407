"""Tells the answer in a lesson's own cell from other versions of it."""

import ast
import re
from collections.abc import Sequence
from pathlib import Path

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


def without_other_versions(cells: Sequence[Cell], name: str) -> list[Cell]:
    """These cells, less each definition of `name` that would replace the answer cell's."""
    own = _own_cell(cells, name)
    return [
        {**cell, "source": _without(text_of(cell), name)}
        if own is not None and index > own and _version(cell, name)
        else cell
        for index, cell in enumerate(cells)
    ]


def later_version(path: Path, name: str, folder: Path) -> list[str]:
    """A note, if a cell below the answer cell defines `name` in another way."""
    cells = cells_of(path)
    own = _own_cell(cells, name)
    if own is None or not _versions(cells[own + 1 :], name) - {_version(cells[own], name)}:
        return []
    return [
        f"A later cell of {place_of(path, folder)} has another `{name}`. Keep the one that you "
        "want in the answer cell, and delete the other."
    ]


def versions_in_copies(name: str, folder: Path) -> list[str]:
    """A note for each copy of the lesson that has a `name` which the lesson lacks."""
    lesson, *copies = notebooks_with(name, folder)
    used = _versions(cells_of(lesson), name)
    return [
        f"{place_of(copy, folder)} has another `{name}`, which is not used. If that is the one "
        f"that you want, paste it into {place_of(lesson, folder)}."
        for copy in copies
        if _versions(cells_of(copy), name) - used
    ]


def _own_cell(cells: Sequence[Cell], name: str) -> int | None:
    """Where the answer cell is, if the student has written in it, even what Python cannot read."""
    starts = re.compile(rf"(?m)^(class|def)\s+{re.escape(name)}\b")
    for index, cell in enumerate(cells):
        text = as_python(text_of(cell)) if id_of(cell) == name else ""
        if starts.search(text) and not is_outline(text, name):
            return index
    return None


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
