"""The ledger is as it was before a command or after it, and every copy can be made again."""

import shutil
import sqlite3
from contextlib import closing
from copy import deepcopy
from itertools import count
from pathlib import Path

import pytest

from autograder.course.files import by_name, hashes_of
from autograder.course.folder import Course
from autograder.grader.student import Grader
from tests.support.commands import boneyard, configure, exported, hand_in, open_gradebook
from tests.support.downloads import download
from tests.support.killing import killed_at
from tests.support.tiny import answered, both

COPIES = ["release", "handouts", "submitted", "autograded", "feedback"]


def ada(course):
    row = exported(course, "tiny")["ada"]
    return row["status"], row["total"]


@pytest.fixture
def examined_once(monkeypatch):
    """Running the same files again would take most of the time, and writes nothing."""
    results, grade = {}, Grader.grade

    def remembered(grader, hand_in):
        key = repr([[path.name for path in files.values()] for files in hand_in.attempts])
        results[key] = results.get(key) or grade(grader, hand_in)
        return deepcopy(results[key])

    monkeypatch.setattr(Grader, "grade", remembered)


@pytest.mark.long
def test_a_kill_at_any_write_of_grade_leaves_a_true_mark_or_none(tiny, tmp_path, examined_once):
    worse = both(tiny) | answered(tiny, "square", right=False)
    command = "grade", "tiny", download(tmp_path / "x.zip", "blackboard", ("", "ada", 5, worse))
    assert ada(tiny) == ("graded", "7")
    seen = set()
    for write in count(1):
        course = Course(shutil.copytree(tiny.root, tmp_path / str(write)))
        if not killed_at(write, course, *command):
            break
        seen.add(ada(course))
        boneyard(course, *command)
        assert ada(course) == ("graded", "5")
    assert seen == {("graded", "7"), ("needs attention", ""), ("graded", "5")}


def test_one_command_rebuilds_every_copy(tiny):
    def copies():
        found = {name: hashes_of(by_name(tiny.root / name)) for name in COPIES}
        found["feedback"].pop("ada/tiny/submission_secret.txt")
        return found

    marks, before = exported(tiny, "tiny"), copies()
    for name in [*COPIES, "exports"]:
        shutil.rmtree(tiny.root / name)
    with closing(sqlite3.connect(tiny.gradebook)) as book, book:
        for table in ("grade", "comment", "submitted_notebook", "submitted_assignment", "student"):
            book.execute(f"DELETE FROM {table}")
    boneyard(tiny, "status")
    assert (copies(), exported(tiny, "tiny")) == (before, marks)
    with open_gradebook(tiny) as book:
        assert book.find_submission("tiny", "ada").score == 7


def test_a_full_disk_changes_no_mark_and_a_failed_export_is_not_remembered(
    tiny, tmp_path, monkeypatch
):
    def full(path, content):
        raise OSError(28, "No space left on device")

    assert ada(tiny) == ("graded", "7")
    boneyard(tiny, "adjust", "tiny", "ada", "--by", "1", "--why", "On appeal")
    path = download(tmp_path / "x.zip", "blackboard", ("", "ada", 5, both(tiny, right=False)))
    with monkeypatch.context() as patched:
        patched.setattr(Path, "write_bytes", full)
        for command in (["export", "tiny"], ["grade", "tiny", path]):
            assert "No space left" in boneyard(tiny, *command, fails=True)
    assert "7 / 8   8 / 8" in boneyard(tiny, "export", "tiny")


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: b"",
        lambda whole: whole[:9000],
        lambda whole: b"x" * 5000,
        lambda whole: whole[:8192] + b"\7" * (len(whole) - 8192),
    ],
    ids=["empty", "cut", "other", "overwritten"],
)
def test_a_damaged_gradebook_is_named_with_the_way_back(tiny, damage):
    for _ in range(7):
        boneyard(tiny, "adjust", "tiny", "ada", "--by", "0.1", "--why", "On appeal")
    tiny.gradebook.write_bytes(damage(tiny.gradebook.read_bytes()))
    told = boneyard(tiny, "export", "tiny", fails=True)
    *others, last = sorted(tiny.root.glob("backups/*.db"))
    assert "is damaged" in told and str(last) in told and len(others) == 4
    shutil.copyfile(last, tiny.gradebook)
    assert ada(tiny) == ("graded", "7.6")


@pytest.mark.parametrize("name", ["CS101? #1 [2026] 100%", "{été} 'a' \"b\" *"])
def test_the_folders_path_may_hold_any_character(tiny, tmp_path, name):
    course = Course(shutil.copytree(tiny.root, tmp_path / name))
    boneyard(course, "release", "tiny")
    hand_in(course, "ada", answered(course, "square", right=False), "tiny")
    boneyard(course, "grade", "tiny")
    assert ada(course) == ("graded", "5") and {*tmp_path.iterdir()} == {tiny.root, course.root}


def test_any_setting_that_python_allows_leaves_marks_final(tiny, tmp_path):
    configure(
        tiny,
        f"c.RunLimits.readable.append({str(tmp_path / 'data')!r})",
        "c.GenerateSolution.pre_convert_hook = lambda **_: None",
    )
    boneyard(tiny, "grade", "tiny")
    assert ada(tiny) == ada(tiny) == ("graded", "7")


def test_removal_deletes_only_what_we_wrote_about_that_student(tiny):
    shutil.copytree(tiny.source("tiny"), tiny.source("tiny-2"))
    boneyard(tiny, "release", "tiny-2")
    boneyard(tiny, "report", "tiny-2", "--hide-names")
    exported(tiny, "tiny")
    tiny.exported("back-from-ada.csv").write_text("Marker\nada\n", encoding="utf-8")
    boneyard(tiny, "student", "remove", "ada", "--yes")
    assert list(by_name(tiny.exported(""))) == ["back-from-ada.csv", "tiny-2-report-no-names.html"]
