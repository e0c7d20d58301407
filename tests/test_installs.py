"""The wheel and the students' zip, each away from the checkout and with no network."""

import os
import site
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import nbformat
import pytest

from autograder.authoring.synthetic import Work
from tests.support.commands import REPOSITORY, SCRIPTS
from tests.support.downloads import write_files


def run(*command, cwd):
    bare = {"PATH": os.defpath, "HOME": str(cwd), "LANG": "C.UTF-8"}
    done = subprocess.run(command, cwd=cwd, env=bare, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def python(tmp_path):
    """A Python that has the libraries and none of this project."""
    home = tmp_path / "mon été"
    venv.create(home, symlinks=True)
    (packages,) = home.glob("lib/python*/site-packages")
    # A folder named in a .pth file is searched, but its own .pth files are not read.
    (packages / "libraries.pth").write_text("\n".join(site.getsitepackages()), encoding="utf-8")
    (home / "bin" / "alembic").symlink_to(SCRIPTS / "alembic")
    return home / "bin" / "python"


@pytest.mark.long
def test_a_wheel_works_when_called_by_its_full_path(python, tmp_path):
    run(sys.executable, "-m", "build", "-wn", "-o", tmp_path, REPOSITORY, cwd=tmp_path)
    (wheel,) = tmp_path.glob("*.whl")
    run(python, "-m", "pip", "install", "--no-deps", "--no-index", "-I", wheel, cwd=tmp_path)
    assert not (python.parents[1] / "etc").exists(), "it must change no other nbgrader course"
    where = run(python, "-c", "import tabletop; print(tabletop.__file__)", cwd=tmp_path)
    assert Path(where.strip()).is_relative_to(python.parents[1])
    assert "46 / 58" in run(python.with_name("boneyard"), "demo", "la démo", cwd=tmp_path)
    run(python.with_name("boneyard"), "learn", "--no-lab", cwd=tmp_path)
    lessons = len(list(REPOSITORY.glob("course/source/*/*.ipynb")))
    assert len(list(tmp_path.glob("boneyard-lessons/*/*.ipynb"))) == lessons > 0
    assert list(python.parents[1].glob("lib/*/*/autograder/authoring/site/extension/entry.js"))


def test_the_students_zip_needs_no_part_of_this_project(python, pristine, tmp_path):
    zipfile.ZipFile(pristine.handout("dominoes")).extractall(tmp_path)
    folder = write_files(tmp_path / "dominoes", Work(pristine, "dominoes").solved().files())
    cells = nbformat.read(folder / "04-game.ipynb", as_version=4).cells
    lesson = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    absent = "import importlib.util\nassert not importlib.util.find_spec('solutions')\n"
    printed = run(python, "-m", "IPython", "-c", absent + lesson, cwd=folder)
    assert "10 of 10 visible checks pass" in printed and "refereed by your game" in printed
    assert (folder / "dominoes-hand-in.zip").exists()
