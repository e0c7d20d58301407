"""Writes the autograded notebook that Formgrader shows."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from autograder.folder.assignment import Lesson, role_of
from autograder.folder.results import Result
from autograder.sandbox.inside.cell_messages import CellRun
from tabletop.display.telling import display_data, headline
from tabletop.notebooks import id_of
from tabletop.verdicts.model import Verdict

Outputs = list[dict[str, Any]]
_IS_JSON = re.compile(r"application/(.*\+)?json")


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
            cell["outputs"] = shown + _outputs_for(verdicts[name], scores[name])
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


def _outputs_for(verdict: Verdict, score: float | None) -> Outputs:
    shown = {"output_type": "display_data", "data": display_data(verdict), "metadata": {}}
    if verdict.passed:
        return [shown]
    if score:
        partial = {"data": {"text/plain": repr(score)}, "execution_count": None}
        return [shown, shown | partial | {"output_type": "execute_result"}]
    line = headline(verdict)
    return [shown, _error("CheckFailed", line, [line])]


def _error(name: str, message: str, traceback: list[str]) -> dict[str, Any]:
    return {"output_type": "error", "ename": name, "evalue": message, "traceback": traceback}
