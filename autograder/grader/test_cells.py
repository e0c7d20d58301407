"""A test cell's mark and outputs, by nbgrader's rules: from a run, and for Formgrader."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import msgspec

from autograder.course.assignment import Lesson, cell_key, points_of, role_of
from autograder.ledger.results import Result
from autograder.reports.sections import without_hidden_case
from autograder.sandbox.inside.messages import CellRun
from tabletop.display.telling import display_data, headline
from tabletop.engine.observation import CourseImportError, Observation
from tabletop.notebooks import Cell, id_of, parses
from tabletop.verdicts.model import Failure, Verdict

Marked = tuple[float | None, Verdict]

Outputs = list[dict[str, Any]]
_WRAPPED = re.compile(
    r"(?:np\.(?:u?int|float|long)\w*|array|tensor|Decimal|Fraction)"
    r"\('?(-?[\d.]+(?:e[-+]?\d\d?)?)'?(?:, (\d+))?(?:, dtype=[\w.]+)?\)"
)
_IS_JSON = re.compile(r"application/(.*\+)?json")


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
            value = str(output.data.get("text/plain", ""))
            if value in ("False", "np.False_") and not lesson.tests[id_of(cell)].is_free:
                return not_marked(cell, "It ends in False, with no `assert` to make it fail.")
            return _by_value(cell, value)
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
    earned = _number_in(value)
    if earned is not None and earned > points:
        return not_marked(cell, f"It gave {value[:50]}, which is more than its marks.")
    if earned is not None and 0 <= earned < points:
        return earned, no_marks(cell, f"It earned {earned:g} of {points:g}.")[1]
    if earned != points and (earned is not None or value in ("True", "np.True_")):
        note = f"It ends in {value[:50]}, which nbgrader takes for a pass, whatever the value."
        return points, replace(_passed(cell), note=note)
    return points, _passed(cell)


def _number_in(shown: str) -> float | None:
    """Of any type of number, such as `np.int64(3)` or `Fraction(1, 2)`."""
    top, bottom = found.groups("1") if (found := _WRAPPED.fullmatch(shown)) else (shown, "1")
    try:
        return float(top) / float(bottom)
    except (ValueError, ZeroDivisionError):
        return None


def autograded(
    lesson: Lesson, cells: list[dict[str, Any]], result: Result, runs: Mapping[int, CellRun]
) -> bytes:
    """Each test cell gets outputs from which nbgrader would read the same mark."""
    verdicts, scores = result.verdicts[lesson.name], result.scores[lesson.name]
    filled = [dict(cell) for cell in cells]
    for count, (n, run) in enumerate(runs.items(), 1):
        # The kit draws nothing in the sandbox, so its lessons' own cells have nothing to show.
        if not lesson.uses_kit or role_of(cells[n]) == "written" or not _is_given(cells[n], lesson):
            filled[n] |= {"outputs": list(_outputs_of(run, count)), "execution_count": count}
    for cell in filled:
        if (name := id_of(cell)) in verdicts:
            shown = [each for each in cell.get("outputs", []) if _bears_on_no_mark(each)]
            is_seen = verdicts[name].passed or cell_key(lesson.name, name) in result.seen_failures
            cell["outputs"] = shown + _outputs_for(verdicts[name], scores[name], is_seen)
    notebook = {"cells": filled, "metadata": lesson.metadata, "nbformat": 4, "nbformat_minor": 5}
    return msgspec.json.encode(notebook)


def _is_given(cell: dict[str, Any], lesson: Lesson) -> bool:
    return any(cell["source"] == each["source"] for each in lesson.cells)


def _bears_on_no_mark(output: dict[str, Any]) -> bool:
    return output["output_type"] == "display_data" or output.get("name") == "stdout"


def _outputs_of(run: CellRun, count: int) -> Iterator[dict[str, Any]]:
    """In nbformat's terms. They come from the student's process, so nothing is taken on trust."""
    for output in run.outputs:
        if output.kind in ("stdout", "stderr", "warning"):
            name = "stdout" if output.kind == "stdout" else "stderr"
            yield {"output_type": "stream", "name": name, "text": output.text}
        elif output.kind != "error":
            data = {k: v for k, v in output.data.items() if type(v) is str or _IS_JSON.fullmatch(k)}
            numbered = {"execution_count": count} if output.kind == "execute_result" else {}
            yield {"output_type": output.kind, "data": data, "metadata": output.metadata} | numbered
    tracebacks = [output.text for output in run.outputs if output.kind == "error"]
    if run.seen.error or tracebacks:
        name, message = run.seen.error_class or run.seen.error, run.seen.message
        yield _error(name, message, [*filter(None, tracebacks)] or [f"{name}: {message}"])


def _outputs_for(verdict: Verdict, score: float | None, is_seen: bool) -> Outputs:
    """A marker sees a hidden case. Stock feedback knows no deadline, so it never shows one."""
    beside = {} if is_seen else {"for_the_student": display_data(without_hidden_case(verdict))}
    shown = {"output_type": "display_data", "data": display_data(verdict), "metadata": beside}
    if verdict.passed:
        return [shown]
    if score:
        partial = {"data": {"text/plain": repr(score)}, "execution_count": None, "metadata": {}}
        return [shown, shown | partial | {"output_type": "execute_result"}]
    line = headline(verdict)
    return [shown, _error("CheckFailed", line, [line])]


def _error(name: str, message: str, traceback: list[str]) -> dict[str, Any]:
    return {"output_type": "error", "ename": name, "evalue": message, "traceback": traceback}
