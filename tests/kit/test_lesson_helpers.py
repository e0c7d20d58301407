import os
import re
import sys
import zipfile
from datetime import datetime

import pytest

import tabletop
from autograder.authoring.synthetic import Work
from tabletop.lesson.finding import lessons_in
from tests.support.answers import MODELS, edited
from tests.support.downloads import write_files


@pytest.fixture
def work(pristine, tmp_path, monkeypatch):
    (tmp_path / "dominoes").mkdir()
    monkeypatch.chdir(tmp_path / "dominoes")
    return Work(pristine, "dominoes")


@pytest.fixture(autouse=True)
def shown(monkeypatch):
    """The HTML of all that is displayed. Its plain text is printed."""
    pages = []

    def display(data, raw):
        pages.append(data.get("text/html"))
        print(data["text/plain"])

    monkeypatch.setattr("IPython.display.display", display)
    return pages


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
    first, *rest, dated = capsys.readouterr().out.splitlines()
    assert first == "Lesson 1: A domino: ✓ 6 of 6 visible checks pass"
    assert [line.endswith("not started") for line in rest] == [True] * 3
    assert re.match(r"As saved by \d\d:\d\d on \d+ \w+\. Run this cell again", dated)


def test_pack_makes_one_file_and_says_what_is_unanswered(work, tmp_path, capsys):
    work.solved().cell("board_why")["source"] = "YOUR ANSWER HERE"
    folder = save(work, tmp_path)
    tabletop.pack()
    assert zipfile.ZipFile(folder / "dominoes-hand-in.zip").namelist() == list(work.notebooks)
    printed = capsys.readouterr().out
    assert printed.count("no saved answer") == 1 and "question in 03-board.ipynb" in printed


OLDER = edited("domino", "sorted(", "sum(")


def add_cell(work, notebook, source, kind="code", like=None):
    metadata = work.cell(like)["metadata"] if like else {}
    work.notebooks[notebook]["cells"].append(
        {"cell_type": kind, "metadata": metadata, "source": source}
    )


def packed(folder):
    tabletop.pack()
    return set(zipfile.ZipFile(folder / f"{folder.name}-hand-in.zip").namelist())


@pytest.mark.parametrize("like", [None, "domino"])
def test_an_older_class_in_a_later_cell_is_not_used(work, tmp_path, capsys, like):
    add_cell(work.solved(), "01-domino.ipynb", f"{OLDER}\n\nkept = 1", like=like)
    save(work, tmp_path)
    domino = tabletop.earlier("domino")
    assert domino((1, 3)) != domino((2, 2))
    printed = capsys.readouterr().out
    assert "✓ Using your" in printed and "A later cell of 01-domino.ipynb has another" in printed
    tabletop.pack()
    assert "A later cell of 01-domino.ipynb" in capsys.readouterr().out


def test_an_older_class_does_not_hide_a_broken_answer_cell(work, tmp_path, capsys):
    add_cell(work.solved(), "01-domino.ipynb", MODELS["domino"])
    work.cell("domino")["source"] = "class domino(\n"
    save(work, tmp_path)
    tabletop.earlier("domino")
    printed = capsys.readouterr().out
    assert printed.startswith("✗") and "A later cell" in printed


def test_a_later_cell_counts_if_it_is_the_only_answer_or_adds_to_it(work, tmp_path, capsys):
    add_cell(work, "01-domino.ipynb", MODELS["domino"])
    work.cell("hand")["source"] = MODELS["hand"]
    add_cell(work, "02-hand.ipynb", "class hand(hand):\n    added = True")
    save(work, tmp_path)
    assert tabletop.earlier("domino", "hand")[1].added
    assert [line[0] for line in capsys.readouterr().out.splitlines()] == ["✓", "✓"]


