"""A question's rubric, which is a list below the model answer, and so is never released.

    **Rubric**

    - (1) Says that the second hand loses the tile
    - (0.5) Explains why

In a code cell each line is a comment.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import BoneyardError
from tabletop.notebooks import Cell, cells_of, id_of, nbgrader_of, text_of

_HEADING = re.compile(r"[#*_\s]*rubric[*_:\s]*", re.IGNORECASE)
_BULLET = re.compile(r"[#\s]*(?:[-*+]|\d+[.)])\s+(.*)")
_POINT = re.compile(r"\(\s*([-−+]?\d*[.,]?\d+)\s*(?:marks?|points?|pts?)?\s*\):?\s*(\S.*)")
_CONTINUED = re.compile(r"(?:\s*#)?\s{2,}([^#\s].*)")


@dataclass(frozen=True)
class Point:
    """A point is known by its words."""

    words: str
    worth: float


@dataclass(frozen=True)
class Rubric:
    """`fault` says why the list cannot be used, and then there are no points."""

    points: tuple[Point, ...] = ()
    fault: str = ""

    @property
    def words(self) -> list[str]:
        return [point.words for point in self.points]

    @property
    def deducts(self) -> bool:
        """A rubric of faults alone counts down from full marks."""
        worths = [point.worth for point in self.points]
        return bool(worths) and max(worths) <= 0 and min(worths) < 0

    def score(self, ticked: Collection[str], out_of: float) -> float:
        total = sum(point.worth for point in self.points if point.words in ticked)
        return round(max(0.0, min(out_of, total + (out_of if self.deducts else 0))), 6)


def rubric_in(text: str) -> Rubric:
    points = []
    for item in _find(text.split("\n"))[1]:
        if not (found := _POINT.fullmatch(item)):
            return Rubric(fault=f"“{item}” has no worth. Start it with one in brackets, like (1).")
        worth = float(found[1].replace(",", ".").replace("−", "-"))
        points.append(Point(" ".join(found[2].split()), worth))
    if len({point.words for point in points}) < len(points):
        return Rubric(fault="Two points have the same words. Reword one.")
    return Rubric(tuple(points))


def without_rubric(text: str) -> str:
    place, _ = _find(lines := text.split("\n"))
    del lines[place]
    return "\n".join(lines).rstrip()


def with_rubric(cell: Cell, points: Sequence[Point]) -> str:
    """The cell's text with this rubric, inside the part that nbgrader keeps from students."""
    is_code = cell["cell_type"] == "code"
    items = [f"- ({point.worth:g}) {point.words}" for point in points]
    block = [f"# {line}" for line in ["Rubric", *items]] if is_code else ["**Rubric**", "", *items]
    place, old = _find(lines := text_of(cell).rstrip().split("\n"))
    if old or not points:
        lines[place] = block if points else []
        return "\n".join(lines).rstrip()
    is_task = nbgrader_of(cell).get("task")
    end = "END MARK SCHEME" if is_task else "END SOLUTION"
    if ends := [number for number, line in enumerate(lines) if end in line]:
        lines[ends[-1] : ends[-1]] = ["", *block, ""]
    elif is_task:
        edge = "###" if is_code else "==="
        lines += ["", f"{edge} BEGIN MARK SCHEME", "", *block, "", f"{edge} {end}"]
    else:
        lines += ["", *block]
    return "\n".join(lines)


def require_no_rubrics(release: Path) -> None:
    """Stop a release that would give students the rubric of an answer."""
    for path in sorted(release.glob("*.ipynb")):
        for cell in cells_of(path):
            if nbgrader_of(cell).get("solution") and rubric_in(text_of(cell)).points:
                raise BoneyardError(
                    f"Students would see the rubric of {id_of(cell)} in {path.name}, so the last "
                    "release stands. Move the rubric above the line END SOLUTION."
                )


def _find(lines: list[str]) -> tuple[slice, list[str]]:
    """The lines that the last rubric takes up, and its items. Any other list is only text."""
    for start in reversed([n for n, line in enumerate(lines) if _HEADING.fullmatch(line)]):
        items: list[str] = []
        end = start + 1
        for number, line in enumerate(lines[end:], end):
            if bullet := _BULLET.fullmatch(line):
                items.append(bullet[1].strip())
            elif items and number == end and (more := _CONTINUED.fullmatch(line)):
                items[-1] += f" {more[1].strip()}"
            elif line.strip(" \t\r#"):
                break
            else:
                continue
            end = number + 1
        if any(map(_POINT.fullmatch, items)):
            return slice(start, end), items
    return slice(0, 0), []
