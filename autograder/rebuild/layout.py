"""Lays the student's cells into a fresh copy of the lesson."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from autograder.folder.assignment import Lesson
from autograder.rebuild.documents import FileCell
from autograder.rebuild.finding import sets_out_to_define
from autograder.rebuild.lesson_copy import StudentCell
from tabletop.notebooks import id_of, statements_in, text_of

Notebook = list[dict[str, Any]]


def lay_out(lesson: Lesson, own: Sequence[StudentCell], has_free_cells: bool = False) -> Notebook:
    """Answers go in their own places, and the student's other cells keep their order round them.

    With `has_free_cells`, those take the place of the lesson's code cells that have no id.
    """
    homes = lesson.place_of
    filled: dict[int, FileCell] = {}
    extra: dict[int, list[FileCell]] = defaultdict(list)
    for each, after in zip(own, _anchors(own, homes), strict=True):
        home = homes.get(each.answers)
        if home is None or (home in filled and each.content.kind == "code"):
            extra[after].append(each.content)
        elif home in filled:
            first, text = filled[home], f"{filled[home].text}\n\n{each.content.text}"
            both = first.attachments | each.content.attachments
            filled[home] = FileCell(first.kind, text, attachments=both)
        else:
            filled[home] = each.content
    cells = [_new_cell(content) for content in extra[-1]]
    for place, cell in enumerate(lesson.cells):
        if has_free_cells and cell["cell_type"] == "code" and not id_of(cell):
            cells += _lost_imports(text_of(cell), own)
        else:
            cells.append(cell | _content(filled[place]) if place in filled else dict(cell))
        cells += map(_new_cell, extra[place])
    return [cell | {"id": f"cell-{number}"} for number, cell in enumerate(cells)]


def _lost_imports(code: str, own: Sequence[StudentCell]) -> Notebook:
    """A deleted import went on working for the student until their kernel was restarted."""
    theirs = {statement for each in own for statement in statements_in(each.content.text)}
    lost = [
        s for s in statements_in(code) if s.startswith(("import ", "from ")) and s not in theirs
    ]
    return [_new_cell(FileCell("code", "\n".join(lost)))] if lost else []


def _anchors(own: Sequence[StudentCell], homes: dict[str, int]) -> list[int]:
    """The lesson's cell that each follows. Code stays on its own side of each answer."""
    anchors = [homes.get(each.answers, each.after) for each in own]
    code = [n for n, each in enumerate(own) if each.content.kind == "code"]
    ceiling = max(homes.values(), default=0) + len(own) + 10_000
    for n in reversed(code):
        defined = [homes[name] for name in homes if sets_out_to_define(own[n].content.text, name)]
        if own[n].answers:
            ceiling = anchors[n] - (not any(own[m].answers == own[n].answers for m in range(n)))
        else:
            anchors[n] = ceiling = min([anchors[n], ceiling, *defined])
    floor = -1
    for n in code:
        floor = max(floor, anchors[n])
        anchors[n] = anchors[n] if own[n].answers else floor
    return anchors


def _content(content: FileCell) -> dict[str, Any]:
    has_pictures = content.attachments and content.kind == "markdown"
    return {"source": content.text} | ({"attachments": content.attachments} if has_pictures else {})


def _new_cell(content: FileCell) -> dict[str, Any]:
    if content.kind == "code":
        never_run: dict[str, Any] = {"outputs": [], "execution_count": None}
        return {"cell_type": "code", "metadata": {}} | never_run | _content(content)
    return {"cell_type": "markdown", "metadata": {}} | _content(content)