@pytest.mark.parametrize("copy", ["backup", "a", "01-domino-Copy1", "01-domino (1)", "01-old"])
def test_a_copy_of_the_lesson_is_named_and_not_used(work, tmp_path, capsys, copy):
    older = work.solved().replace("domino", "sorted(", "sum(").files()["01-domino.ipynb"]
    folder = write_files(save(work.solved(), tmp_path), {f"{copy}.ipynb": older})
    tabletop.earlier("domino")
    printed = capsys.readouterr().out
    assert "✓ Using your `domino` from 01-domino.ipynb" in printed
    assert f"{copy}.ipynb has another `domino`, which is not used" in printed
    assert [path.name for path in lessons_in(folder)] == list(work.notebooks)


@pytest.mark.parametrize("weeks", [("week1", "week2"), ("week1/week1", "week2/week2")])
def test_a_lesson_finds_and_packs_a_class_from_the_folder_beside_it(
    work, tmp_path, monkeypatch, capsys, weeks
):
    files = work.solved().append("domino", "from spots import SIX\ndomino.most = SIX").files()
    first = {"01-domino.ipynb": files["01-domino.ipynb"], "spots.py": b"SIX = 6", "x.py": b""}
    write_files(tmp_path / weeks[0], first)
    second = write_files(tmp_path / weeks[1], {"02-hand.ipynb": files["02-hand.ipynb"]})
    monkeypatch.chdir(second)
    assert tabletop.earlier("domino").most == 6
    del sys.modules["spots"]
    assert "✓ Using your `domino` from week1/01-domino.ipynb" in capsys.readouterr().out
    assert packed(second) == {"02-hand.ipynb", "earlier/01-domino.ipynb", "earlier/spots.py"}
    assert "02-hand.ipynb: ✓" in capsys.readouterr().out
    del sys.modules["spots"]


def test_no_class_is_taken_from_another_persons_home(work, tmp_path, monkeypatch, capsys):
    write_files(tmp_path / "neighbour", work.solved().files())
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path / "dominoes")
    tabletop.earlier("domino")
    assert "No notebook" in capsys.readouterr().out


def test_pack_takes_what_the_notebooks_use_and_nothing_else(work, tmp_path, capsys):
    add_cell(work, "01-domino.ipynb", "from utils import text\nopen(Path('data') / 'a.csv')")
    pictures = "![](img/my%20tile.png) <img src='b.jpg'> ![](../far.png) ![](attachment:c.png)"
    work.cell("domino_why")["source"] = pictures
    used = {
        "utils/__init__.py": b"",
        "utils/text.py": b"from .deep.more import x",
        "utils/deep/more.py": b"x = open('words.txt')",
        **dict.fromkeys(["words.txt", "data/a.csv", "img/my tile.png", "b.jpg"], b"."),
    }
    unused = ["utils/other.py", "img/holiday.png", "tax.pdf", "tabletop/__init__.py", ".venv/b.jpg"]
    folder = write_files(save(work, tmp_path), used | dict.fromkeys(unused, b"."))
    (tmp_path / "far.png").touch()
    assert packed(folder) == {*work.notebooks, *used}
    assert re.findall(r"shows the picture (\S+),", capsys.readouterr().out) == ["../far.png"]


def test_pack_dates_each_lesson_since_it_cannot_see_the_editor(work, tmp_path, capsys, shown):
    folder = save(work.solved(), tmp_path)
    then = datetime(2026, 3, 4, 9, 5).timestamp()
    os.utime(folder / "01-domino.ipynb", (then, then))
    tabletop.pack()
    assert "6 of 6 visible checks pass, as saved at 09:05 on 4 March" in capsys.readouterr().out
    assert "by-note by-passed" not in shown[-1]


def test_pack_is_green_only_when_all_is_saved_and_passes(work, tmp_path, monkeypatch, shown):
    monkeypatch.setenv("BONEYARD_ALL_SAVED", "yes")
    save(work.solved(), tmp_path)
    tabletop.pack()
    assert "by-note by-passed" in shown[-1]
    save(work.replace("domino", "sorted(", "sum("), tmp_path)
    tabletop.pack()
    assert "by-note by-passed" not in shown[-1]


def test_a_summary_before_the_answer_has_run_says_what_to_run(work):
    with pytest.raises(AssertionError, match="Run All Above"):
        tabletop.summary("hand")
