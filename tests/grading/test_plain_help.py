"""A failed plain test tells the call, the values and the student's line."""

import re

import pytest
from nbformat.v4 import new_code_cell

from autograder.course.folder import Course
from tabletop.display.telling import as_text
from tests.grading.conftest import grading
from tests.support.commands import REPOSITORY, boneyard, feedback_page, hand_in
from tests.support.numpy_course import filled_in, hidden
from tests.support.ordinary import graded, ordinary_course, write_notebook

MODELS = {
    "double": "def double(x):\n    return 2 * x",
    "evens": "def evens(items):\n    found = []\n    for item in items:\n"
    "        if item % 2 == 0:\n            found.append(item)\n    return found",
    "stack": "class Stack:\n    def __init__(self):\n        self.items = []\n"
    "    def push(self, item):\n        self.items.append(item)\n"
    "    def pop(self):\n        if not self.items:\n            raise ValueError('empty')\n"
    "        return self.items.pop()",
    "scaled": "def scaled(x):\n    return x / x.max()",
    "wet": "wet = frame[frame.mm > 2]",
    "wettest": "wettest = int(rain.argmax())",
}
SET_UP = """import unittest, math
import numpy as np
import pandas as pd
rain = np.array([1, 7, 2, 5])
frame = pd.DataFrame({"mm": rain})
def check(want, got):
    assert want == got, "not equal"
def assert_equal(a, b):
    assert a == b
"""
CASE = """class Doubling(unittest.TestCase):
    def setUp(self):
        self.n = 6
    def test_it(self):
        self.assertEqual(12, double(self.n))
result = unittest.TestResult()
Doubling("test_it").run(result)
assert result.wasSuccessful()"""
# Each test, and what it tells of `return x * x`: the call, what it should be, and what it was.
DOUBLES = {
    "assert double(21) == 42": ("double(21)", "42", "441"),
    "assert 6 == double(3), 'twice three'": ("double(3)", "6", "9"),
    "got = double(5)\nassert got == 10": ("got = double(5)\ngot", "10", "25"),
    "for n, owed in [(2, 4), (4, 8)]:\n    assert double(n) == owed": ("double(4)", "8", "16"),
    "assert all(double(n) == n + n for n in range(5))": ("double(1)", "2", "1"),
    "assert double(2) == 4 and double(7) < 15": ("double(7)", "less than 15", "49"),
    "assert abs(double(0.5) - 1) < 1e-9": ("double(0.5)", "about 1", "0.25"),
    "assert math.isclose(double(1.5), 3)": ("double(1.5)", "about 3", "2.25"),
    "assert 15 < double(8) < 17": ("double(8)", "such that 15 < double(8) < 17", "64"),
    "check(18, double(9))": ("check(18, double(9))", "18", "81"),
    "assert_equal(double(10), 20)": ("double(10)", "20", "100"),
    "unittest.TestCase().assertIn(double(3), [5, 6])": ("double(3)", "one of [5, 6]", "9"),
    CASE: ("n = 6\ndouble(n)", "12", "36"),
    "score = 0\nfor n in (2, 3):\n    try:\n        assert double(n) == n + n\n"
    "        score += 1\n    except AssertionError:\n        pass\nscore": ("double(3)", "6", "9"),
}
TESTS = {
    "double": [
        *DOUBLES,
        "assert double(2) == 4\n" + hidden("assert double(404) == 808, 'expected 808'"),
    ],
    "evens": [
        "assert evens([1, 2, 3, 4]) == [2, 4]\nassert evens([]) == []\n"
        + hidden("assert evens([6, 6, 5, 8]) == [6, 6, 8]")
    ],
    "stack": [
        "s = Stack()\ns.push(1)\ns.push(2)\ns.push(3)\nassert s.pop() == 3\nassert s.pop() == 2",
        "try:\n    Stack().pop()\nexcept ValueError:\n    pass\nelse:\n"
        "    raise AssertionError('no ValueError')",
        "with unittest.TestCase().assertRaises(ValueError):\n    Stack().pop()",
        "unittest.TestCase().assertRaises(ValueError, Stack().pop)",
    ],
    "scaled": [
        "np.testing.assert_allclose(scaled(np.array([0, 2, 4])), [0, 0.5, 1])",
        "x = np.arange(200).reshape(20, 10)\nassert np.allclose(scaled(x), x / 199)",
    ],
    "wet": ["pd.testing.assert_frame_equal(wet, frame.iloc[[1, 3]])"],
    "wettest": [hidden("assert wettest == 1")],
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = ordinary_course(tmp_path_factory.mktemp("plain"), "c.Execute.timeout = 2")
    cells = [new_code_cell(SET_UP)]
    for name, model in MODELS.items():
        cells.append(graded(f"### BEGIN SOLUTION\n{model}\n### END SOLUTION", name, solution=True))
        cells += [graded(test, f"{name}-{n}", 2) for n, test in enumerate(TESTS[name])]
    write_notebook(root / "source/ps1/problem.ipynb", *cells)
    boneyard(root, "adopt")
    boneyard(root, "release", "ps1")
    return root


@pytest.fixture(scope="module")
def told(root, tmp_path_factory):
    with grading(Course.open(root), "ps1", tmp_path_factory.mktemp("hand-ins")) as grade:

        def told(**answers):
            result = grade({"problem.ipynb": notebook(root, **answers)}).result
            assert not result.notices() and not result.attention
            told.result = result
            return result.verdicts["problem"]

        yield told


def notebook(root, **answers):
    return filled_in(root / "release/ps1/problem.ipynb", MODELS | answers)


def slipped(name, old, new):
    assert old in MODELS[name]
    return {name: MODELS[name].replace(old, new)}


def test_every_way_of_testing_gives_the_call_the_values_and_the_line(told):
    verdicts = told(double="def double(x):\n    return x * x")
    for n, expected in enumerate(DOUBLES.values()):
        failure = verdicts[f"double-{n}"].failure
        assert (failure.scenario, failure.should, failure.was) == expected
        assert verdicts[f"double-{n}"].proved and verdicts[f"double-{n}"].lines == ["return x * x"]
    _, shown = as_text(verdicts["double-0"]).split("\n", 1)
    assert shown in (REPOSITORY / "README.md").read_text(encoding="utf-8")
    assert "twice three" in as_text(verdicts["double-1"])
    assert told.result.scores["problem"]["double-13"] == 1


def test_classes_arrays_tables_and_variables(told):
    verdicts = told(
        **slipped("stack", "items.pop()", "items[-1]"),
        **slipped("scaled", "x.max()", "x.sum()"),
        **slipped("wet", "> 2", ">= 2"),
        **slipped("wettest", "argmax", "argmin"),
    )
    assert verdicts["stack-0"].failure.scenario.endswith("s.push(3)\ns.pop()\ns.pop()")
    small, large, table = (verdicts[x].failure for x in ("scaled-0", "scaled-1", "wet-0"))
    assert (small.where, small.should) == ("at position [1]", "about [0, 0.5, 1]")
    assert (large.where, large.was[:5]) == ("at position [0, 1]", "5.025")
    assert (table.where, table.should, table.was) == ("in its number of rows", "2", "3")
    assert {name: v.lines for name, v in verdicts.items() if v.proved} == {
        "stack-0": ["return self.items[-1]"],
        "scaled-0": ["return x / x.sum()"],
        "scaled-1": ["return x / x.sum()"],
        "wet-0": ["wet = frame[frame.mm >= 2]"],
        "wettest-0": ["wettest = int(rain.argmin())"],
    }


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("in items:", "in items", "for item in items"),
        ("def evens", "def even", "def even(items):"),
        ("return found", "print(found)", "print(found)"),
        ("found.append", "found.apend", "found.apend(item)"),
        (
            "    found = []",
            "    raise NotImplementedError()\n    found = []",
            "raise NotImplementedError()",
        ),
        ("found.append(item)", "items.append(item)", "items.append(item)"),
        ("return found", "'A docstring that has slid down.'", "found.append(item)"),
    ],
)
def test_slips(told, old, new, line):
    verdict = told(**slipped("evens", old, new))["evens-0"]
    assert verdict.proved and verdict.lines == [line]


