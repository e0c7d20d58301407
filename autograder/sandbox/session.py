"""A student's answers, or a whole notebook, in a process that is started again when it is lost."""

import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Self, TypeVar

import msgspec

from autograder.sandbox.inside.messages import (
    At,
    CellRun,
    Confined,
    EditsTried,
    Load,
    Observe,
    Observed,
    RanAway,
    Ready,
    Reply,
    Request,
    RunCell,
    Start,
    TryEdits,
)
from autograder.sandbox.processes import Process, SandboxError
from autograder.sandbox.supervisor import CRASHED, Allowance, Supervisor
from tabletop.engine.bench import RUNAWAY_STEPS, Job, Tried
from tabletop.engine.guard import CALLS_WORTH_OF_TIME, RanTooLong
from tabletop.engine.loading import Place, Problem, Source
from tabletop.engine.observation import STOPPED, Observation

if TYPE_CHECKING:
    from autograder.sandbox.runner import Sandbox

R = TypeVar("R", Ready, Observed, EditsTried)

_MOST_RUNAWAYS = 20
_SECONDS_TO_STOP = 2
_CELL_RUNS = msgspec.json.Decoder(CellRun)
_REPLIES: msgspec.json.Decoder[Reply] = msgspec.json.Decoder(Reply)


class _Lost(Exception):
    """The process died, or had to be killed. The message says why."""


class Session:
    """`problems` are the statements that failed to load."""

    def __init__(self, sandbox: "Sandbox", sources: Sequence[Source], is_edited: bool) -> None:
        self._sandbox, self._sources, self._is_edited = sandbox, list(sources), is_edited
        self._supervisor: Supervisor[Reply] | None = None
        self._confined = False
        self._at: At | None = None
        self.problems: list[Problem] = []

    def __enter__(self) -> Self:
        try:
            self._running()
        except BaseException:
            self._end()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._end()

    def try_edits(self, given: list[str], own: list[str], job: Job) -> list[Tried]:
        """A `Workbench`. If the process is lost, going one by one finds the edit to blame."""
        with suppress(_Lost):
            request = TryEdits(given, own, job)
            self._running()
            copies = self._ask(request, EditsTried, one_step=False).copies
            if len(copies) == len(job.splices):
                return copies
        if len(job.splices) == 1:
            return [Tried([], RUNAWAY_STEPS)]
        singly = (job._replace(splices=[splice]) for splice in job.splices)
        found: list[Tried] = []
        for each in singly:
            lost = sum(tried.steps >= RUNAWAY_STEPS for tried in found)
            found += self.try_edits(given, own, each) if lost < 2 else [Tried([], RUNAWAY_STEPS)]
        return found

    def observe(self, scenarios: Sequence[str], share: float = 1.0) -> list[Observation]:
        """An `Observer`. If the process is lost, going one by one finds the scenario to blame."""
        with suppress(_Lost):
            return self._observe(scenarios, share)
        observed: list[Observation] = []
        for scenario in scenarios:
            try:
                observed += self._observe([scenario])
            except _Lost as lost:
                observed.append(Observation(error=STOPPED, message=str(lost)))
            if observed[-1].error == STOPPED:
                break
        return observed

    def _observe(self, scenarios: Sequence[str], share: float = 1.0) -> list[Observation]:
        process = self._running()
        batch = self._sandbox.batch_number(scenarios)
        known = batch is not None and batch < process.batches
        request = Observe(batch if known and batch is not None else list(scenarios), share)
        observed = self._ask(request, Observed, len(scenarios) == 1).observations
        stopped = bool(observed) and observed[-1].error == STOPPED
        if stopped or len(observed) != len(scenarios):
            self._end()
            if not stopped or len(observed) > len(scenarios):
                raise _Lost(CRASHED)
        return observed

    def _running(self) -> Process:
        while self._supervisor is None:
            runaways = self._runaways()
            if len(runaways) > _MOST_RUNAWAYS:
                raise SandboxError(f"more than {_MOST_RUNAWAYS} statements had to be stopped")
            sandbox, self._confined, self._at = self._sandbox, False, None
            self._supervisor = Supervisor(
                sandbox.start_process(), sandbox.listener, sandbox.limits, _REPLIES, self._is_reply
            )
            request = Load(self._sandbox.folder, self._sources, list(runaways), self._is_edited)
            try:
                ready = self._ask(request, Ready, one_step=True)
            except _Lost as lost:
                self._note_runaway(str(lost), runaways)
            else:
                stopped = [Problem(place[0], seen) for place, seen in runaways.items()]
                self.problems = stopped + ready.problems
        return self._supervisor.process

    def _runaways(self) -> dict[Place, Observation]:
        known = self._sandbox.runaways
        return {place: seen for each in self._sources for place, seen in known[each].items()}

    def _note_runaway(self, reason: str, known: dict[Place, Observation]) -> None:
        at = self._at
        source = next((each for each in self._sources if at and each.name == at.place[0]), None)
        if not (self._confined and at and source) or source.is_reference or at.place in known:
            raise SandboxError(f"the student's process could not be set up: {reason}")
        seen = Observation(None, "", STOPPED, reason, 0, at.line, at.line_number)
        self._sandbox.runaways[source][at.place] = seen

    def _ask(self, request: Request, kind: type[R], one_step: bool) -> R:
        assert self._supervisor
        limits = self._sandbox.limits
        most_cpu = max(limits.cpu_seconds, limits.load_seconds) * (CALLS_WORTH_OF_TIME + 1)
        if one_step and sys.platform == "win32":
            most_cpu = limits.load_seconds * 2  # Windows has no timer of CPU time to do this.
        try:
            reason = self._supervisor.ask(request, Allowance(most_cpu, limits.idle_seconds))
        except BaseException:
            self._end()
            raise
        reply = None if reason else self._supervisor.reply
        if isinstance(reply, kind):
            return reply
        timed_out = self._end() == -getattr(signal, "SIGPROF", 0) != 0
        if isinstance(reply, RanAway):
            reason = reply.reason
        raise _Lost(reason or (RanTooLong.reason if timed_out else CRASHED))

    def _is_reply(self, message: Reply) -> bool:
        if isinstance(message, Confined | At):
            self._confined, self._at = True, message if isinstance(message, At) else None
        return not isinstance(message, Confined | At)

    def _end(self) -> int | None:
        supervisor, self._supervisor = self._supervisor, None
        return supervisor.end() if supervisor else None


