"""Measures an exercise's checks by the small edits of its model answer that they do not notice."""

import ast
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from functools import cached_property
from itertools import groupby, islice
from textwrap import indent
from typing import NamedTuple

from autograder.authoring.variations import probe, variations
from autograder.course.assignment import Assignment
from autograder.course.folder import Course
from autograder.course.settings import RunLimits
from autograder.grader.reference import References, reference_source
from autograder.sandbox.runner import Sandbox
from autograder.sandbox.session import Session
from tabletop.engine.observation import STOPPED, Observation
from tabletop.notebooks import as_python, cells_of, defines, id_of, parses, program, text_of
from tabletop.repairs.code import Clues, Code
from tabletop.repairs.goal import edits_of
from tabletop.repairs.kinds import Kind
from tabletop.verdicts.checks import Trial
from tabletop.verdicts.compare import failure_of
from tabletop.verdicts.judge import run_part
from tabletop.verdicts.model import Subject

_MOST_EDITS = 200
# Many edits make a loop endless, and each of those costs a whole time limit.
_SHORT_SECONDS = 0.1
_MOST_ENDLESS = 10
# Edits that change the logic. The others mostly add harmless code, or fail at once.
_TELLING = {Kind.COMPARISON, Kind.CONDITION, Kind.OPERATOR, Kind.CONSTANT, Kind.OFF_BY_ONE}
_TELLING |= {Kind.WRONG_NAME, Kind.WRONG_SIDE, Kind.TEXT, Kind.ORDER, Kind.SPARE_STEP}
_TELLING |= {Kind.IN_LOOP, Kind.DEPTH, Kind.MISPLACED}


class Strength(NamedTuple):
    """`brief` has one missed edit for each line, and `whole` has them all."""

    brief: str = ""
    whole: str = ""


class _Missed(NamedTuple):
    """`shown_by` is a scenario after which the edited answer differs, if one was found."""

    line: int
    change: str
    shown_by: str | None


def strength_of(
    course: Course, assignment: Assignment, references: References, name: str
) -> Strength:
    """Empty if the model answer is not in this assignment."""
    notebooks = map(cells_of, course.notebooks(assignment.name))
    cells = next((cells for cells in notebooks if name in map(id_of, cells)), [])
    exercise = references.exercise(name)
    whole = program(cells, name, exercise.uses)
    own = [as_python(text_of(cell)) for cell in cells if id_of(cell) == name]
    models = [c for c in whole if c in own or any(defines(c, each) for each in exercise.names)]
    if not (models and all(map(parses, models))):
        return Strength()
    share = _MOST_EDITS // len(models)
    edits = [(cell, new) for cell in models for new in islice(_different_programs(cell), share)]
    limits = RunLimits(config=course.config)
    for seconds in (_SHORT_SECONDS, limits.cpu_seconds):
        limits.cpu_seconds = seconds
        with Sandbox(limits, [course.root]) as sandbox:
            sandbox.start_afresh(assignment.files)
            answer = _Answer(sandbox, references, name, assignment.checks, whole)
            if answer.passes():
                missed = [answer.missed(*each) for each in edits if answer.passes(*each)]
                return _report(name, len(edits), sorted(missed, key=lambda each: each.line))
    return Strength()


def _different_programs(model: str) -> Iterator[str]:
    seen = {ast.dump(ast.parse(model))}
    edits = (edit for edit in edits_of(Code(model, Clues())) if edit.kind in _TELLING)
    for edited in (edit.applied_to(model) for edit in edits):
        if parses(edited) and (tree := ast.dump(ast.parse(as_python(edited)))) not in seen:
            seen.add(tree)
            yield edited


