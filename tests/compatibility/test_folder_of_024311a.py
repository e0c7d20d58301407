"""A course folder that release 024311a graded, opened and graded again by today's code."""

import shutil
import zipfile
from types import SimpleNamespace
from urllib.parse import unquote

import pytest

from tests.compatibility.format_1 import (
    auto_scores,
    exported_marks,
    gradebook,
    stored_marks,
    unpack,
)
from tests.support.commands import STOCK, boneyard, nbgrader

ASSIGNMENTS = ["dominoes", "pig"]
# One after another, on one folder.
STEPS = {
    "opened": [],
    "graded": [("grade", "dominoes"), ("grade", "pig")],
    "released": [("release", "dominoes"), ("grade", "dominoes")],
    "forced": [("grade", "dominoes", "--force")],
    "taken in again": [
        ("grade", "dominoes", "../downloads/blackboard-1.zip"),
        ("grade", "pig", "../downloads/canvas.zip"),
    ],
}
# More processes would cost more CPU time than they save on so small a class.
ONE_JOB = "--jobs", "1"
GRADED = list(STEPS)[1:]
COMMENTS = {
    ("ada", "dominoes"): ["Synthetic comment on tiles", "Synthetic comment on hands"],
    ("ada", "pig"): ["Synthetic comment on loops"],
    ("a+b", "dominoes"): ["Synthetic comment on a sum"],
    ("hal", "dominoes"): ["Synthetic comment on a first try"],
}


def by_hand(course):
    """Every manual mark and comment in the gradebook."""
    with gradebook(course) as book:
        notebooks = [n for a in book.assignments for s in a.submissions for n in s.notebooks]
        marks = [(n, each.name, each.manual_score) for n in notebooks for each in n.grades]
        comments = [(n, each.name, each.manual_comment) for n in notebooks for each in n.comments]
        return {
            (unquote(notebook.student.id), cell, value)
            for notebook, cell, value in marks + comments
            if value is not None
        }


def hand_ins(course):
    """The bytes of every notebook handed in, by whether it counts, its student and its name."""
    return sorted(
        (folder, unquote(path.relative_to(course / folder).parts[0]), path.name, path.read_bytes())
        for folder in ("submitted", "attempts")
        for path in (course / folder).rglob("*.ipynb")
    )


def feedback(course):
    pages = {}
    for page in course.glob("feedback/*/*/*.html"):
        key = unquote(page.parts[-3]), page.parts[-2]
        pages[key] = pages.get(key, "") + page.read_text(encoding="utf-8")
    return pages


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return unpack(tmp_path_factory.mktemp("original"))


@pytest.fixture(scope="module")
def after(tmp_path_factory):
    """What the folder held after each step."""
    top = unpack(tmp_path_factory.mktemp("regraded"))
    course, seen = top / "course", {}
    # So that the pages and zips which are read are today's.
    shutil.rmtree(course / "feedback")
    shutil.rmtree(course / "exports")
    for step, commands in STEPS.items():
        for command in commands:
            boneyard(course, *command, *(ONE_JOB if command[0] == "grade" else ()))
        seen[step] = SimpleNamespace(
            marks={assignment: exported_marks(top, assignment) for assignment in ASSIGNMENTS},
            by_hand=by_hand(course),
            hand_ins=hand_ins(course),
            feedback=feedback(course),
            stored={path.read_bytes() for path in course.glob("store/*/*")},
            course=course,
        )
    return seen


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_before_grading_again_a_mark_is_the_same_or_held_back(original, after, assignment):
    stored, today = stored_marks(original, assignment), after["opened"].marks[assignment]
    assert today.keys() == stored.keys()
    for student, row in stored.items():
        now = today[student]
        changed = {column for column in row if now[column] != row[column]}
        if changed:
            assert now["status"] not in ("graded", "missing") and row["status"] != "missing"
            assert now["total"] == "" and changed.isdisjoint({"name", "out_of"})
            assert {now[column] for column in changed - {"status"}} <= {""}


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
@pytest.mark.parametrize("step", GRADED)
def test_the_export_is_the_same(original, after, step, assignment):
    assert after[step].marks[assignment] == stored_marks(original, assignment)


@pytest.mark.parametrize("step", STEPS)
def test_manual_marks_and_comments_are_kept(original, after, step):
    stored = by_hand(original / "course")
    assert {("ada", "hand_why", 1.5), ("ada", "hand-points", 0.5)} < stored
    assert after[step].by_hand == stored


@pytest.mark.parametrize("step", STEPS)
def test_every_attempt_is_kept_byte_for_byte(original, after, step):
    stored = hand_ins(original / "course")
    assert [who for folder, who, *_ in stored if folder == "attempts"] == ["ben", "hal"]
    assert after[step].hand_ins == [each for each in stored if each[0] == "submitted"]
    assert {content for *_, content in stored} <= after[step].stored


@pytest.mark.parametrize("step", GRADED)
def test_comments_are_on_the_feedback_pages(after, step):
    pages = after[step].feedback
    assert [c for key, comments in COMMENTS.items() for c in comments if c not in pages[key]] == []


@pytest.mark.parametrize("student", ["gus", "ben"])
def test_each_check_keeps_its_mark(original, after, student):
    """Gus's one mistake, in `__init__`, loses every check."""
    old, new = original / "course", after["forced"].course
    lesson = student, "dominoes", "01-domino"
    assert auto_scores(new, *lesson) == auto_scores(old, *lesson)


def test_feedback_is_still_named_as_the_lms_named_the_work(after):
    with zipfile.ZipFile(after["forced"].course / "exports/pig-feedback.zip") as packed:
        assert any(name.startswith("syntheticada_501_9001_") for name in packed.namelist())


@pytest.mark.long
def test_stock_nbgrader_grades_a_migrated_folder_and_hides_the_tests(tmp_path):
    course = unpack(tmp_path) / "course"
    assert "format 2" in boneyard(course, "status")
    lesson = "cy", "dominoes", "01-domino"
    stored = auto_scores(course, *lesson)
    with gradebook(course) as book:
        notebook = book.find_submission_notebook("01-domino", "dominoes", "cy")
        for grade in notebook.grades:
            grade.auto_score = None
        book.db.commit()
    shutil.rmtree(course / "feedback")
    one = "dominoes", "--student=cy", "--notebook=01-domino", "--force"
    nbgrader(course, "autograde", *one, *STOCK)
    assert auto_scores(course, *lesson) == stored
    nbgrader(course, "generate_feedback", *one, *STOCK)
    page = feedback(course)["cy", "dominoes"]
    assert "domino-equality" in page and "HIDDEN TESTS" not in page
