"""The stock commands behind Formgrader's buttons, with Boneyard's takeover and without it."""

import shutil

import pytest

from autograder.course.folder import Course
from tests.support.commands import (
    STOCK,
    add_test,
    boneyard,
    configure,
    exported,
    feedback_page,
    hand_in,
    nbgrader,
)
from tests.support.tiny import answered, both, mark


def total(course):
    return exported(course, "tiny")["ada"]["total"]


def test_autograde_grades_as_boneyard_does_even_a_hand_in_that_has_no_loose_notebook(tiny):
    """It fails without `stock._allow_packed_hand_ins`."""
    shutil.rmtree(tiny.submitted("ada", "tiny"))
    files = both(tiny) | answered(tiny, "double", why="I have no idea.")
    hand_in(tiny, "ada", {f"work/{name}": content for name, content in files.items()}, "tiny")
    nbgrader(tiny.root, "autograde", "tiny", "--student=ada", "--force")
    row = exported(tiny, "tiny")["ada"]
    assert (row["status"], row["double"], row["square"]) == ("waiting for manual marks", "", "3")


@pytest.mark.wide
def test_generate_adds_a_cell_and_a_failure_leaves_the_release(tiny):
    add_test(tiny, "double", "double-zero", "assert double(0) == 0")
    nbgrader(tiny.root, "generate_assignment", "tiny", "--force")
    boneyard(tiny, "grade", "tiny")
    assert total(tiny) == "8"
    add_test(tiny, "double", "double-wrong", "assert double(1) == 3")
    assert "double-wrong" in nbgrader(tiny.root, "generate_assignment", "t*", "--force", fails=True)
    assert total(tiny) == "8"


@pytest.mark.long
def test_without_the_takeover_no_mark_is_wrong_and_grade_mends_all(tiny):
    hand_in(tiny, "ada", answered(tiny, "double", why="I have no idea."), "tiny")
    nbgrader(tiny.root, "autograde", "tiny", "--force", *STOCK)
    mark(tiny, "ada", "double_why", 0)
    assert total(tiny) == ""
    hand_in(tiny, "ada", both(tiny), "tiny")
    assert total(tiny) == ""
    boneyard(tiny, "grade", "tiny")
    row = exported(tiny, "tiny")["ada"]
    assert (row["status"], row["double"], row["square"]) == ("waiting for manual marks", "", "3")


@pytest.mark.wide
def test_stocks_own_marks_are_final_while_they_follow_from_the_hand_in(released_tiny, tmp_path):
    course = Course.open(shutil.copytree(released_tiny.root, tmp_path / "course"))
    hand_in(course, "ada", both(course), "tiny")
    unread = {"final.ipynb": both(course)["square.ipynb"]}
    hand_in(course, "bo", both(course, right=False) | unread, "tiny")
    assert "boneyard grade" not in nbgrader(course.root, "autograde", "tiny")
    for student in ("ada", "bo"):
        for cell in ("double_why", "square_why"):
            mark(course, student, cell, 2)
    assert total(course) == "8" and exported(course, "tiny")["bo"]["total"] == ""
    hand_in(course, "ada", answered(course, "double", why="I have no idea."), "tiny")
    assert total(course) == ""
    nbgrader(course.root, "autograde", "tiny", "--force")
    assert total(course) == "" and exported(course, "tiny")["ada"]["square"] == "4"
    hand_in(course, "ada", both(course), "tiny")
    boneyard(course, "grade", "tiny")
    assert total(course) == "8"


def test_stock_nbgrader_does_nothing_while_the_settings_cannot_be_read(tiny):
    page = feedback_page(tiny, "ada", "tiny")
    configure(tiny, "c.Execute.timeout = sixty")
    assert "boneyard status" in nbgrader(tiny.root, "generate_feedback", "tiny", "-f", fails=True)
    assert feedback_page(tiny, "ada", "tiny") == page
