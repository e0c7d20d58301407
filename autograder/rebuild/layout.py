"""Lays the student's cells into a fresh copy of the lesson."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from autograder.course.assignment import Lesson
from autograder.rebuild.documents import Piece
from autograder.rebuild.reading import Own, names
from tabletop.notebooks import id_of

Notebook = list[dict[str, Any]]


def lay_out(lesson: Lesson, own: Sequence[Own]) -> Notebook:
    """Answers go in their own places, and the student's other cells keep their order round them."""
    homes = {id_of(cell): place for place, cell in enumerate(lesson.cells) if id_of(cell)}
    filled: dict[int, Piece] = {}
    extra: dict[int, list[Piece]] = defaultdict(list)
    for each, after in zip(own, _anchors(own, homes), strict=True):
        home = homes.get(each.answers)
        if home is None or (home in filled and each.piece.kind == "code"):
            extra[after].append(each.piece)
        elif home in filled:
            first, text = filled[home], f"{filled[home].text}\n\n{each.piece.text}"
            both = first.attachments | each.piece.attachments
            filled[home] = Piece(first.kind, text, attachments=both)
        else:
            filled[home] = each.piece
    cells = [_new_cell(piece) for piece in extra[-1]]
    for place, cell in enumerate(lesson.cells):
        cells.append(cell | _content(filled[place]) if place in filled else dict(cell))
        cells += map(_new_cell, extra[place])
    return [cell | {"id": f"cell-{number}"} for number, cell in enumerate(cells)]


def _anchors(own: Sequence[Own], homes: dict[str, int]) -> list[int]:
    """The lesson's cell that each follows. Code stays on its own side of each answer."""
    anchors = [homes.get(each.answers, each.after) for each in own]
    code = [n for n, each in enumerate(own) if each.piece.kind == "code"]
    ceiling = max(homes.values(), default=0) + len(own) + 10_000
    for n in reversed(code):
        defined = [homes[name] for name in homes if names(own[n].piece.text, name)]
        if own[n].answers:
            ceiling = anchors[n] - (not any(own[m].answers == own[n].answers for m in range(n)))
        else:
            anchors[n] = ceiling = min([anchors[n], ceiling, *defined])
    floor = -1
    for n in code:
        floor = max(floor, anchors[n])
        anchors[n] = anchors[n] if own[n].answers else floor
    return anchors


def _content(piece: Piece) -> dict[str, Any]:
    has_pictures = piece.attachments and piece.kind == "markdown"
    return {"source": piece.text} | ({"attachments": piece.attachments} if has_pictures else {})


def _new_cell(piece: Piece) -> dict[str, Any]:
    if piece.kind == "code":
        never_run: dict[str, Any] = {"outputs": [], "execution_count": None}
        return {"cell_type": "code", "metadata": {}} | never_run | _content(piece)
    return {"cell_type": "markdown", "metadata": {}} | _content(piece)
