"""Chooses the step at which the trace of a failed check opens."""

import ast
import re
from collections.abc import Iterator, Sequence

from tabletop.tracing.boxes import Box
from tabletop.tracing.recording import Step
from tabletop.verdicts.model import Failure, Verdict

_MARKED = "This is the line that the check marks."
_CHANGED = "This is where the object changes. Is that what the check expects?"
_SHARED = "Follow the arrows: the new object shares something with an older one."
_ANSWER = "Compare this answer with what the check expects."
_ENDED = "This call is over. Has it done all that the check expects?"


def opening(verdict: Verdict, steps: Sequence[Step], code: str) -> tuple[int, str]:
    """The step's index, and why it matters.

    A proved line may run many times. The run that counts is the one by the suspect step.
    """
    suspect, why = len(steps) - 1, ""
    if (failure := verdict.failure) and len(steps) > 1:
        suspect, why = next(_suspects(failure, steps, code), (suspect, why))
        if failure.scenario != code and not failure.observed.error:
            suspect, why = 1, "The check makes many more calls than these."
    marked = [line for repair in verdict.repairs for line in repair.lines if line.marked]
    runs = [
        n
        for n, step in enumerate(steps)
        for number, text in enumerate(step.lines if len(step.calls) > 1 else (), step.calls[-1][1])
        # IPython drops a cell's opening blank lines, which the editor numbers.
        if any(text == line.text.strip() and 0 <= line.number - number < 3 for line in marked)
    ]
    by_then = [n for n in runs if steps[n].statement <= steps[suspect].statement] or runs[:1]
    return (by_then[-1], _MARKED) if runs else (suspect, why)


def _suspects(failure: Failure, steps: Sequence[Step], code: str) -> Iterator[tuple[int, str]]:
    """The likeliest first. A check's scenarios come shortest first, so its late lines matter."""
    errors = [n for n, step in enumerate(steps) if step.event == "error"]
    if failure.observed.error:
        if missing := re.search(r"has no attribute '(\w+)'", failure.observed.message):
            yield from _set_as_a_local(missing[1], steps)
        if steps[-1].event == "cut":
            yield len(steps) - 2, steps[-1].said
        yield from ((n, "") for n in errors[-1:])
    if replies := re.search(r"after reply (\d+)", failure.where):
        asks = [n for n, step in enumerate(steps) if re.search(r"\bask\(", "".join(step.lines))]
        why = "The check's first difference comes just after this reply. Press Next."
        yield from ((n, why) for n in asks[int(replies[1]) - 1 :])
    wrong = {word for part in failure.parts if part[3] for word in re.findall(r"\.(\w+)", part[0])}
    *actions, _ = ast.parse(code).body
    looks = _returns(steps, len(actions))
    # A wrong part is stored in an attribute, or worked out by a method, or else it is not known.
    changed = _attributes_changed(steps)
    is_stored = any(wrong & each for each in changed)
    worked_out = [] if is_stored else [n for n in looks if steps[n].function in wrong]
    for index in reversed(range(len(actions) + 1)):
        within = [n for n, step in enumerate(steps) if n and step.statement == index]
        old = {number for step in steps[: min(within, default=0)] for number in step.changed}
        changes = [n for n in within if _alters(steps[n], old) and not worked_out]
        named = [n for n in changes if wrong & changed[n]]
        yield from ((n, _CHANGED) for n in (named if is_stored else changes))
        if index and any(_shares(steps[n], old) for n in within):
            yield within[-1], _SHARED
        if index < len(actions) and isinstance(actions[index], ast.Expr) and not worked_out:
            yield from ((n, _ENDED) for n in _returns(steps, index)[-1:])
    yield from ((n, _ANSWER) for n in worked_out or looks[-1:])


def _set_as_a_local(attribute: str, steps: Sequence[Step]) -> Iterator[tuple[int, str]]:
    for n, step in enumerate(steps):
        if len(step.calls) > 1 and re.match(rf"[\w, ]*(?<!\w){attribute}\b[\w, ]*=", step.lines[0]):
            yield n, f"`{attribute}` is a name in this call, and not an attribute of the object."


def _shares(step: Step, old: set[int]) -> bool:
    new = [box for n, box in step.changed.items() if box.kind == "object" and n not in old]
    return any(value in old for box in new for _, value in box.rows)


def _alters(step: Step, old: set[int]) -> bool:
    return any(number in old and box.kind != "names" for number, box in step.changed.items())


def _attributes_changed(steps: Sequence[Step]) -> list[set[str]]:
    """For each step, those that have a new value, or whose list or object has changed."""
    found: list[set[str]] = []
    boxes: dict[int, Box] = {}
    for step in steps:
        before, boxes = boxes, boxes | step.changed
        found.append(
            {
                label.lstrip("_")
                for number, box in boxes.items()
                for label, value in (box.rows if box.kind == "object" else ())
                if value in step.changed
                or number not in before
                or (label, value) not in before[number].rows
            }
        )
    return found


def _returns(steps: Sequence[Step], statement: int) -> list[int]:
    """Where the calls that this statement makes come to their end."""
    return [
        n
        for n, step in enumerate(steps)
        if (step.statement, step.event, len(step.calls)) == (statement, "return", 2)
    ]
