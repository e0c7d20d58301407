"""`release` hands out no secret, and no test that cannot fail."""

import json

import pytest
from nbconvert import HTMLExporter
from nbformat import read
from nbformat.v4 import new_markdown_cell

from autograder.course.files import zipped
from autograder.course.folder import Course
from tests.support.commands import boneyard, feedback_page, hand_in
from tests.support.downloads import write_files
from tests.support.ordinary import ANSWER, graded, ordinary_course, write_notebook

HIDDEN = "### BEGIN HIDDEN TESTS\nassert double(404) == 808\n### END HIDDEN TESTS"


@pytest.fixture
def course(tmp_path):
    boneyard(ordinary_course(tmp_path, test=HIDDEN), "adopt")
    return Course.open(tmp_path)


def refusal(course, *cells):
    if cells:
        write_notebook(
            course.source("ps1") / "more.ipynb", graded(ANSWER, "double", solution=True), *cells
        )
    told = boneyard(course, "release", "ps1", fails=True)
    assert not course.handout("ps1").exists()
    return told


@pytest.mark.parametrize("name", ["problem.py", "problem.ipynb.bak", "problem.html", "old/all.zip"])
def test_a_file_that_holds_an_answer_or_a_hidden_test_is_named(course, name):
    source = course.source("ps1") / "problem.ipynb"
    forms = {
        "py": lambda: f"# %%\n{ANSWER}".encode(),
        "bak": source.read_bytes,
        "html": lambda: (
            HTMLExporter(template_name="basic").from_notebook_node(read(source, 4))[0].encode()
        ),
        "zip": lambda: zipped({"tests.txt": HIDDEN.encode("utf-16")}),
    }
    write_files(source.parent, {name: forms[name.rpartition(".")[2]]()})
    assert f"{name} holds what is hidden" in refusal(course)


def test_a_helper_that_shares_a_short_line_is_handed_out(course):
    write_files(course.source("ps1"), {"helper.py": b"def twice(n):\n    return 2 * n"})
    boneyard(course, "release", "ps1")
    assert (course.release("ps1") / "helper.py").exists()


@pytest.mark.parametrize(
    ("source", "points", "why"),
    [
        (HIDDEN.replace("TESTS", "TEST"), 1, "BEGIN HIDDEN TEST”"),
        (HIDDEN.lower(), 1, "begin hidden tests”"),
        ("double(2) == 4", 1, "Put `assert` before it"),
        ("bool(double(0))", 1, "ends in False"),
        ("assert callable(double)", 1, "an untouched notebook earns marks"),
        ("assert double(1) == 2", "", "its points are ''"),
        ("assert double(1) == 2", -1, "its points are -1"),
    ],
)
def test_a_faulty_test_is_refused_by_name(course, source, points, why):
    told = refusal(course, graded(source, "mine", points))
    assert why in told and "mine" in told


def test_a_rubric_that_students_would_get_is_refused(course):
    text = "=== BEGIN SOLUTION\nSo.\n=== END SOLUTION\nRubric\n- (1) Right"
    why = new_markdown_cell(text, metadata=graded("", "why", 1, solution=True).metadata)
    assert "cell why: students would see the rubric" in refusal(course, why)


def test_a_notebook_in_a_subfolder_is_not_left_out_in_silence(course):
    write_notebook(course.source("ps1") / "part2/extra.ipynb", graded("assert 1", "t", 1))
    assert "part2/extra.ipynb has marks" in refusal(course)


def test_free_marks_can_be_meant_and_a_failed_test_worth_nothing_has_no_tick(course):
    cells = [
        graded("import not_installed_here", "start"),
        graded(ANSWER, "double", solution=True),
        graded("assert True  # Free marks, for taking part", "free", 1),
        graded("assert double(1) == 2", "practice", 0),
    ]
    write_notebook(course.source("ps1") / "problem.ipynb", *cells[1:], cells[0])
    assert "not_installed_here" in boneyard(course, "release", "ps1")
    cells[1].source = "double = abs"
    hand_in(course, "ada", {"problem.ipynb": json.dumps({"cells": cells[1:]}).encode()}, "ps1")
    boneyard(course, "grade", "ps1")
    page = feedback_page(course, "ada", "ps1")
    assert "1 out of 1" in page and "✗</span> <span>0 / 0" in page
