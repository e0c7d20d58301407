"""Synthetic students' work, for the demonstration, the tests and the benchmarks."""

import json
import re
from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple, Self

from nbformat.v4 import new_code_cell

from autograder.course.folder import Course
from autograder.course.rubrics import without_rubric
from tabletop.notebooks import cells_of, id_of, nbgrader_of, text_of

_MARKER = re.compile(r"(?m)^ *### (BEGIN|END) SOLUTION *\n?")


def model_answers(source: Path) -> dict[str, str]:
    """Every answer in a folder of source notebooks, by its cell's id."""
    cells = [cell for path in sorted(source.glob("*.ipynb")) for cell in cells_of(path)]
    answers = [cell for cell in cells if nbgrader_of(cell).get("solution")]
    return {
        id_of(cell): _MARKER.sub("", without_rubric(text_of(cell))).rstrip() for cell in answers
    }


class Work:
    """`notebooks` are by file name. They start untouched."""

    def __init__(self, course: Course, assignment: str) -> None:
        self._source = course.source(assignment)
        paths = sorted(course.release(assignment).glob("*.ipynb"))
        self.notebooks: dict[str, Any] = {p.name: json.loads(p.read_bytes()) for p in paths}

    def solved(self, written: bool = True) -> Self:
        for name, text in model_answers(self._source).items():
            if written or self.cell(name)["cell_type"] == "code":
                self.cell(name)["source"] = text
        return self

    def cells(self, name: str) -> list[dict[str, Any]]:
        """All the cells of the notebook that has the cell `name`."""
        found: list[list[dict[str, Any]]] = [each["cells"] for each in self.notebooks.values()]
        return next(cells for cells in found if name in map(id_of, cells))

    def cell(self, name: str) -> dict[str, Any]:
        return next(cell for cell in self.cells(name) if id_of(cell) == name)

    def replace(self, name: str, old: str, new: str) -> Self:
        text = text_of(self.cell(name))
        if old not in text:
            raise ValueError(f"the answer {name} has no {old!r} to replace")
        self.cell(name)["source"] = text.replace(old, new)
        return self

    def append(self, name: str, code: str) -> Self:
        self.cell(name)["source"] = f"{text_of(self.cell(name))}\n\n\n{code}"
        return self

    def insert(self, name: str, code: str, offset: int = 1) -> Self:
        """A new code cell after the cell `name`, or before it with an `offset` of 0."""
        cells = self.cells(name)
        at = cells.index(self.cell(name)) + offset
        cells.insert(at, new_code_cell(code, id=f"added-{len(cells)}"))
        return self

    def duplicate(self, name: str) -> None:
        cells, cell = self.cells(name), self.cell(name)
        cells.insert(cells.index(cell) + 1, deepcopy(cell))

    def files(self) -> dict[str, bytes]:
        return {name: json.dumps(each, indent=1).encode() for name, each in self.notebooks.items()}


class Fault(NamedTuple):
    exercise: str
    old: str
    new: str
    fails: tuple[str, ...]


_INVERT = "return domino((self._right, self._left))"
_IN_PLACE = "self._left, self._right = self._right, self._left\n        return self"

FAULTS = [
    Fault("domino", "sorted(", "sum(", ("domino-equality",)),
    Fault("board", "d if d.right == self.left else d.invert()", "d", ("board-turn",)),
    Fault("domino", "__repr__", "__str__", ("domino-repr",)),
    Fault("hand", '",".join', '", ".join', ("hand-repr",)),
    Fault("domino", _INVERT, _IN_PLACE, ("domino-invert",)),
    Fault("hand", "num in tile", "num == tile.left", ("hand-has_a",)),
    Fault(
        "game",
        "abs(self._pips(0) - self._pips(1))",
        "self._pips(1 - self.winner)",
        ("game-blocked",),
    ),
    Fault("domino", "pips == self._right", "self._right", ("domino-contains",)),
    Fault("hand", "tile.left + tile.right", "tile.left", ("hand-points",)),
    Fault("game", "random.Random(seed)", "random.Random()", ("game-deal",)),
]
