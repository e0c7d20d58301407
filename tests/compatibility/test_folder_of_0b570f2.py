"""A folder of release 0b570f2, moved to format 2. make_0b570f2.py says what it holds."""

import shutil

import pytest
from openpyxl import load_workbook

from autograder.course.files import by_name, hashes_of
from tests.compatibility.format_1 import exported_marks, read_marks, stored_marks, unpack
from tests.support.commands import boneyard, nbgrader
from tests.support.killing import killed_at, writes_of

ASSIGNMENTS = ["pig", "bank", "lab"]


@pytest.fixture
def top(tmp_path):
    return unpack(tmp_path / "été? 100% [2026]", "0b570f2")


def assert_the_same_marks(top):
    for name in ASSIGNMENTS:
        assert exported_marks(top, name) == stored_marks(top, name)


def test_every_mark_arrives_and_what_was_changed_is_kept(top):
    course, before = top / "course", hashes_of(by_name(top / "course"))
    again = top / "downloads/lab-cy-first.ipynb", "--student", "cy"
    plan = boneyard(course, "grade", "lab", *again, "--dry-run")
    assert "boneyard status" in nbgrader(course, "generate_feedback", "lab", "-f", fails=True)
    assert hashes_of(by_name(course)) == before, "neither a dry run nor stock nbgrader writes"
    assert "format 2" in boneyard(course, "totals", "-o", top / "totals.csv")
    assert read_marks(top / "totals.csv")["ada"]["total"] == "93.25"
    assert "cy" in plan and plan == boneyard(course, "grade", "lab", *again, "--dry-run")
    kept = hashes_of(by_name(course / "backups/format-1"))
    changed = [n for n in before if n.startswith(("attempts/", "nbgrader_config", "boneyard.toml"))]
    assert {name: kept[name] for name in changed} == {name: before[name] for name in changed}
    assert "Agreed with the department" in (course / "nbgrader_config.py").read_text("utf-8")
    assert "23.5 / 24" in boneyard(course, "export", "pig"), "what was last exported"
    assert_the_same_marks(top)
    told = boneyard(course, "history", "ada")
    assert (
        "Synthetic comment on loops" in told and "Explains the example" in told and "[ana]" in told
    )


def test_set_aside_marks_attempts_and_sheets_that_are_out_still_work(top):
    course = top / "course"
    boneyard(course, "grade", "lab", top / "downloads/lab-cy-first.ipynb", "--student", "cy")
    assert exported_marks(top, "lab")["cy"]["total"] == "8"
    assert "Attempt 3" in boneyard(course, "grade", "pig", "--student", "ben", "--attempt", "2")
    assert exported_marks(top, "pig") == stored_marks(top, "pig")
    workbook = load_workbook(sheet := course / "exports/lab-marking-tom.xlsx")
    for cell in workbook.worksheets[0]["E"][1:]:
        cell.value = "A"
    workbook.save(sheet)
    told = boneyard(course, "mark", "lab", sheet, fails=True)
    assert "Marks given: 2" in told and "has changed since it was dealt" in told
    assert exported_marks(top, "lab")["ben"]["status"] == "graded"


@pytest.mark.long
def test_a_migration_that_is_killed_is_finished_by_the_next_command(top, tmp_path):
    count = writes_of(shutil.copytree(top, tmp_path / "count") / "course", "history", "ada")
    for write in (2, 5, count // 2, count - 6, count - 4, count - 2):
        copy = shutil.copytree(top, tmp_path / str(write))
        assert killed_at(write, copy / "course", "history", "ada")
        assert_the_same_marks(copy)
