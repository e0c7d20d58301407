"""Writes the autograded notebook that Formgrader shows."""

from typing import Any

import msgspec

from autograder.folder.assignment import Lesson
from autograder.folder.results import Result
from tabletop.display.telling import display_data, headline
from tabletop.notebooks import id_of
from tabletop.verdicts.model import Verdict


def autograded(lesson: Lesson, cells: list[dict[str, Any]], result: Result) -> bytes:
    """Each test cell gets outputs from which nbgrader would read the same mark."""
    verdicts, scores = result.verdicts[lesson.name], result.scores[lesson.name]
    filled = [
        cell | {"outputs": _outputs(verdicts[name], scores[name])}
        if (name := id_of(cell)) in verdicts
        else cell
        for cell in cells
    ]
    notebook = {"cells": filled, "metadata": lesson.metadata, "nbformat": 4, "nbformat_minor": 5}
    return msgspec.json.encode(notebook)


def _outputs(verdict: Verdict, score: float | None) -> list[dict[str, Any]]:
    shown = {"output_type": "display_data", "data": display_data(verdict), "metadata": {}}
    if verdict.passed:
        return [shown]
    if score:
        partial = {"data": {"text/plain": repr(score)}, "execution_count": None}
        return [shown, shown | partial | {"output_type": "execute_result"}]
    line = headline(verdict)
    error = {"output_type": "error", "ename": "CheckFailed", "evalue": line, "traceback": [line]}
    return [shown, error]
