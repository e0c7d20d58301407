import json
import os
import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest
from alembic.script import ScriptDirectory
from nbgrader.api import Base, Gradebook
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from nbgrader.dbutil import ALEMBIC_DIR
from sqlalchemy import create_engine

from autograder.authoring.shipped import shipped_assignments
from autograder.course.folder import KIT, Course
from tabletop.notebooks import cells_of
from tests.support.commands import SCRIPTS, boneyard, edit_source, nbgrader, release_unproved


def cells_in(url, assignment):
    with Gradebook(url) as book:
        return {
            (notebook.name, notebook.kernelspec, type(cell), json.dumps(cell.to_dict() | {"id": 0}))
            for notebook in book.find_assignment(assignment).notebooks
            for kind in ("grade", "task", "solution", "source")
            for cell in getattr(notebook, f"{kind}_cells")
        }


@pytest.mark.wide
@pytest.mark.parametrize("name", shipped_assignments())
def test_a_new_folder_has_the_cells_and_rows_that_stock_nbgrader_makes(
    pristine, tmp_path, monkeypatch, name
):
    shutil.copytree(pristine.source(name), tmp_path / "source" / name, ignore=lambda *_: [KIT])
    monkeypatch.setenv("PATH", str(SCRIPTS), prepend=os.pathsep)
    url = f"sqlite:///{tmp_path}/gradebook.db"
    GenerateAssignment(CourseDirectory(root=str(tmp_path), assignment_id=name)).start()
    assert cells_in(url, name) == cells_in(f"sqlite:///{pristine.root}/gradebook.db", name)
    for path in pristine.notebooks(name):
        ours = cells_of(pristine.release(name) / path.name)
        assert ours and ours == cells_of(tmp_path / "release" / name / path.name)


def test_a_new_gradebook_has_nbgraders_tables_and_version(pristine, tmp_path):
    def layout(name):
        with closing(sqlite3.connect(tmp_path / name)) as book:
            tables = book.execute(
                "SELECT sql FROM sqlite_master WHERE name NOT LIKE '%alembic%' "
                "AND name NOT LIKE '%boneyard%'"
            )
            return {"".join(sql.split()) for (sql,) in tables if sql}

    shutil.copyfile(pristine.gradebook, tmp_path / "ours.db")
    Base.metadata.create_all(engine := create_engine(f"sqlite:///{tmp_path / 'theirs.db'}"))
    engine.dispose()
    assert layout("ours.db") == layout("theirs.db")
    with closing(sqlite3.connect(tmp_path / "ours.db")) as book:
        stored = book.execute("SELECT version_num FROM alembic_version").fetchall()
    assert stored == [(ScriptDirectory(ALEMBIC_DIR).get_current_head(),)]


@pytest.mark.wide
def test_a_folder_may_have_brackets_in_its_name(tmp_path):
    assert "1 of" in boneyard(tmp_path, "init", "CS101 [2026]")
    course = Course.open(tmp_path / "CS101 [2026]")
    (saved := course.source("pig") / ".ipynb_checkpoints").mkdir()
    (saved / "old.txt").write_text("an answer", encoding="utf-8")
    release_unproved(course, "pig")
    assert (course.release("pig") / "05-pig-loop.ipynb").exists()
    assert not (course.release("pig") / saved.name).exists()


@pytest.mark.wide
def test_stock_commands_work_in_a_folder_with_brackets(pristine, tmp_path):
    """It fails without `stock._allow_brackets`."""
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
    release_unproved(course, "pig")
    with zipfile.ZipFile(course.handout("pig")) as packed:
        lesson = packed.read("pig/05-pig-loop.ipynb")
        assert [name for name in packed.namelist() if ".png" in name] == ["pig/both.png"]
    assert b"VEFTSw==" in lesson and b"TU9ERUw=" not in lesson
