"""A question's rubric, which is a list below the model answer, and so is never released.

    **Rubric**

    - (1) Says that the second hand loses the tile
    - (0.5) Explains why

In a code cell each line is a comment.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from tabletop.notebooks import Cell, nbgrader_of, text_of

_HEADING = re.compile(r"[#*_\s]*rubric[*_:\s]*", re.IGNORECASE)
_BULLET = re.compile(r"[#\s]*(?:[-*+]|\d+[.)])\s+(.*)")
_POINT = re.compile(r"\(\s*([-−+]?\d*[.,]?\d+)\s*(?:marks?|points?|pts?)?\s*\):?\s*(\S.*)")
_CONTINUED = re.compile(r"(?:\s*#)?\s{2,}([^#\s].*)")


@dataclass(frozen=True)
class Point:
    """Ticks are kept by `id`, which stays the same when a point is reworded."""

    words: str
    worth: float
    id: str = field(default="", compare=False)


@dataclass(frozen=True)
class Rubric:
    """`fault` says why the list cannot be used, and then there are no points."""

    points: tuple[Point, ...] = ()
    fault: str = ""

    @property
    def words(self) -> list[str]:
        return [point.words for point in self.points]

    @property
    def ids(self) -> list[str]:
        return [point.id for point in self.points]

    @property
    def deducts(self) -> bool:
        """A rubric of faults alone counts down from full marks."""
        worths = [point.worth for point in self.points]
        return bool(worths) and max(worths) <= 0 and min(worths) < 0

    def score(self, ticked: Collection[str], out_of: float) -> float:
        total = sum(point.worth for point in self.points if point.id in ticked)
        return round(max(0.0, min(out_of, total + (out_of if self.deducts else 0))), 6)


def rubric_in(text: str) -> Rubric:
    points = []
    for item in _find(text.split("\n"))[1]:
        if not (found := _POINT.fullmatch(item)):
            return Rubric(fault=f"“{item}” has no worth. Start it with one in brackets, like (1).")
        worth = float(found[1].replace(",", ".").replace("−", "-"))
        points.append(Point(words := " ".join(found[2].split()), worth, words))
    if len({point.words for point in points}) < len(points):
        return Rubric(fault="Two points have the same words. Reword one.")
    return Rubric(tuple(points))


def with_lasting_ids(
    new: Rubric, earlier: Sequence[Rubric], reworded: Mapping[str, str] | None = None
) -> Rubric:
    """Each point takes the id that it had before. `reworded` has new words by old, if known."""
    last = earlier[-1] if earlier else Rubric()
    reworded = _rewordings(last, new) if reworded is None else reworded
    ids = {reworded.get(point.words, point.words): point.id for point in last.points}
    ids = {words: id_ for words, id_ in ids.items() if words in new.words}
    for point in (point for rubric in reversed(earlier) for point in rubric.points):
        if point.words in new.words and point.id not in ids.values():
            ids.setdefault(point.words, point.id)
    used = {id_ for rubric in earlier for id_ in rubric.ids}
    fresh = {words: f"{words} {len(earlier)}" if words in used else words for words in new.words}
    return Rubric(tuple(replace(p, id=ids.get(p.words, fresh[p.words])) for p in new.points))


def _rewordings(old: Rubric, new: Rubric) -> dict[str, str]:
    """Points that went and came together are the same: one, or several of the same worths."""
    gone = [point for point in old.points if point.words not in new.words]
    come = [point for point in new.points if point.words not in old.words]
    if len(gone) == len(come) == 1 or [p.worth for p in gone] == [p.worth for p in come]:
        return {was.words: now.words for was, now in zip(gone, come, strict=True)}
    return {}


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
