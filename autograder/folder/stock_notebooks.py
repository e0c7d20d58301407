"""Reads the notebooks in autograded/, which `nbgrader autograde` may have written."""

from pathlib import Path

from autograder.folder.results import ByCell, Result
from tabletop.notebooks import cells_of, id_of, nbgrader_of, text_of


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
