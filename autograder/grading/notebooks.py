"""Runs whole notebooks in the sandbox, for plain tests and for the outputs that a person marks."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property

from autograder.examine.examiner import Answers, Examiner
from autograder.examine.reference import reference_source
from autograder.folder.assignment import Assignment, Lesson, role_of
from autograder.folder.course import Course
from autograder.grading import notebook_needs
from autograder.sandbox.inside.cell_messages import CellRun, RunCell, Start
from autograder.sandbox.notebook_run import run_cells
from autograder.sandbox.runner import Sandbox
from tabletop.engine.loading import Source, statements_of
from tabletop.notebooks import Cell, as_python, id_of, text_of

# What each code cell did, by its place in the notebook.
Runs = dict[int, CellRun]


def must_run(lesson: Lesson) -> bool:
    """The kit's own checks need only the answers, and not the notebook round them."""
    has_plain_tests = any(test.asserts or not test.checks for test in lesson.tests.values())
    by_hand = lesson.with_role("written", "task")
    shows = any(cell["cell_type"] == "code" or role_of(cell) == "task" for cell in by_hand)
    return has_plain_tests or shows or bool(by_hand and not lesson.uses_kit)


class NotebookRunner(ExitStack):
    """Use it in a `with` statement, for any number of students."""

    def __init__(self, course: Course, assignment: Assignment, examiner: Examiner) -> None:
        super().__init__()
        self._course, self._assignment, self._examiner = course, assignment, examiner

    @cached_property
    def _sandbox(self) -> Sandbox:
        code = notebook_needs.instructors_code(self._course, self._assignment)
        limits = notebook_needs.limits_for(self._course.config, code)
        libraries = notebook_needs.libraries_in(code, self._assignment)
        return self.enter_context(Sandbox(limits, [self._course.root], libraries=libraries))

    def start_afresh(self, files: Mapping[str, bytes]) -> None:
        """One student's notebooks share a folder, as they do in nbgrader."""
        self._sandbox.start_afresh(files)

    def run(self, lesson: Lesson, cells: Sequence[Cell], answers: Answers) -> Runs:
        steps = [(n, step) for n, cell in enumerate(cells) for step in _steps(lesson, cell)]
        if not steps:
            return {}
        earlier = self._earlier(lesson, answers)
        skip = [place for each in earlier for place in self._examiner.sandbox.runaways[each]]
        start = Start(self._sandbox.folder, lesson.uses_kit, earlier, skip)
        seconds = notebook_needs.cell_seconds(self._course.config)
        seconds = self._sandbox.limits.load_seconds if lesson.uses_kit else seconds
        runs: Runs = {}
        done = run_cells(self._sandbox, start, [step for _, step in steps], seconds)
        for (n, _), run in zip(steps, done, strict=True):
            if (first := runs.setdefault(n, run)) is not run:
                first.outputs += run.outputs
                first.seen = first.seen if first.seen.error else run.seen
        return runs

    def _earlier(self, lesson: Lesson, answers: Answers) -> list[Source]:
        exercise = self._examiner.references.exercise
        here = [name for name in map(id_of, lesson.cells) if name in answers and lesson.uses_kit]
        names = dict.fromkeys(each for name in here for each in exercise(name).uses)
        return [
            exercise(name).source(answers[name])
            if name in answers
            else reference_source(exercise(name))
            for name in names
            if name not in here
        ]


def _steps(lesson: Lesson, cell: Cell) -> Iterator[RunCell]:
    """In the kit's lessons an accident costs only its own statement, as it does in their checks."""
    if cell["cell_type"] != "code":
        return
    role = role_of(cell)
    code = lesson.tests[id_of(cell)].asserts if role == "test" else text_of(cell)
    if code.strip() and (role in ("test", "written") or not lesson.uses_kit):
        yield RunCell(code, is_test=role == "test")
    elif code.strip():
        lines = (python := as_python(code)).split("\n")
        for _, _, node, _ in statements_of(Source("notebook", (python,)), []):
            first = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
            whole = "\n".join(lines[first - 1 : node.end_lineno])
            # Comments above it keep its lines' numbers.
            yield RunCell(
                "#\n" * (first - 1) + (whole if hasattr(node, "body") else ast.unparse(node))
            )
