import zipfile

import pytest

import tabletop
from autograder.demo.work import Work
from tests.support.downloads import write_files


@pytest.fixture
def work(pristine, tmp_path, monkeypatch):
    (tmp_path / "dominoes").mkdir()
    monkeypatch.chdir(tmp_path / "dominoes")
    monkeypatch.setattr("IPython.display.display", lambda data, raw: print(data["text/plain"]))
    return Work(pristine, "dominoes")


def save(work, tmp_path):
    return write_files(tmp_path / "dominoes", work.files())


def test_a_later_lesson_gets_the_students_own_class(work, tmp_path, capsys):
    work.solved().replace("domino", "    def invert", "    mine = True\n\n    def invert")
    save(work.append("domino", "input()"), tmp_path)
    domino, hand = tabletop.earlier("domino", "hand")
    assert domino.mine and hand([domino((1, 2))]).points() == 3
    assert "✓ Using your `domino`" in capsys.readouterr().out


def test_a_failing_or_missing_earlier_class_is_said_plainly(work, tmp_path, capsys):
    folder = save(work.solved().replace("domino", "sorted(", "sum("), tmp_path)
    tabletop.earlier("domino")
    assert "passes 5 of its 6 checks" in capsys.readouterr().out
    (folder / "01-domino.ipynb").unlink()
    with pytest.raises(AssertionError, match="No notebook in this folder has your `domino`"):
        tabletop.earlier("domino")((1, 2))


def test_progress_lists_every_lesson(work, tmp_path, pristine, capsys):
    work.cell("domino")["source"] = Work(pristine, "dominoes").solved().cell("domino")["source"]
    save(work, tmp_path)
    tabletop.progress()
    first, *rest = capsys.readouterr().out.splitlines()
    assert first == "Lesson 1: A domino: ✓ 6 of 6 visible checks pass"
    assert [line.endswith("not started") for line in rest] == [True] * 3


def test_pack_makes_one_file_and_says_what_is_unanswered(work, tmp_path, capsys):
    work.solved().cell("board_why")["source"] = "YOUR ANSWER HERE"
    folder = save(work, tmp_path)
    tabletop.pack()
    assert zipfile.ZipFile(folder / "dominoes-hand-in.zip").namelist() == list(work.notebooks)
    printed = capsys.readouterr().out
    assert printed.count("no saved answer") == 1 and "question in 03-board.ipynb" in printed
