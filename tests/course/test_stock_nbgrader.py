import csv
import shutil

import pytest

from autograder.authoring.synthetic import Work
from autograder.course.folder import Course
from tests.support.commands import (
    STOCK,
    add_test,
    auto_scores,
    boneyard,
    configure,
    hand_in,
    keep_only,
    nbgrader,
)
from tests.support.downloads import write_files

pytestmark = pytest.mark.long
HIDDEN = "### BEGIN HIDDEN TESTS\n{}\n### END HIDDEN TESTS".format


def test_marks_equal_stock_nbgraders_cell_for_cell_and_its_feedback_leaks_nothing(course, tmp_path):
    for name in ("03-board", "04-game"):
        (course.source("dominoes") / f"{name}.ipynb").unlink()
    secret = "secret_tile = domino((2, 2))\nassert secret_tile != domino((1, 3))"
    add_test(course, "01-domino", "domino-plain", HIDDEN(secret), 2)
    partial = "h = hand([domino((1, 3))])\n(len(h) == 1) * 1.5 + (h.points() == 4) * 2.5"
    add_test(course, "02-hand", "hand-partial", HIDDEN(partial), 4)
    boneyard(course, "release", "dominoes")
    faulty = Work(course, "dominoes").solved().replace("domino", "sorted(", "sum(")
    hand_in(course, "faulty", faulty.replace("hand", " + tile.right", ""))
    hand_in(course, "model", Work(course, "dominoes").solved())
    hand_in(course, "blank", Work(course, "dominoes"))
    stock = Course.open(shutil.copytree(course.root, tmp_path / "stock"))
    nbgrader(stock.root, "autograde", "dominoes")
    boneyard(course, "grade", "dominoes")
    for student in ("faulty", "model", "blank"):
        assert auto_scores(course, student) == auto_scores(stock, student)
    scores = auto_scores(course, "faulty")
    assert [scores[n] for n in ("domino-plain", "hand-partial", "hand-play")] == [0, 1.5, 3]
    for each in (stock, course):
        nbgrader(each.root, "generate_feedback", "dominoes", "--student=faulty", "--force", *STOCK)
        pages = [
            page.read_text("utf-8") for page in each.feedback("faulty", "dominoes").glob("*.html")
        ]
        assert len(pages) == 2 and "compares the total of the pips" in "".join(pages)
        assert [
            word for word in ("secret_tile", "verify", "HIDDEN") if word in "".join(pages)
        ] == []


@pytest.mark.wide
def test_the_stock_commands_from_generating_through_the_exchange_to_export(course, tmp_path):
    keep_only(course, "06-pig-object")
    (exchange := tmp_path / "exchange").mkdir()
    (home := tmp_path / "student").mkdir()
    shared = [f"c.Exchange.root = {str(exchange)!r}", f"c.Exchange.cache = {str(home / 'c')!r}"]
    configure(course, *shared)
    settings = "\n".join(["c = get_config()", "c.CourseDirectory.course_id = 'boneyard'", *shared])
    write_files(home, {"nbgrader_config.py": settings.encode()})
    nbgrader(course.root, "generate_assignment", "pig", "--force", *STOCK)
    nbgrader(course.root, "release_assignment", "pig")
    nbgrader(home, "fetch_assignment", "pig")
    assert "VALIDATION FAILED" in nbgrader(home / "pig", "validate", "06-pig-object.ipynb")
    write_files(home / "pig", Work(course, "pig").solved().files())
    assert "Success!" in nbgrader(home / "pig", "validate", "06-pig-object.ipynb")
    nbgrader(home, "submit", "pig")
    nbgrader(course.root, "collect", "pig")
    hand_in(course, "by-email", Work(course, "pig"), "pig")
    boneyard(course, "grade", "pig")
    nbgrader(course.root, "release_feedback", "pig")
    nbgrader(home, "fetch_feedback", "pig")
    (page,) = home.glob("pig/feedback/*/*.html")
    assert "10 out of 12 so far" in page.read_text(encoding="utf-8")
    nbgrader(course.root, "export")
    with (course.root / "grades.csv").open(encoding="utf-8") as marks:
        rows = [row for row in csv.DictReader(marks) if row["assignment"] == "pig"]
    assert sorted(float(row["score"]) for row in rows) == [0, 10]
