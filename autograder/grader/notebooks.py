"""Runs whole notebooks in the sandbox, for plain tests and for the outputs that a person marks."""

import ast
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path, PurePosixPath

from traitlets.config import Config

from autograder.course.assignment import Assignment, Lesson, role_of
from autograder.course.settings import RunLimits, cell_seconds
from autograder.grader.examiner import Answers, Examiner
from autograder.grader.reference import reference_source
from autograder.rebuild.documents import python_text
from autograder.sandbox.inside.confinement import HIDDEN
from autograder.sandbox.inside.messages import CellRun, RunCell, Start
from autograder.sandbox.runner import Sandbox
from autograder.sandbox.session import run_cells
from tabletop.engine.loading import Source, statements_of
from tabletop.notebooks import (
    SKIP_TAG,
    Cell,
    as_python,
    cells_of,
    id_of,
    statements_in,
    tags_of,
    text_of,
)

# What each code cell did, by its place in the notebook.
Runs = dict[int, CellRun]

# A pool starts one process for each core.
_ROOMY = {"memory_mb": 2048, "file_mb": 1024, "processes": 100 + (os.cpu_count() or 1)}


def must_run(lesson: Lesson) -> bool:
    """The kit's own checks need only the answers, and not the notebook round them."""
    has_plain_tests = any(test.asserts or not test.checks for test in lesson.tests.values())
    by_hand = lesson.with_role("written", "task")
    shows = any(cell["cell_type"] == "code" or role_of(cell) == "task" for cell in by_hand)
    return has_plain_tests or shows or bool(by_hand and not lesson.uses_kit)


class NotebookRunner(ExitStack):
    """Use it in a `with` statement, for any number of students."""

    def __init__(
        self, config: Config, assignment: Assignment, examiner: Examiner, private: Sequence[Path]
    ) -> None:
        super().__init__()
        self._config, self._assignment = config, assignment
        self._examiner, self._private = examiner, private

    @cached_property
    def sandbox(self) -> Sandbox:
        code = instructors_code(self._assignment)
        limits = limits_for(self._config)
        libraries = libraries_in(code, self._assignment)
        return self.enter_context(Sandbox(limits, self._private, libraries=libraries))

    def start_afresh(self, files: Mapping[str, bytes]) -> None:
        """One student's notebooks share a folder, as they do in nbgrader."""
        self.sandbox.start_afresh(files)

    def run(self, lesson: Lesson, cells: Sequence[Cell], answers: Answers) -> Runs:
        steps = [(n, step) for n, cell in enumerate(cells) for step in steps_of(lesson, cell)]
        if not steps:
            return {}
        start, seconds = self.start_of(lesson, answers), self.seconds_for(lesson)
        runs: Runs = {}
        done = run_cells(self.sandbox, start, [step for _, step in steps], seconds)
        for (n, _), run in zip(steps, done, strict=True):
            if (first := runs.setdefault(n, run)) is not run:
                first.outputs += run.outputs
                first.seen = first.seen if first.seen.error else run.seen
        return runs

    def start_of(self, lesson: Lesson, answers: Answers) -> Start:
        earlier = self._earlier(lesson, answers)
        skip = [place for each in earlier for place in self._examiner.sandbox.runaways[each]]
        return Start(self.sandbox.folder, lesson.uses_kit, earlier, skip)

    def seconds_for(self, lesson: Lesson) -> float:
        return self.sandbox.limits.load_seconds if lesson.uses_kit else cell_seconds(self._config)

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


def steps_of(lesson: Lesson, cell: Cell) -> Iterator[RunCell]:
    """In the kit's lessons an accident costs only its own statement, as it does in their checks."""
    role = role_of(cell)
    if cell["cell_type"] != "code" or (role == "fixed" and SKIP_TAG in tags_of(cell)):
        return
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


def instructors_code(assignment: Assignment) -> list[str]:
    """The code of the ordinary notebooks, with their model answers, and of the released modules."""
    cells: list[Cell] = []
    for lesson in (lesson for lesson in assignment.lessons if not lesson.uses_kit):
        source = assignment.private.get(f"source/{lesson.name}.ipynb")
        cells += [*(cells_of(source) if source else ()), *lesson.cells]
    modules = [python_text(text) for name, text in assignment.files.items() if name.endswith(".py")]
    return [text_of(cell) for cell in cells if cell.get("cell_type") == "code"] + modules


def limits_for(config: Config) -> RunLimits:
    """Roomier than the kit's exercises need, except where the instructor has set a limit."""
    wanted = {name: most for name, most in _ROOMY.items() if name not in config.RunLimits}
    return RunLimits(config=config, **wanted)


def libraries_in(code: Sequence[str], assignment: Assignment) -> list[str]:
    """What to import once for the whole class. No student has a say in it."""
    local = {PurePosixPath(name).parts[0].removesuffix(".py") for name in assignment.files}
    names = dict.fromkeys(_modules("\n".join(s for text in code for s in statements_in(text))))
    return [name for name in names if name.partition(".")[0] not in {*local, *HIDDEN}]


def _modules(python: str) -> Iterator[str]:
    """Those that it imports, and parts such as `np.testing`, which load on first use."""
    nodes = list(ast.walk(ast.parse(python)))
    imported = {
        a.asname or a.name: a.name for n in nodes if isinstance(n, ast.Import) for a in n.names
    }
    yield from imported.values()
    if "numpy" in imported.values():
        yield "numpy.random"
    if re.search(r"matplotlib|\.(plot|hist)\b", python):
        yield "matplotlib.pyplot"
    for node in nodes:
        match node:
            case ast.ImportFrom(str(module), names, 0):
                yield from (module, *(f"{module}.{each.name}" for each in names))
            case ast.Attribute(ast.Name(name), part) if name in imported:
                yield f"{imported[name]}.{part}"
