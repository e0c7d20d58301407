"""What a marker sees of a cell that could not be run to its end: the student's saved output."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from autograder.course.assignment import Lesson, role_of
from autograder.grader.losses import hindered
from autograder.grader.notebooks import Runs
from autograder.sandbox.inside.messages import CellRun, Output
from tabletop.display.telling import error_text
from tabletop.engine.observation import Observation
from tabletop.notebooks import Cell, text_of

Saved = Sequence[Mapping[str, Any]]

_SAVED = "Below is the output that the student saved. It was not checked, and may be out of date."
_NONE_SAVED = "The student saved no output."


def for_the_marker(
    lesson: Lesson, cells: Sequence[Cell], runs: Runs, saved: Mapping[str, Saved]
) -> Runs:
    """`saved` is by a cell's text. The runs of cells that a person does not mark are unchanged."""
    given, has_tasks = {*map(text_of, lesson.cells)}, bool(lesson.with_role("task"))
    shown, earlier = dict(runs), ""
    for n, run in runs.items():
        text, own = text_of(cells[n]), _hindrance(run)
        is_marked = text not in given and (has_tasks or role_of(cells[n]) == "written")
        if is_marked and (own or (run.seen.error and (earlier or text in saved))):
            why = f"It {own or _ending(run.seen)}"
            after = f" An earlier cell {earlier}" if earlier and not own else ""
            label = f"This cell could not be run to its end in grading. {why}{after}"
            if text in saved:
                shown[n] = CellRun([_label(f"{label}\n{_SAVED}"), *_as_outputs(saved[text])])
            else:
                shown[n] = CellRun([_label(f"{label}\n{_NONE_SAVED}"), *run.outputs], run.seen)
        # Students read the label too, and a test's error may be hidden.
        earlier = earlier or ("" if role_of(cells[n]) == "test" else own)
    return shown


def _hindrance(run: CellRun) -> str:
    """What kept it from running as it did for the student."""
    if run.asked_for_input:
        return "asks for input."
    return "".join(map(_ending, hindered({0: run})))


def _ending(seen: Observation) -> str:
    return f"ends in an error ({error_text(seen)})."


def _label(text: str) -> Output:
    return Output("display_data", data={"text/plain": text})


def _as_outputs(saved: Saved) -> Iterator[Output]:
    for each in saved:
        if data := {kind: text for kind, text in each["data"].items() if "json" not in kind}:
            yield Output("display_data", data=data)
        elif each["error"]:
            yield Output("stderr", f"{each['error']}: {each['text']}\n")
        elif each["text"]:
            yield Output("stdout", each["text"])
