"""Measures an exercise's checks by the small edits of its model answer that they do not notice."""

import ast
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import partial
from itertools import islice

from autograder.course.assignment import Assignment
from autograder.course.folder import Course
from autograder.course.settings import RunLimits
from autograder.grader.reference import References, reference_source
from autograder.sandbox.runner import Sandbox
from tabletop.notebooks import as_python, cells_of, id_of, parses, program, text_of
from tabletop.repairs.code import Clues, Code
from tabletop.repairs.goal import edits_of
from tabletop.repairs.kinds import Kind
from tabletop.verdicts.judge import run_part
from tabletop.verdicts.model import Subject

_MOST_EDITS = 200
# Many edits make a loop endless, and each of those costs a whole time limit.
_SHORT_SECONDS = 0.1
# Edits that change the logic. The others mostly add harmless code, or fail at once.
_TELLING = {Kind.COMPARISON, Kind.CONDITION, Kind.OPERATOR, Kind.CONSTANT, Kind.OFF_BY_ONE}
_TELLING |= {Kind.WRONG_NAME, Kind.WRONG_SIDE, Kind.TEXT, Kind.ORDER, Kind.SPARE_STEP}
_TELLING |= {Kind.IN_LOOP, Kind.DEPTH, Kind.MISPLACED}


def strength_of(course: Course, assignment: Assignment, references: References, name: str) -> str:
    """A report, or the empty string if the model answer is not in this assignment."""
    notebooks = map(cells_of, course.notebooks(assignment.name))
    cells = next((cells for cells in notebooks if name in map(id_of, cells)), [])
    model = next((as_python(text_of(cell)) for cell in cells if id_of(cell) == name), "")
    whole = program(cells, name, references.exercise(name).uses)
    if model not in whole or not parses(model):
        return ""
    edits = list(islice(_different_programs(model), _MOST_EDITS))
    limits = RunLimits(config=course.config)
    for seconds in (_SHORT_SECONDS, limits.cpu_seconds):
        limits.cpu_seconds = seconds
        with Sandbox(limits, [course.root]) as sandbox:
            sandbox.start_afresh(assignment.files)
            passes = partial(_passes, sandbox, assignment, references, name)
            if passes(whole):
                missed = [e for e in edits if passes(tuple(e if c == model else c for c in whole))]
                return _report(name, model, len(edits), missed)
    return ""


def _different_programs(model: str) -> Iterator[str]:
    seen = {ast.dump(ast.parse(model))}
    edits = (edit for edit in edits_of(Code(model, Clues())) if edit.kind in _TELLING)
    for edited in (edit.applied_to(model) for edit in edits):
        if parses(edited) and (tree := ast.dump(ast.parse(as_python(edited)))) not in seen:
            seen.add(tree)
            yield edited


def _passes(
    sandbox: Sandbox,
    assignment: Assignment,
    references: References,
    name: str,
    answer: tuple[str, ...],
) -> bool:
    exercise, used = references.exercise(name), assignment.checks
    earlier = [reference_source(references.exercise(each)) for each in exercise.uses]
    with sandbox.open([*earlier, exercise.source(answer)]) as session:
        subject, reference = Subject(session.observe), references.reference(name)
        parts = (part for c in exercise.checks if c.id in used for part in (c.main, *c.extras))
        return not any(run_part(part, subject, reference).failure for part in parts)


def _report(name: str, model: str, tried: int, missed: list[str]) -> str:
    told = f"{name}: the checks notice {tried - len(missed)} of {tried} small edits of your answer."
    if not missed:
        return told
    lines = [f"{told} They miss these. Add a scenario for any that makes the answer wrong:"]
    by_line: dict[int, list[str]] = {}
    for number, change in (_change(model, edited) for edited in missed):
        by_line.setdefault(number, []).append(change)
    for number, (change, *more) in sorted(by_line.items()):
        lines.append(f"  line {number}: {change}" + (f" (and {len(more)} more)" if more else ""))
    return "\n".join(lines)


def _change(model: str, edited: str) -> tuple[int, str]:
    """The number of the first line that differs, and the difference in words."""
    old, new = model.split("\n"), edited.split("\n")
    changes = [each for each in SequenceMatcher(None, old, new).get_opcodes() if each[0] != "equal"]
    (_, start, _, new_start, _), (_, _, end, _, new_end) = changes[0], changes[-1]
    before, after = (
        " ⏎ ".join(line.strip() for line in lines if line.strip() and "###" not in line)
        for lines in (old[start:end], new[new_start:new_end])
    )
    if before == after:
        return start + 1, f"`{before}` is indented differently"
    if not before:
        return start + 1, f"`{after}` is added"
    return start + 1, f"`{before}` " + (f"becomes `{after}`" if after else "is dropped")
