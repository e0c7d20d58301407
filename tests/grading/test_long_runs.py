import shutil
import sqlite3
import subprocess
import time
from contextlib import closing

import psutil
import pytest
from filelock import FileLock

from autograder.authoring.synthetic import Work
from autograder.course.files import by_name, hashes_of
from autograder.ledger.database import Ledger, exclusive, scratch_folder
from benchmarks import grading as synthetic
from tests.support.commands import (
    SCRIPTS,
    auto_scores,
    boneyard,
    configure,
    exported,
    feedback_page,
    hand_in,
    mark_by_hand,
    open_gradebook,
)


def test_a_second_run_regrades_only_what_changed_and_no_original_is_touched(course, work):
    for student in ("ada", "bo"):
        hand_in(course, student, work)
    originals = by_name(course.root / "submitted")
    before = hashes_of(originals)
    assert "Graded 2 of 2" in boneyard(course, "grade", "dominoes")
    assert "Graded 0 of 2" in boneyard(course, "grade", "dominoes")
    assert hashes_of(originals) == before
    hand_in(course, "bo", work.replace("domino", "sorted(", "sum("))
    assert exported(course)["bo"]["status"] == "needs attention"
    assert "Graded 1 of 2" in boneyard(course, "grade", "dominoes")
    assert auto_scores(course, "bo")["domino-equality"] == 0
    assert "ada: 50 / 58" in boneyard(course, "grade", "dominoes", "--student", "ada")
    assert "no student" in boneyard(course, "grade", "dominoes", "--student", "cy", fails=True)


def test_manual_marks_survive_unless_their_answer_changed(course, work):
    hand_in(course, "ada", work)
    boneyard(course, "grade", "dominoes")
    for notebook in ("01-domino", "02-hand", "03-board", "04-game"):
        mark_by_hand(course, "ada", notebook, f"{notebook[3:]}_why", 2, f"On {notebook}.")
    mark_by_hand(course, "ada", "03-board", "board-turn", 0.5)
    boneyard(course, "grade", "dominoes", "--force")
    assert exported(course)["ada"]["total"] == "56.5"
    hand_in(course, "ada", work.append("hand_why", "More.").append("board", "pass"))
    assert "56.5 / 58" in boneyard(course, "grade", "dominoes")
    boneyard(course, "grade", "dominoes")
    row = exported(course)["ada"]
    assert "hand_why had 2 by hand. The comment was: On 02-hand." in row["notes"]
    assert [row[each] for each in ("domino", "hand", "board", "total")] == ["12", "", "", ""]
    with open_gradebook(course) as book:
        notebooks = book.find_submission("dominoes", "ada").notebooks
        assert {each.name for each in notebooks if each.flagged} == {"02-hand", "03-board"}
    mark_by_hand(course, "ada", "02-hand", "hand_why", 1)
    mark_by_hand(course, "ada", "03-board", "board-turn", 2)
    assert exported(course)["ada"]["total"] == "57"


def test_ungradable_work_has_no_mark_until_an_instructor_accepts_it(course):
    hand_in(course, "ada", {"01-domino.ipynb": b"%PDF"})
    assert "Needs attention" in boneyard(course, "grade", "dominoes")
    assert set(auto_scores(course, "ada").values()) == {None}
    assert "No mark yet" in feedback_page(course, "ada") and exported(course)["ada"]["total"] == ""
    boneyard(course, "grade", "dominoes", "--accept", "ada")
    boneyard(course, "grade", "dominoes")
    assert exported(course)["ada"]["total"] == "0"


def test_a_gradebook_restored_from_a_backup_is_filled_in_again(course, pristine):
    hand_in(course, "ada", Work(course, "pig").solved(), "pig")
    boneyard(course, "grade", "pig")
    shutil.copyfile(pristine.root / "gradebook.db", course.root / "gradebook.db")
    boneyard(course, "grade", "pig")
    assert auto_scores(course, "ada", "pig")["pig-hold"] == 2


def test_a_second_command_is_turned_away(course):
    with FileLock(course.root / ".boneyard.lock"):
        assert "Another boneyard command" in boneyard(course, "grade", "pig", fails=True)


def test_scratch_folders_of_a_killed_run_are_removed_but_not_one_in_use(course):
    left = [course.root / name for name in (".scratch-a", ".scratch-b")]
    for folder in left:
        (folder / "inside").mkdir(parents=True)
    with exclusive(course), scratch_folder(Ledger(course)) as mine, exclusive(course):
        assert mine.is_dir() and not any(folder.exists() for folder in left)
    assert not mine.exists()


@pytest.mark.wide
def test_a_killed_run_leaves_a_whole_gradebook_and_the_next_finishes(course):
    expected = {f"s{number:04}": synthetic.hand_in(course, number) for number in range(24)}
    command = [SCRIPTS / "boneyard", "grade", "dominoes", "--jobs=2"]
    run = psutil.Popen(command, cwd=course.root, stdout=subprocess.DEVNULL)
    while not any(work.examined for work in Ledger(course).record.works["dominoes"].values()):
        assert run.poll() is None
        time.sleep(0.2)
    family = run.children(recursive=True)
    run.kill()
    run.wait()
    _, alive = psutil.wait_procs(family, timeout=5)
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []
    with closing(sqlite3.connect(course.root / "gradebook.db")) as book:
        assert book.execute("PRAGMA integrity_check").fetchone() == ("ok",)
    assert "Graded 24 of" not in boneyard(course, "grade", "dominoes", "--jobs=2")
    assert synthetic.wrong_marks(course, expected) == []


def test_a_broken_file_between_two_hand_ins_costs_no_manual_mark(course):
    work = Work(course, "pig").solved()
    hand_in(course, "ada", work, "pig")
    boneyard(course, "grade", "pig")
    mark_by_hand(course, "ada", "06-pig-object", "pig_why", 2, assignment="pig")
    for files in (dict.fromkeys(work.notebooks, b""), work.files()):
        hand_in(course, "ada", files, "pig")
        boneyard(course, "grade", "pig")
    assert exported(course, "pig")["ada"]["pig"] == "12"


def test_a_strategy_whose_set_up_was_stopped_needs_attention(course):
    configure(course, "c.RunLimits.load_seconds = 0.2")
    work = Work(course, "strategy")
    work.cell("pig_strategy")["source"] = (
        "limit = 0\nfor step in range(10**9):\n    limit = 25\n"
        "def pig_strategy(mine, theirs, turn_total):\n    return turn_total < limit"
    )
    hand_in(course, "ada", work, "strategy")
    assert "Raise RunLimits.load_seconds" in boneyard(course, "grade", "strategy")
