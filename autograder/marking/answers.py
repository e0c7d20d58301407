"""One student's answer to one question, as a marker sees it, from the graded notebook."""

import json
import re
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from autograder.files import short_digest
from autograder.folder.assignment import role_of
from autograder.folder.attempts import hand_in_digest
from autograder.folder.course import Course
from autograder.folder.questions import Question
from autograder.folder.results import read_result
from tabletop.notebooks import Cell, cells_of, id_of, text_of

_LINK = re.compile(r"\]\(\s*<?(?!attachment:|data:|https?:)|<img", re.IGNORECASE)
_SHOWN = ("cell_type", "source", "attachments", "outputs")


@dataclass(frozen=True)
class Answer:
    """`text` is what its mark is tied to. Answers with one `fingerprint` are identical."""

    text: str
    cells: list[Cell]
    fingerprint: str

    @property
    def words(self) -> str:
        return "\n\n".join(map(text_of, self.cells))


def read_answer(course: Course, assignment: str, student: str, question: Question) -> Answer | None:
    """None if there is nothing of the student's to mark, because no hand-in could be read."""
    result = read_result(course, student, assignment)
    if result and not result.gradable:
        return None
    notebook = graded_cells(course, assignment, student, question)
    place = next((n for n, cell in enumerate(notebook) if id_of(cell) == question.cell), None)
    if place is None:
        return None
    if question.is_task:
        after = list(takewhile(lambda cell: role_of(cell) != "task", notebook[place + 1 :]))
        text, cells = "", own_cells(after, question)
    else:
        text, cells = text_of(notebook[place]), [notebook[place]]
    if result:
        text = result.answers.get(question.lesson.name, {}).get(question.cell, "")
    content: list[Any] = [question.key, *map(_content, cells)]
    if question.is_task or _LINK.search(text_of(cells[0])):
        # These can rest on anything that was handed in, so only a group's copies are identical.
        folder = course.submitted(student, assignment)
        content.append(result.hand_in if result else hand_in_digest(folder))
    shown: list[Cell] = [{name: cell[name] for name in _SHOWN if name in cell} for cell in cells]
    return Answer(text, shown, short_digest(json.dumps(content, sort_keys=True)))


def graded_cells(course: Course, assignment: str, student: str, question: Question) -> list[Cell]:
    return cells_of(course.autograded(student, assignment) / f"{question.lesson.name}.ipynb")


def own_cells(cells: list[Cell], question: Question) -> list[Cell]:
    """The answers, and the cells that the student added or changed."""
    released = {text_of(cell).strip() for cell in question.lesson.cells} | {""}
    return [
        cell
        for cell in cells
        if role_of(cell) in ("answer", "written")
        or (role_of(cell) == "fixed" and text_of(cell).strip() not in released)
    ]


def _content(cell: Cell) -> Any:
    """Spacing means nothing in prose, unless it holds code."""
    text = text_of(cell).rstrip()
    if cell["cell_type"] == "markdown" and not re.search(r"(?m)^(\s*```|\s*~~~| {4}|\t)", text):
        text = " ".join(text.split())
    outputs = [
        [output.get(part) for part in ("data", "text", "ename", "evalue")]
        for output in cell.get("outputs") or ()
    ]
    return [text, cell.get("attachments") or {}, outputs]
