"""Marks an instructor's own `assert` cells by nbgrader's rules, partial credit included."""

import re
from dataclasses import replace

from autograder.folder.assignment import Lesson, points_of
from autograder.sandbox.inside.cell_messages import CellRun
from tabletop.engine.observation import CourseImportError, Observation
from tabletop.notebooks import Cell, id_of, parses
from tabletop.verdicts.model import Failure, Verdict

Marked = tuple[float | None, Verdict]


def mark_test(lesson: Lesson, cell: Cell, run: CellRun | None, ignored: str = "") -> Marked:
    """A score of None means that the test could not be run, and its verdict says why.

    Text on stderr fails a test, unless it is a warning or matches the pattern `ignored`.
    """
    points, verdict = points_of(cell) or 0.0, _passed(cell)
    if run is None:
        if lesson.uses_kit:
            return not_marked(cell, "It is empty.")
        return points, replace(verdict, note="It is empty, so it always passes.")
    seen = run.seen
    if (
        seen.error == "SyntaxError"
        and not seen.line
        and not parses(lesson.tests[id_of(cell)].asserts)
    ):
        return not_marked(cell, "It is not valid Python.")
    if seen.error == "PermissionError" and not seen.line:
        return not_marked(cell, f"It needs more than isolation allows ({seen.message}).")
    if seen.raised(CourseImportError) and not seen.line:
        return not_marked(cell, "It imports this project, which graded code cannot.")
    if seen.error or any(output.kind == "error" for output in run.outputs):
        seen = seen if seen.error else Observation(error="Exception", message="an error was shown")
        return 0.0, replace(verdict, status="failed", failure=Failure("", "", "", observed=seen))
    for output in run.outputs:
        if output.kind == "execute_result":
            return _by_value(cell, str(output.data.get("text/plain", "")))
        is_ignored = lesson.uses_kit or (ignored and re.search(ignored, output.text))
        if output.kind == "stderr" and not is_ignored:
            said = output.text.strip()[:200]
            return no_marks(cell, f"Writing to stderr fails a test, and this was written: {said}")
    return points, verdict


def not_marked(cell: Cell, why: str) -> Marked:
    return None, replace(_passed(cell), status="failed", note=why)


def no_marks(cell: Cell, why: str) -> Marked:
    return 0.0, replace(_passed(cell), status="failed", note=why)


def _passed(cell: Cell) -> Verdict:
    return Verdict(id_of(cell), f"The test {id_of(cell)}", "passed")


def _by_value(cell: Cell, value: str) -> Marked:
    """nbgrader takes a number from 0 up for partial credit, and anything else for a pass."""
    points = points_of(cell) or 0.0
    try:
        earned = float(value)
    except ValueError:
        earned = None
    if earned is not None and earned > points:
        return not_marked(cell, f"It gave {value[:50]}, which is more than its marks.")
    if earned is not None and 0 <= earned < points:
        return earned, no_marks(cell, f"It earned {earned:g} of {points:g}.")[1]
    if earned != points and (
        earned is not None or re.fullmatch(r"(np\.)?(False|True|\w+\(-?[\d.]+\))_?", value)
    ):
        note = f"It ends in {value[:50]}, which nbgrader takes for a pass, whatever the value."
        return points, replace(_passed(cell), note=note)
    return points, _passed(cell)
