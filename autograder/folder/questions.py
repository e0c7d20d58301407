"""The questions that people mark. Model answers and rubrics are read afresh from source/."""

import json
import os
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from autograder.errors import BoneyardError
from autograder.files import write_whole
from autograder.folder.assignment import Assignment, Lesson, points_of, role_of
from autograder.folder.course import Course
from autograder.folder.rubrics import Point, Rubric, rubric_in, with_rubric, without_rubric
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
        return f"{self.lesson.name}/{self.cell}"


def questions_of(course: Course, assignment: Assignment) -> list[Question]:
    questions = []
    for lesson in assignment.lessons:
        for cell in lesson.with_role("written", "task"):
            if (out_of := points_of(cell)) is None:
                continue
            model = _cells(_source(course, assignment.name, lesson)).by_id.get(id_of(cell))
            # A lesson's own task cells have their mark schemes back in them.
            handout = _cells(course.release(assignment.name) / f"{lesson.name}.ipynb")
            text = text_of(model) if model else ""
            questions.append(
                Question(
                    lesson,
                    cell,
                    out_of,
                    _prompt(handout, id_of(cell)),
                    model and {**model, "source": without_rubric(text)},
                    rubric_in(text),
                )
            )
    return questions


def save_rubric(course: Course, assignment: str, question: Question, points: list[Point]) -> None:
    """Change the rubric in the source notebook, and lay the file out as Jupyter does."""
    path = _source(course, assignment, question.lesson)
    notebook = json.loads(path.read_text(encoding="utf-8-sig"))
    cell = next((cell for cell in notebook["cells"] if id_of(cell) == question.cell), None)
    if cell is None:
        raise BoneyardError(f"{path} no longer has {question.cell}, so it can have no rubric.")
    text = with_rubric(cell, points)
    if (written := rubric_in(text)).points != tuple(points) or re.search(_DELIMITER, str(points)):
        raise BoneyardError(written.fault or "A rubric cannot hold these words. Reword them.")
    cell["source"] = text.splitlines(keepends=True)
    write_whole(path, f"{json.dumps(notebook, indent=1, ensure_ascii=False)}\n".encode())


def _source(course: Course, assignment: str, lesson: Lesson) -> Path:
    return course.source(assignment) / f"{lesson.name}.ipynb"


class _Notebook(NamedTuple):
    cells: list[Cell]
    by_id: dict[str, Cell]


def _cells(path: Path) -> _Notebook:
    return _read(path, version_of(path))


@lru_cache(maxsize=64)
def _read(path: Path, _version: object) -> _Notebook:
    """Every student's feedback page asks for these."""
    cells = cells_of(path)
    return _Notebook(cells, {id_of(cell): cell for cell in cells})


def version_of(path: Path | str) -> tuple[int, int, int] | None:
    """Changes whenever the file does."""
    try:
        status = os.stat(path)  # noqa: PTH116, since a Path for each of a class's files is slow
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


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
