"""The questions that people mark. Model answers and rubrics are read afresh from source/."""

import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from autograder.course.assignment import Assignment, Lesson, cell_key, points_of, role_of
from autograder.course.files import read_notebook, state_of, write_notebook
from autograder.course.folder import Course
from autograder.course.rubrics import Point, Rubric, rubric_in, with_rubric, without_rubric
from autograder.errors import BoneyardError
from tabletop.notebooks import Cell, cells_of, id_of, text_of

_LONGEST_PROMPT = 4
_DELIMITER = "(BEGIN|END) (SOLUTION|MARK SCHEME|HIDDEN TESTS)"


@dataclass(frozen=True)
class Question:
    """`prompt` is as students got it. `model` is the source's cell, without its rubric."""

    lesson: Lesson
    released: Cell
    out_of: float
    prompt: list[Cell]
    model: Cell | None
    rubric: Rubric

    @property
    def cell(self) -> str:
        return id_of(self.released)

    @property
    def is_task(self) -> bool:
        return role_of(self.released) == "task"

    @property
    def key(self) -> str:
        return cell_key(self.lesson.name, self.cell)


def questions_of(course: Course, assignment: Assignment) -> list[Question]:
    questions = []
    for lesson in assignment.lessons:
        source = _cells(_source(course, assignment.name, lesson))
        # A lesson's own task cells have their mark schemes back in them.
        handout = _cells(assignment.released[f"{lesson.name}.ipynb"])
        for cell in lesson.with_role("written", "task"):
            if (out_of := points_of(cell)) is not None:
                model = source.by_id.get(id_of(cell))
                text = text_of(model) if model else ""
                model = model and {**model, "source": without_rubric(text)}
                prompt = _prompt(handout, id_of(cell))
                questions.append(Question(lesson, cell, out_of, prompt, model, rubric_in(text)))
    return questions


def save_rubric(course: Course, assignment: str, question: Question, points: list[Point]) -> None:
    """Change the rubric in the source notebook."""
    notebook = read_notebook(path := _source(course, assignment, question.lesson))
    cell = next((cell for cell in notebook["cells"] if id_of(cell) == question.cell), None)
    if cell is None:
        raise BoneyardError(f"{path} no longer has {question.cell}, so it can have no rubric.")
    cell["source"] = with_rubric(cell, points)
    written = rubric_in(cell["source"])
    if written.points != tuple(points) or re.search(_DELIMITER, str(points)):
        raise BoneyardError(written.fault or "A rubric cannot hold these words. Reword them.")
    write_notebook(path, notebook)


def _source(course: Course, assignment: str, lesson: Lesson) -> Path:
    return course.source(assignment) / f"{lesson.name}.ipynb"


class _Notebook(NamedTuple):
    cells: list[Cell]
    by_id: dict[str, Cell]


def _cells(path: Path) -> _Notebook:
    return _read(path, state_of(path))


@lru_cache(maxsize=128)
def _read(path: Path, _state: str) -> _Notebook:
    """The marking page asks for these at every key."""
    cells = cells_of(path)
    return _Notebook(cells, {id_of(cell): cell for cell in cells})


def _prompt(handout: _Notebook, name: str) -> list[Cell]:
    """A task is its own prompt. An answer's is the prose above it, back to a heading."""
    if (cell := handout.by_id.get(name)) is None or role_of(cell) == "task":
        return [cell] if cell else []
    prompt: list[Cell] = []
    for above in reversed(handout.cells[: handout.cells.index(cell)]):
        if role_of(above) in ("fixed", "task") and above["cell_type"] == "markdown":
            prompt.insert(0, above)
            if text_of(above).lstrip().startswith("#") or len(prompt) == _LONGEST_PROMPT:
                break
        elif prompt:
            break
    return prompt
