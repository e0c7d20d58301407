"""A corrected handout, unpacked beside a student's old work."""

import io
import json
import shutil
import zipfile
from contextlib import chdir, redirect_stdout

import pytest

from autograder.authoring.synthetic import Work
from autograder.course.folder import Course
from tabletop.lesson import handouts
from tabletop.notebooks import cells_of, text_of
from tests.support.commands import boneyard, edit_source, exported
from tests.support.downloads import write_files
from tests.support.tiny import answered, tiny_course


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    """The course, its first handout, and a student's files from that."""
    course = tiny_course(tmp_path_factory.mktemp("course"))
    first = course.handout("tiny").read_bytes()
    boneyard(course, "release", "tiny")
    assert course.handout("tiny").read_bytes() == first
    work = Work(course, "tiny").solved(written=False).insert("double", "import mine", 0).files()

    def correct(cells, cell):
        cells[0]["source"] = "# How to double any number"
        cell("double-works")["source"] = "assert double(4) == 8"
        # The note then lands just above the written answer, which it must not be taken for.
        cells.insert(1, cells.pop())

    edit_source(course, "double", correct)
    boneyard(course, "release", "tiny")
    return course, first, work | {"mine.py": b"x = 1"}


def unpacked(handout, folder):
    zipfile.ZipFile(io.BytesIO(handout)).extractall(scratch := folder.parent / ".unpacked")
    (shutil.move(scratch / "tiny", folder) / "tabletop").mkdir()
    return folder


@pytest.fixture
def run_first_cell(monkeypatch):
    def run(folder):
        monkeypatch.setattr(handouts, "KIT", folder / "tabletop")
        handouts.carry_work_over.cache_clear()
        with chdir(folder), redirect_stdout(io.StringIO()) as said:
            handouts.carry_work_over()
        return said.getvalue()

    return run


def side_by_side(releases, old, new):
    course, first, work = releases
    write_files(unpacked(first, old), work)
    unpacked(course.handout("tiny").read_bytes(), new)
    return old, new


def text(path):
    return "\n".join(map(text_of, cells_of(path)))


@pytest.mark.parametrize(
    "places", ["tiny|tiny (1)", "tiny/tiny|tiny (1)/tiny", "week 1|fixed/tiny", "old/tiny|tiny"]
)
def test_work_follows_once_and_the_old_folder_stays(releases, run_first_cell, tmp_path, places):
    old, new = side_by_side(releases, *(tmp_path / each for each in places.split("|")))
    assert "You have a corrected handout" in run_first_cell(old)
    said = run_first_cell(new)
    assert "is now in square.ipynb" in said and "a change to a check and the text" in said
    lesson = text(new / "double.ipynb")
    assert all(each in lesson for each in ("any number", "import mine", "n + n", "double(4)"))
    assert "n * n" in text(new / "square.ipynb") and (new / "mine.py").exists()
    assert all((old / name).read_bytes() == content for name, content in releases[2].items())
    assert run_first_cell(new) == "" and text(new / "double.ipynb") == lesson


def test_it_is_graded_as_their_work_and_the_note_is_no_answer(releases, run_first_cell, tmp_path):
    course = Course.open(shutil.copytree(releases[0].root, tmp_path / "elsewhere/a/course"))
    _, new = side_by_side(releases, tmp_path / "tiny", tmp_path / "tiny 2")
    run_first_cell(new)
    boneyard(course, "grade", "tiny", new, "--student", "ada")
    marks = exported(course, "tiny")["ada"]
    assert (marks["status"], marks["total"]) == ("graded", "4")


def test_work_in_both_folders_is_left_alone_and_named(releases, run_first_cell, tmp_path):
    old, new = side_by_side(releases, tmp_path / "tiny", tmp_path / "tiny 2")
    write_files(new, begun := answered(releases[0], "double", right=False))
    assert "double.ipynb both here and in" in run_first_cell(new)
    assert (new / "double.ipynb").read_bytes() == begun["double.ipynb"]
    write_files(old, {"square.ipynb": releases[2]["square.ipynb"].replace(b"n * n", b"n ** 2")})
    assert "square.ipynb both here and in" in run_first_cell(new)


@pytest.mark.parametrize("whose", ["another course's", "a hand-in", "the same release"])
def test_no_other_work_is_taken(releases, run_first_cell, tmp_path, whose):
    old, new = side_by_side(releases, tmp_path / "ada/tiny", tmp_path / "bob/tiny")
    change = {"another course's": {"course": "other"}, "the same release": {"number": 2}}
    for path in old.glob("*.ipynb"):
        notebook = json.loads(path.read_bytes())
        notebook["metadata"]["boneyard"] |= change.get(whose, {})
        path.write_text(json.dumps(notebook), encoding="utf-8")
    if whose == "a hand-in":
        (old / "timestamp.txt").touch()
    assert run_first_cell(new) == "" and "n + n" not in text(new / "double.ipynb")
