"""A pytest plugin: each plain notebook that a test grades is also run and marked by nbgrader.

It runs them with no sandbox, so it is only for tests whose students mean no harm.
"""

import json
import re
from contextlib import chdir
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import pytest
from nbgrader.preprocessors import ClearOutput, Execute, IgnorePattern
from nbgrader.utils import determine_grade, setenv

from autograder.grader.student import Grader
from tabletop.notebooks import id_of
from tests.support.downloads import write_files

COMPARED, LISTED = "marks the same as nbgrader's", "marks that differ as the manual says"
_counts = dict.fromkeys([COMPARED, LISTED], 0)
_seen = set()


def stock_cells(config, notebook, files):
    """Its test cells, by id, after nbgrader's own steps have run it."""
    config = deepcopy(config)
    # A limit that suits CPU time is too short on the clock of a busy machine.
    config.Execute.timeout = max(10, config.Execute.get("timeout", 30))
    with TemporaryDirectory() as folder, chdir(folder), setenv(NBGRADER_EXECUTION="autograde"):
        write_files(Path(folder), files)
        for step in (ClearOutput, Execute, IgnorePattern):
            step(config=config)(notebook, {})
    return {id_of(cell): cell for cell in notebook.cells}


def is_listed(cell):
    """Is it one of the differences in docs/from-nbgrader.md?"""
    shown = "".join(each.get("data", {}).get("text/plain", "") for each in cell.outputs)
    said = "".join(each.text for each in cell.outputs if each.get("name") == "stderr")
    return bool(re.match(r"(np\.\w+|array|Fraction|Decimal)\(", shown) or "Warning: " in said)


def compare(grader, hand_in, graded):
    result, rebuilt = graded.result, grader._rebuilder.rebuild(hand_in)
    for lesson in grader.assignment.lessons:
        key = json.dumps(rebuilt.notebooks[lesson.name]), *sorted(rebuilt.companions.items())
        if lesson.uses_kit or not lesson.tests or lesson.name in rebuilt.absent or key in _seen:
            continue
        _seen.add(key)
        if result.attention:
            _counts[LISTED] += len(lesson.tests)
            continue
        notebook = nbformat.reads(graded.notebooks[lesson.name].decode(), 4)
        files = rebuilt.notebook_files() | rebuilt.companions
        cells = stock_cells(grader.course.config, notebook, files)
        for name in lesson.tests:
            is_same = determine_grade(cells[name])[0] == result.scores[lesson.name][name]
            assert is_same or is_listed(cells[name]), (result.scores, cells[name])
            _counts[COMPARED if is_same else LISTED] += 1


@pytest.fixture(scope="session", autouse=True)
def _compare_every_grading():
    grade = Grader.grade

    def noting(grader, hand_in):
        graded = grade(grader, hand_in)
        compare(grader, hand_in, graded)
        return graded

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Grader, "grade", noting)
        yield


def pytest_terminal_summary(terminalreporter):
    for what, count in _counts.items():
        terminalreporter.write_line(f"{count} {what}")
