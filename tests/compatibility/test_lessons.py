"""The lessons of release 024311a, which a student has half finished."""

import shutil
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import tabletop
from tabletop.notebooks import nbgrader_of
from tests.compatibility.format_1 import HERE, cell_id, exported_marks, stored_marks, unpack
from tests.support.commands import boneyard

UNWRITTEN = {"hand-has_a", "hand-points"}
EVERY_NAME = """
import pathlib, tabletop
from tabletop import *

assert pathlib.Path(tabletop.__file__).resolve().parent.parent == pathlib.Path.cwd().resolve()
assert str(earlier("domino")((1, 3))) == "[1|3]"
draw(domino((1, 3)))
panel("domino", seed=1)
progress()
pack()
"""


def cells_of(path):
    return nbformat.read(path, 4).cells


@pytest.mark.parametrize("assignment", ["dominoes", "pig"])
def test_they_earn_the_marks_that_they_did(tmp_path, assignment):
    top = unpack(tmp_path)
    boneyard(top / "course", "grade", assignment, top / "lessons" / assignment, "--student", "ivy")
    stored = stored_marks(top, f"{assignment}-lessons")
    assert exported_marks(top, assignment)["ivy"] == stored["ivy"]


@pytest.mark.parametrize("kit", ["their own", "today's"])
def test_they_run_with_either_kit(tmp_path, kit):
    """Lesson 1 is finished, so all of it is run. Of lesson 2, the answer and its checks are."""
    folder = unpack(tmp_path) / "lessons/dominoes"
    if kit == "today's":
        shutil.rmtree(folder / "tabletop")
        shutil.copytree(Path(tabletop.__file__).parent, folder / "tabletop")
    first, second = (
        [cell for cell in cells_of(folder / name) if cell.cell_type == "code"]
        for name in ("01-domino.ipynb", "02-hand.ipynb")
    )
    second = [second[0], *(cell for cell in second[1:] if cell_id(cell).startswith("hand"))]
    cells = [*first, *second, nbformat.v4.new_code_cell(EVERY_NAME)]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    notebook = nbformat.v4.new_notebook(cells=cells)
    NotebookClient(notebook, kernel_name="python3", allow_errors=True).execute(cwd=folder)
    errors = {
        cell_id(cell) or cell.source: output.evalue
        for cell in notebook.cells
        for output in cell.outputs
        if output.output_type == "error" and "raises-exception" not in cell.metadata.get("tags", [])
    }
    assert errors.keys() == UNWRITTEN, errors
    with zipfile.ZipFile(folder / "dominoes-hand-in.zip") as packed:
        assert packed.read("02-hand.ipynb") == (folder / "02-hand.ipynb").read_bytes()


def test_learn_brings_todays_lessons_in_round_their_work(tmp_path, pristine):
    top = unpack(tmp_path)
    lessons, handout = top / "lessons", top / "lessons/strategy"
    (handout / "start-here.ipynb").touch()
    work = {path: path.read_bytes() for path in lessons.glob("*/*.ipynb")}
    assert "01-domino.ipynb has been corrected" in boneyard(top, "learn", lessons, "--no-lab")
    (aside,) = lessons.glob("replaced/*")
    for path, before in work.items():
        if path.parent == handout:
            assert path.read_bytes() == before
        elif (old := aside / path.relative_to(lessons)).exists():
            assert old.read_bytes() == before
            answers = {c.id: c.source for c in cells_of(old) if nbgrader_of(c).get("solution")}
            begun = {name: text for name, text in answers.items() if "YOUR" not in text}
            todays = cells_of(pristine.step_folder("release") / path.relative_to(lessons))
            now = {cell.id: cell.source for cell in cells_of(path)}
            lesson = {cell.id: cell.source for cell in todays if cell.id not in answers}
            assert (lesson | begun).items() <= now.items() and len(now) <= len(todays) + 2
    assert (lessons / "pig/tabletop/lesson/corrections.py").exists()
    assert not (handout / "tabletop/lesson/corrections.py").exists()
    assert "1 of 4" not in boneyard(top, "learn", lessons, "--no-lab")


def test_todays_lessons_have_every_answer_and_test_cell_that_they_have(tmp_path):
    def ids(folder):
        cells = [cell for path in folder.glob("*/*.ipynb") for cell in cells_of(path)]
        roles = {cell_id(cell): cell.metadata.get("nbgrader", {}) for cell in cells}
        return {name for name, role in roles.items() if role.get("grade") or role.get("solution")}

    old = ids(unpack(tmp_path) / "lessons")
    assert "domino-equality" in old and old <= ids(HERE.parents[1] / "course/source")
