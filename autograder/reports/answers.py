"""Finds what a student wrote in their graded notebook, for the marker and for the feedback."""

from functools import lru_cache
from itertools import takewhile

from autograder.course.assignment import role_of
from autograder.course.questions import Question
from autograder.ledger.facts import Examined
from autograder.ledger.store import Store
from tabletop.notebooks import Cell, cells_of, id_of, text_of

# A file in the store never changes.
_stored_cells = lru_cache(maxsize=1)(cells_of)


def answer_cells(store: Store, examined: Examined, question: Question) -> list[Cell] | None:
    """The question's cell, or a task's cells below it. None if the notebook lacks the question."""
    notebook = graded_cells(store, examined, question)
    place = next((n for n, cell in enumerate(notebook) if id_of(cell) == question.cell), None)
    if place is None:
        return None
    after = takewhile(lambda cell: role_of(cell) != "task", notebook[place + 1 :])
    return own_cells([*after], question) if question.is_task else [notebook[place]]


def graded_cells(store: Store, examined: Examined, question: Question) -> list[Cell]:
    notebook = examined.notebooks.get(question.lesson.name)
    return _stored_cells(store.path(notebook)) if notebook else []


def own_cells(cells: list[Cell], question: Question) -> list[Cell]:
    """The answers, and the cells that the student added or changed."""
    released = {text_of(cell).strip() for cell in question.lesson.cells} | {""}
    return [
        cell
        for cell in cells
        if role_of(cell) in ("answer", "written")
        or (role_of(cell) == "fixed" and text_of(cell).strip() not in released)
    ]
