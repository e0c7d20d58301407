import csv
import shutil

import pytest

from autograder.course.folder import Course
from tests.support.commands import boneyard, configure, hand_in
from tests.support.tiny import both, mark


@pytest.fixture(scope="module")
def graded_term(marked_tiny, tmp_path_factory):
    """In `tiny` and `again`: Ada has 7 and 4, `=bo` 4 and no hand-in, Cy no hand-in and a wait."""
    course = Course.open(shutil.copytree(marked_tiny.root, tmp_path_factory.mktemp("term") / "c"))
    for name in ("again", "unused"):
        shutil.copytree(course.source("tiny"), course.source(name))
    boneyard(course, "release", "again")
    hand_in(course, "=bo", both(course, why=None), "tiny")
    hand_in(course, "ada", both(course, why=None), "again")
    hand_in(course, "cy", both(course), "again")
    for name in ("tiny", "again"):
        boneyard(course, "grade", name)
    mark(course, "cy", "double_why", 2, assignment="again")
    return course


@pytest.fixture
def term(graded_term, tmp_path):
    return Course.open(shutil.copytree(graded_term.root, tmp_path / "course"))


def totals(course, *options):
    printed = boneyard(course, "totals", *options)
    with course.exported("totals.csv").open(encoding="utf-8-sig", newline="") as file:
        return printed, {row.pop("student"): row for row in csv.DictReader(file)}


def test_an_unfinished_mark_leaves_the_total_blank_and_says_why(term):
    printed, rows = totals(term)
    assert list(rows["ada"].values()) == ["", "4", "7", "11", "16", ""]
    assert (rows["'=bo"]["total"], rows["'=bo"]["notes"]) == ("", "again: missing.")
    assert rows["cy"]["total"] == "" and "waiting for manual marks" in rows["cy"]["notes"]
    assert "unused" in printed and "--missing-as-zero" in printed and "1 of 3" in printed


def test_weights_and_missing_work_as_zero(term):
    configure(term, "c.Totals.weights = {'tiny': 80, 'again': 20}")
    _, rows = totals(term, "--missing-as-zero")
    assert [row["total"] for row in rows.values()] == ["40", "80", ""]
    assert rows["ada"]["out_of"] == "100" and "counted as 0" in rows["'=bo"]["notes"]
    hand_in(term, "ada", both(term, right=False), "again")
    assert "boneyard grade again" in totals(term, "--missing-as-zero")[1]["ada"]["notes"]
    configure(term, "c.Totals.weights = {'tiny': 16}")
    assert totals(term)[1]["ada"]["total"] == "14"


@pytest.mark.parametrize(
    "weights", ["{'tinny': 1}", "{'tiny': -1}", "{'tiny': 0}", "{'tiny': 'x'}", "3"]
)
def test_bad_weights_are_refused(term, weights):
    configure(term, f"c.Totals.weights = {weights}")
    assert "nbgrader_config.py" in boneyard(term, "totals", fails=True)
    assert not term.exported("totals.csv").exists()


def test_a_place_that_cannot_be_written_is_named(term):
    assert "choose another with -o" in boneyard(term, "totals", "-o", "source", fails=True)
    assert not list(term.root.glob("*.partial"))
