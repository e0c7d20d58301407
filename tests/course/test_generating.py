import json
import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest
from nbgrader.api import Gradebook
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory

from autograder.folder.course import Course
from autograder.release.generation import release
from autograder.release.gradebooks import create_gradebook
from tabletop.notebooks import cells_of
from tests.support.commands import boneyard, edit_source, nbgrader


def cells_in(url, assignment):
    with Gradebook(url) as book:
        return {
            (notebook.name, notebook.kernelspec, type(cell), json.dumps(cell.to_dict() | {"id": 0}))
            for notebook in book.find_assignment(assignment).notebooks
            for kind in ("grade", "task", "solution", "source")
            for cell in getattr(notebook, f"{kind}_cells")
        }


def test_a_release_has_the_cells_and_rows_that_stock_nbgrader_makes(pristine, tmp_path):
    shutil.copytree(pristine.source("pig"), tmp_path / "source/pig")
    url = create_gradebook(tmp_path / "gradebook.db")
    GenerateAssignment(CourseDirectory(root=str(tmp_path), assignment_id="pig")).start()
    assert cells_in(url, "pig") == cells_in(f"sqlite:///{pristine.root}/gradebook.db", "pig")
    for path in pristine.notebooks("pig"):
        ours = cells_of(pristine.release("pig") / path.name)
        assert ours and ours == cells_of(tmp_path / "release/pig" / path.name)


def test_a_new_gradebook_has_the_version_that_alembic_gives(pristine):
    from alembic.script import ScriptDirectory
    from nbgrader.dbutil import ALEMBIC_DIR

    with closing(sqlite3.connect(pristine.root / "gradebook.db")) as book:
        stored = book.execute("SELECT version_num FROM alembic_version").fetchall()
    assert stored == [(ScriptDirectory(ALEMBIC_DIR).get_current_head(),)]


def test_a_folder_may_have_brackets_in_its_name(tmp_path):
    assert "1 of" in boneyard(tmp_path, "init", "CS101 [2026]")
    course = Course.open(tmp_path / "CS101 [2026]")
    (saved := course.source("pig") / ".ipynb_checkpoints").mkdir()
    (saved / "old.txt").write_text("an answer", encoding="utf-8")
    release(course, "pig", prove=False)
    assert (course.release("pig") / "05-pig-loop.ipynb").exists()
    assert not (course.release("pig") / saved.name).exists()
    assert "has a ? in its path" in boneyard(tmp_path, "init", "CS101?", fails=True)


@pytest.mark.long
def test_stock_commands_work_in_a_folder_with_brackets(pristine, tmp_path):
    root = shutil.copytree(pristine.root, tmp_path / "CS101 [2026]")
    nbgrader(root, "generate_assignment", "pig", "--force")
    assert (root / "release/pig/05-pig-loop.ipynb").exists()


def test_a_model_answers_pictures_stay_out_of_the_handout(course):
    def add_pictures(cells, cell):
        answer = cell("play_pig_why")
        answer["source"] = "![](attachment:model.png) ![](my%20plot.png) <img src='both.png'>"
        answer["attachments"] = {"model.png": {"image/png": "TU9ERUw="}}
        cells[0]["source"] = "![](attachment:task.png) ![](both.png)"
        cells[0]["attachments"] = {"task.png": {"image/png": "VEFTSw=="}}

    edit_source(course, "05-pig-loop", add_pictures)
    for name in ("my plot.png", "both.png"):
        (course.source("pig") / name).write_bytes(b"picture")
    release(course, "pig", prove=False)
    with zipfile.ZipFile(course.handout("pig")) as packed:
        lesson = packed.read("pig/05-pig-loop.ipynb")
        assert [name for name in packed.namelist() if ".png" in name] == ["pig/both.png"]
    assert b"VEFTSw==" in lesson and b"TU9ERUw=" not in lesson
