"""Reads the notebooks in autograded/, which `nbgrader autograde` may have written."""

from collections.abc import Iterable
from pathlib import Path

from autograder.folder.assignment import Assignment, role_of
from autograder.folder.attempts import by_name
from autograder.folder.course import EXCHANGE_FILES, KIT
from autograder.folder.results import ByCell, Result
from tabletop.notebooks import Cell, cells_of, id_of, nbgrader_of, text_of


def is_rewritten(result: Result, autograded: Path) -> bool:
    """Are the notebooks that Formgrader shows no longer those that were written with `result`?"""
    try:
        return any((autograded / f"{n}.ipynb").stat().st_size != s for n, s in result.sizes.items())
    except OSError:
        return True


def answers_in(folder: Path) -> ByCell[str]:
    return {
        path.stem: {id_of(c): text_of(c) for c in cells_of(path) if nbgrader_of(c).get("solution")}
        for path in folder.glob("*.ipynb")
    }


def has_same_work(submitted: Path, autograded: Path) -> bool:
    """Is each notebook that nbgrader graded still as the student has it, in its open cells?"""

    def work(path: Path) -> list[str]:
        cells = [(cell, nbgrader_of(cell)) for cell in cells_of(path)]
        return [text_of(cell) for cell, tags in cells if tags.get("solution") or not tags]

    return all(
        (submitted / path.name).is_file() and work(submitted / path.name) == work(path)
        for path in autograded.glob("*.ipynb")
    )


def is_plain(submitted: Path, assignment: Assignment) -> bool:
    """Is all the work where nbgrader looks for it: in the answer cells of the lessons' files?"""

    def answer_ids(cells: Iterable[Cell]) -> list[str]:
        return [id_of(cell) for cell in cells if role_of(cell) in ("answer", "written")]

    lessons = {f"{lesson.name}.ipynb": lesson for lesson in assignment.lessons}
    others = by_name(submitted).keys() - {*lessons, *assignment.files, *EXCHANGE_FILES}
    return all(name.startswith((".", "__pycache__/", f"{KIT}/")) for name in others) and all(
        answer_ids(cells_of(submitted / name)) == answer_ids(lesson.cells)
        for name, lesson in lessons.items()
    )