def test_an_error_that_is_only_printed(told):
    verdicts = told(**slipped("stack", "raise ValueError('empty')", "return 'empty'"))
    for verdict in (verdicts[f"stack-{n}"] for n in (1, 2, 3)):
        assert verdict.failure.scenario == "Stack().pop()"
        assert (verdict.failure.should, verdict.failure.was) == ("an error, ValueError", "no error")
        assert verdict.proved and verdict.lines == ["return 'empty'"]


def test_an_answer_that_is_not_written_says_so(told):
    verdicts = told(wettest="raise NotImplementedError()", scaled="def scaled(x):\n    return")
    assert "outline's `raise` line" in as_text(verdicts["wettest-0"])
    assert verdicts["scaled-0"].cause == "`scaled` is not written yet."


def test_what_is_borrowed_is_never_shown(told):
    verdicts = told(**slipped("evens", "item % 2 == 0", "item in (2, 4)"))
    verdict = verdicts["evens-0"]
    assert verdict.proved and verdict.lines == ["if item in (2, 4):"]
    assert "% 2" not in repr(verdict)


def test_an_edit_that_only_fits_the_tests_proves_nothing(told):
    answer = "def evens(items):\n    if len(items) == 4 and items[0] == 1:\n        return [2, 4]\n"
    answer += "    if items:\n        return [6, 6, 9]\n    return []"
    assert not told(evens=answer)["evens-0"].proved


def test_only_a_failure_before_the_hidden_part_is_visible(told):
    told(**slipped("evens", "== 0", "== 1"), double="def double(x):\n    return min(2 * x, 99)")
    assert told.result.seen_failures == ["problem/evens-0"]


def test_a_class_is_graded_with_classmates_answers_and_reported_by_cause(root):
    """No small edit mends Cy's, and it is unlike the model."""
    right = "def evens(items):\n    return [x for x in items if x % 2 == 0]"
    squared = "def double(x):\n    return x * x"
    answers = {
        "ada": {"evens": right, "double": squared},
        "bo": {"double": squared.replace("x", "n")},
        "cy": {"evens": right.replace("x % 2 == 0", "str(x) in '24'")},
    }
    course = Course.open(root)
    for student, theirs in answers.items():
        hand_in(course, student, {"problem.ipynb": notebook(root, **theirs)}, "ps1")
    boneyard(root, "due", "ps1", "2999-01-01", "--zone", "UTC")
    boneyard(root, "grade", "ps1")
    page = feedback_page(course, "cy", "ps1")
    assert "<mark>→   2      return [x for x" in page and "x % 2" not in page
    assert "6, 6" not in page and "808" not in feedback_page(course, "ada", "ps1")
    assert "441" in feedback_page(course, "ada", "ps1")
    boneyard(root, "report", "ps1")
    (report,) = root.rglob("ps1-report.html")
    assert re.findall(r": (\d) students?</h3>", report.read_text(encoding="utf-8")) == ["2", "1"]