class _Answer:
    """The model answer's `cells`, to be run with one of them edited."""

    def __init__(
        self,
        sandbox: Sandbox,
        references: References,
        name: str,
        used: Collection[str],
        cells: tuple[str, ...],
    ) -> None:
        self._sandbox, self._cells, self._exercise = sandbox, cells, references.exercise(name)
        self._reference = references.reference(name)
        self._earlier = [reference_source(references.exercise(x)) for x in self._exercise.uses]
        self._checks = [check for check in self._exercise.checks if check.id in used]

    def passes(self, cell: str = "", edited: str = "") -> bool:
        with self._open(cell, edited) as session:
            parts = (part for check in self._checks for part in (check.main, *check.extras))
            subject = Subject(session.observe)
            return not any(run_part(part, subject, self._reference).failure for part in parts)

    def missed(self, cell: str, edited: str) -> _Missed:
        line, change = _change(cell, edited)
        tried, probes, expected = self._variations
        with self._open(cell, edited) as session:
            observed = session.observe(probes)
        for statements, owed, seen in zip(tried, expected, observed, strict=False):
            if seen != owed and failure_of("", Trial(), owed, seen):
                steps = enumerate(zip(owed.value or (), seen.value or (), strict=False), 1)
                count = next((n for n, (one, other) in steps if one != other), None)
                return _Missed(line, change, "\n".join(statements[:count]))
        if self.passes(cell, _raising_at(cell, line)):
            return _Missed(line, f"no scenario runs `{cell.splitlines()[line - 1].strip()}`", "")
        return _Missed(line, change, None)

    @cached_property
    def _variations(self) -> tuple[list[list[str]], list[str], list[Observation]]:
        """Those that come to an end, with their probes, and what the model answer gives."""
        scenarios = [s for c in self._checks for t in c.trials for s in (*t.visible, *t.hidden)]
        tried = variations(scenarios, "\n".join(self._cells))
        for _ in range(_MOST_ENDLESS):
            self._sandbox.precompile(probes := [*map(probe, tried)])
            with self._open() as session:
                expected = session.observe(probes)
            if not expected or expected[-1].error != STOPPED:
                return tried, probes, expected
            del tried[len(expected) - 1]
        return tried, probes[: len(expected) - 1], expected

    def _open(self, cell: str = "", edited: str = "") -> Session:
        cells = tuple(edited if each == cell else each for each in self._cells)
        return self._sandbox.open([*self._earlier, self._exercise.source(cells)])


def _raising_at(cell: str, line: int) -> str:
    """With an error in place of the statement at this line."""

    class Replacer(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            if isinstance(node, ast.stmt) and node.lineno <= line <= (node.end_lineno or 0):
                inner = (each for each in ast.walk(node) if each is not node)
                if not any(isinstance(x, ast.stmt) and x.lineno <= line for x in inner):
                    return ast.parse("raise SystemExit").body[0]
            return self.generic_visit(node)

    return ast.unparse(Replacer().visit(ast.parse(cell)))


def _report(name: str, tried: int, missed: list[_Missed]) -> Strength:
    idle = [each for each in missed if each.shown_by is None]
    told = (
        f"{name}: the checks notice {tried - len(missed)} of {tried - len(idle)} small edits "
        "that change what your answer does."
    )
    real = list(dict.fromkeys(each for each in missed if each.shown_by is not None))
    told += " They miss these. Add a scenario for any that makes it wrong:" if real else ""
    brief, whole = [told], [told]
    for line, (first, *more) in ((n, [*same]) for n, same in groupby(real, lambda x: x.line)):
        brief.append(
            f"  line {line}: {first.change}" + (f" (and {len(more)} more)" if more else "")
        )
    for line, change, shown_by in real:
        whole.append(f"  line {line}: {change}")
        whole += [indent(f"It makes a difference after:\n{shown_by}", " " * 6)] if shown_by else []
    whole += ["\nThese edits changed nothing in any scenario that was tried:"] if idle else []
    whole += [f"  line {line}: {change}" for line, change, _ in idle]
    return Strength("\n".join(brief), "\n".join(whole))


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
