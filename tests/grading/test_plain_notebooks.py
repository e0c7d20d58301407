"""Ordinary notebooks, away from the happy path."""

import json

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from autograder.course.assignment import Lesson
from autograder.course.folder import Course, bundled
from autograder.grader.notebooks import must_run
from autograder.grader.test_cells import mark_test
from autograder.sandbox.inside.messages import CellRun, Output
from tabletop.notebooks import cells_of
from tests.grading.conftest import grading
from tests.support.commands import boneyard
from tests.support.damage import notebook_of
from tests.support.numpy_course import filled_in, prose
from tests.support.ordinary import ANSWER, graded, ordinary_course, write_notebook

RIGHT = "def double(n):\n    return 2 * n"


@pytest.fixture(scope="module")
def ps1(tmp_path_factory):
    """Two notebooks that use the same ids, and one of prose alone."""
    root = ordinary_course(tmp_path_factory.mktemp("plain"), "c.Execute.timeout = 1")
    test = "### BEGIN HIDDEN TESTS\nassert double(3) == 6, 'try 3'\n### END HIDDEN TESTS"
    cells = graded(ANSWER, "q1", solution=True), graded(test, "t1", 2)
    write_notebook(root / "source/ps1/problem.ipynb", *cells)
    other = graded(ANSWER.replace("double", "twice"), "q1", solution=True)
    cells = new_markdown_cell("Again"), other, graded("(twice(1) == 2).__bool__()", "t1", 1)
    write_notebook(root / "source/ps1/second.ipynb", *cells)
    write_notebook(root / "source/ps1/essay.ipynb", prose("Because.", "q1", 1))
    boneyard(root, "adopt")
    told = boneyard(root, "release", "ps1")
    with grading(Course.open(root), "ps1", tmp_path_factory.mktemp("hand-ins")) as grade:

        def graded_with(q1, **more):
            texts = {"problem": q1, "second": RIGHT.replace("double", "twice"), "essay": "So."}
            files = {
                f"{name}.ipynb": filled_in(root / f"release/ps1/{name}.ipynb", {"q1": text})
                for name, text in texts.items()
                if text
            }
            return grade(files | more)

        graded_with.release = told
        yield graded_with


def test_release_warns_of_a_test_that_cannot_fail(ps1):
    assert "second, cell t1: It ends in True" in ps1.release


def test_notebooks_that_share_ids_are_told_apart_and_prose_alone_is_not_left_out(ps1):
    result = ps1(RIGHT).result
    assert result.scores == {"problem": {"t1": 2}, "second": {"t1": 1}, "essay": {"q1": None}}
    assert (result.attention, result.notes) == ([], [])


@pytest.mark.parametrize(
    "code",
    [
        f"!pip install lacking\n%load_ext autoreload\n%autosave 9\n{RIGHT}",
        f"{RIGHT}\nwhile True: print(1)",
        f"{RIGHT}\nexit()",
        f"{RIGHT}\ninput()",
        RIGHT.replace("return", "__import__('warnings').warn('old'); return"),
        f"%%time\n{RIGHT}",
        f"import shutil\nopen('a', 'w').close()\nshutil.copy('a', 'b')\n{RIGHT}",
    ],
    ids=["pip", "loop", "exit", "input", "warning", "magic", "copy"],
)
def test_accidents_cost_nothing(ps1, code):
    result = ps1(code).result
    assert (result.scores["problem"], result.attention) == ({"t1": 2}, [])


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        (f"import lacking\n{RIGHT}", "lacking"),
        (f"open('mine.csv')\n{RIGHT}", "mine.csv"),
        (f"input()\n{RIGHT}", "asks for input"),
        (f"{RIGHT}\nimport os; os._exit(0)", "ended the Python"),
        (f"bytearray(10**10)\n{RIGHT}", "memory_mb"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_what_cannot_run_here_is_never_a_silent_zero(ps1, code, reason):
    (told,) = ps1(code).result.attention
    assert reason in told


@pytest.mark.parametrize(
    ("body", "message", "line"),
    [
        ("return n", "try 3", ""),
        ("return n / 0", "division by zero", "return n / 0"),
        ("__import__('time').sleep(60)", "more than 1 s", "__import__('time').sleep(60)"),
    ],
)
def test_a_failure_shows_the_students_line_and_never_the_tests(ps1, body, message, line):
    result, notebooks, *_ = ps1(f"def double(n):\n    {body}")
    seen = result.verdicts["problem"]["t1"].failure.observed
    assert message in seen.message and seen.line == line
    assert (result.scores["problem"], result.attention) == ({"t1": 0}, [])
    assert "assert double" not in str(json.loads(notebooks["problem"])["cells"][-1]["outputs"])


def test_the_bundled_lessons_are_graded_without_running_them_whole():
    lessons = [
        Lesson(path.stem, cells_of(path), {}) for path in bundled("source").glob("*/*.ipynb")
    ]
    assert lessons and not any(map(must_run, lessons))


def test_another_language_is_refused_by_name(tmp_path):
    path = ordinary_course(tmp_path) / "source/ps1/problem.ipynb"
    path.write_bytes(path.read_bytes().replace(b'"python"', b'"R"'))
    boneyard(tmp_path, "adopt")
    assert "problem is not a Python notebook" in boneyard(tmp_path, "release", "ps1", fails=True)


def test_an_answer_in_a_blank_notebook_is_found_by_what_it_defines(ps1):
    assert ps1("", **{"mine.ipynb": notebook_of(RIGHT)}).result.scores["problem"] == {"t1": 2}


def test_a_cell_that_the_student_tagged_to_be_skipped_is_not_run(ps1):
    cells = graded(RIGHT, "q1", solution=True), new_code_cell("double = None")
    cells[1].metadata.tags = ["skip-execution"]
    result = ps1("", **{"problem.ipynb": json.dumps({"cells": cells}).encode()}).result
    assert result.scores["problem"] == {"t1": 2}


def test_a_test_that_ends_in_false_gives_no_mark(ps1):
    wrong = json.dumps(
        {"cells": [new_markdown_cell("Again"), graded("twice = abs", "q1", solution=True)]}
    )
    result = ps1(RIGHT, **{"second.ipynb": wrong.encode()}).result
    assert result.scores["second"] == {"t1": None} and "ends in False" in result.attention[0]


@pytest.mark.parametrize(
    ("shown", "score"),
    [
        ("np.int64(0)", 0),
        ("np.float32(1.5)", 1.5),
        ("Fraction(1, 2)", 0.5),
        ("Decimal('3')", 3),
        ("array(2)", 2),
        ("Point(0)", 4),
    ],
)
def test_a_tally_counts_whatever_its_type_of_number(shown, score):
    run = CellRun([Output("execute_result", "", {"text/plain": shown})])
    cell = graded("tally", "t", 4)
    assert mark_test(Lesson("a", [cell], {}), cell, run)[0] == score
