"""A second run of a notebook, whose process is then kept to try edits in."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

import msgspec

from autograder.course.assignment import Lesson
from autograder.grader.examiner import Answers
from autograder.grader.notebooks import NotebookRunner, Runs, steps_of
from autograder.grader.plain.program import Program
from autograder.sandbox.inside.rerun import Told, TryFrom, Watch
from autograder.sandbox.inside.witness import Case
from autograder.sandbox.supervisor import Allowance, Supervisor
from tabletop.engine.bench import RUNAWAY_STEPS, Job, Tried, Workbench
from tabletop.engine.observation import STOPPED, Observation
from tabletop.notebooks import Cell

_TOLD = msgspec.json.Decoder(Told)
_SECONDS_A_JOB = 10
_GIVEN_UP = Tried([], 100 * RUNAWAY_STEPS)


class Run(NamedTuple):
    """One notebook as it was marked."""

    cells: Sequence[Cell]
    runs: Runs
    files: Mapping[str, bytes]
    answers: Answers


class Rerun:
    """Use it in a `with` statement. Once its process is lost, it has nothing more to tell."""

    def __init__(self, runner: NotebookRunner, lesson: Lesson, run: Run) -> None:
        self._lesson, self._run, self._seconds = lesson, run, runner.seconds_for(lesson)
        self._told: dict[int, Told] = {}
        runner.start_afresh(run.files)
        sandbox, self._start = runner.sandbox, runner.start_of(lesson, run.answers)
        self._start.is_rerun, self._is_lost = True, False
        self._kernel = Supervisor(sandbox.start_process(), sandbox.listener, sandbox.limits, _TOLD)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._kernel.end()

    def run_to(
        self, last: int, theirs: Mapping[int, list[str]], programs: Iterable[Program]
    ) -> None:
        """`theirs` has the cells to watch. One that had to be stopped gets little time."""
        self._ask(self._start, self._seconds)
        copied = {each.places[0]: sorted(each.names) for each in programs}
        for place, cell in enumerate(self._run.cells[: last + 1]):
            first = self._run.runs.get(place)
            has_hung = bool(first and first.seen.error == STOPPED)
            for step in steps_of(self._lesson, cell):
                watch = Watch(step, place, theirs.get(place), copied.get(place, []), has_hung)
                self._told[place] = self._ask(watch, 2 * self._seconds)

    def told(self, place: int) -> tuple[Observation, Case | None]:
        told = self._told.get(place, Told())
        return told.seen, told.case

    def workbench(self, program: Program) -> Workbench:
        places, sets = [program.places[0], *program.tests], sorted(program.sets)

        def tried(job: Job) -> list[Tried]:
            copies = self._ask(TryFrom(places, sets, job), _SECONDS_A_JOB).copies
            return copies if len(copies) == len(job.splices) else [_GIVEN_UP] * len(job.splices)

        return tried

    def _ask(self, request: object, seconds: float) -> Told:
        kernel = self._kernel
        self._is_lost = self._is_lost or bool(kernel.ask(request, Allowance(together=seconds)))
        self._is_lost |= kernel.reply is None
        return (not self._is_lost and kernel.reply) or Told()