def run_cells(
    sandbox: "Sandbox", start: Start, cells: Sequence[RunCell], seconds: float
) -> list[CellRun]:
    """A notebook's, in order. Each may take `seconds`, and one that is stopped is not rerun."""
    stopped: dict[int, CellRun] = {}
    for _ in range(_MOST_RUNAWAYS):
        kernel = Supervisor(sandbox.start_process(), sandbox.listener, sandbox.limits, _CELL_RUNS)
        try:
            if (
                kernel.ask(start, Allowance(together=sandbox.limits.wall_seconds))
                or not kernel.reply
            ):
                raise SandboxError("IPython could not be started")
            runs = []
            for n, cell in enumerate(cells):
                runs.append(stopped[n] if n in stopped else _run_cell(kernel, cell, seconds))
                if runs[-1].seen.error == STOPPED:
                    stopped[n] = runs[-1]
                if kernel.reply is None:
                    break
            else:
                return runs
        finally:
            kernel.end()
    raise SandboxError(f"{_MOST_RUNAWAYS} cells ended the Python that was running them")


def _run_cell(kernel: Supervisor[CellRun], cell: RunCell, seconds: float) -> CellRun:
    reason = kernel.ask(cell, Allowance(together=seconds))
    if reason and sys.platform != "win32":
        # As in Jupyter, an interrupt keeps all that the notebook has defined.
        with suppress(OSError):
            os.kill(kernel.process.pid, signal.SIGINT)
        kernel.reason_to_stop(Allowance(together=_SECONDS_TO_STOP))
    if (run := kernel.reply) is None:
        return CellRun(seen=Observation(error=STOPPED, message=reason or CRASHED))
    if reason and run.seen.error:
        run.seen = run.seen._replace(error=STOPPED, message=reason)
    return run
