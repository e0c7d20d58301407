"""Runs whole notebooks in the sandbox, for plain tests and for the outputs that a person marks."""

import ast
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from importlib.machinery import PathFinder
from pathlib import Path, PurePosixPath

from traitlets.config import Config

from autograder.course.assignment import Assignment, Lesson, role_of
from autograder.course.folder import Course
from autograder.course.settings import RunLimits, cell_seconds
from autograder.errors import BoneyardError, with_step
from autograder.grader.examiner import Answers, Examiner
from autograder.grader.kernels import Kernel, launch_of, with_libraries
from autograder.grader.reference import reference_source
from autograder.rebuild.documents import python_text
from autograder.sandbox.inside.confinement import HIDDEN
from autograder.sandbox.inside.messages import CellRun, RunCell, Start
from autograder.sandbox.runner import Sandbox
from autograder.sandbox.session import run_cells
from tabletop.display.telling import error_text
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
        self, course: Course, assignment: Assignment, examiner: Examiner, private: Sequence[Path]
    ) -> None:
        super().__init__()
        self._course, self._config, self._assignment = course, course.config, assignment
        self._examiner, self._private = examiner, private
        self._models: dict[str, dict[str, str]] = {}

    @cached_property
    def sandbox(self) -> Sandbox:
        kernel, limits = self._kernel, limits_for(self._config)
        limits.readable = [*limits.readable, *kernel.libraries]
        path = {"PYTHONPATH": os.pathsep.join(kernel.folders)} if kernel.folders else {}
        limits.environment = kernel.variables | path
        # The course's own are imported in the student's folder, unless theirs cannot be listed.
        listed = [each for each in kernel.folders if each in kernel.libraries]
        names = libraries_in(instructors_code(self._assignment), self._assignment)
        libraries = [n for n in names if not PathFinder.find_spec(n.partition(".")[0], listed)]
        sandbox = self.enter_context(
            Sandbox(limits, self._private, libraries=libraries, library_folders=kernel.folders)
        )
        if kernel.start_up:
            self._try_start_up(sandbox)
        return sandbox

    @cached_property
    def _kernel(self) -> Kernel:
        return kernel_for(self._course, self._assignment)

    def _try_start_up(self, sandbox: Sandbox) -> None:
        sandbox.start_afresh(self._assignment.files)
        start, steps = Start(sandbox.folder, False, [], []), [*map(RunCell, self._kernel.start_up)]
        runs = run_cells(sandbox, start, steps, cell_seconds(self._config))
        for step, run in zip(steps, runs, strict=True):
            if run.seen.error:
                raise BoneyardError(
                    f"The kernel's start-up code `{step.code[:200]}` fails in the sandbox "
                    f"({error_text(run.seen)}). Put it right in c.Execute.extra_arguments, or in "
                    "kernel.json."
                )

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
        start_up = [] if lesson.uses_kit else self._kernel.start_up
        return Start(self.sandbox.folder, lesson.uses_kit, earlier, skip, start_up=start_up)

    def failed_by_the_model(self, lesson: Lesson, cells: Sequence[Cell], runs: Runs) -> list[str]:
        """Reasons to hold marks. nbgrader's releases are not proved, and machines change."""
        if lesson.uses_kit or not (failed := _errors_in_tests(cells, runs)):
            return []
        if lesson.name not in self._models:
            model = with_model_answers(self._assignment, lesson)
            self.start_afresh(self._assignment.files)
            self._models[lesson.name] = _errors_in_tests(model, self.run(lesson, model, {}))
        shared = {n: e for n, e in failed.items() if self._models[lesson.name].get(n) == e}
        return [
            with_step(
                f"The model answer fails {', '.join(shared)} in the same way.",
                f"The error is {error}. Put the test or this machine right, and grade again. If it "
                "needs a variable or a folder, name it in RunLimits.environment or .readable.",
            )
            for error in [*shared.values()][:1]
        ]

    def seconds_for(self, lesson: Lesson) -> float:
        return self.sandbox.limits.load_seconds if lesson.uses_kit else cell_seconds(self._config)

    def _earlier(self, lesson: Lesson, answers: Answers) -> list[Source]:
        exercise = self._examiner.references.exercise
        here = [name for name in map(id_of, lesson.cells) if name in answers and lesson.uses_kit]
        names = dict.fromkeys(each for name in here for each in exercise(name).uses)
        return [source for name in here for source in exercise(name).given] + [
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


def with_model_answers(assignment: Assignment, lesson: Lesson) -> list[Cell]:
    source = assignment.private.get(f"source/{lesson.name}.ipynb")
    written = cells_of(source) if source else []
    models = {id_of(cell): cell for cell in written if role_of(cell) in ("answer", "written")}
    return [models.get(id_of(cell), cell) for cell in lesson.cells]


def _errors_in_tests(cells: Sequence[Cell], runs: Runs) -> dict[str, str]:
    """By cell id. An answer that is not written explains itself."""
    return {
        id_of(cells[n]): error_text(run.seen)
        for n, run in runs.items()
        if role_of(cells[n]) == "test" and run.seen.error not in ("", "NotImplementedError")
    }


def kernel_for(course: Course, assignment: Assignment) -> Kernel:
    """That of its ordinary notebooks. Raises `BoneyardError` if the sandbox cannot be like it."""
    ordinary = [each for each in assignment.lessons if each.is_python and not each.uses_kit]
    variables, start_up = launch_of(course, [*filter(must_run, ordinary)])
    code = [*start_up, *instructors_code(assignment)]
    python = "\n".join(statement for text in code for statement in statements_in(text))
    kernel, modules = Kernel(variables, start_up, [], []), libraries_in(code, assignment)
    return with_libraries(course, assignment, kernel, python, modules)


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
