"""One student's answers, loaded in a process that is started again whenever it is lost."""

import signal
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Self, TypeVar

import msgspec

from autograder.sandbox.inside.messages import (
    At,
    Confined,
    EditsTried,
    Load,
    Observe,
    Observed,
    RanAway,
    Ready,
    Reply,
    Request,
    TryEdits,
    receive,
    send,
)
from autograder.sandbox.processes import Process, SandboxError
from autograder.sandbox.watch import reason_to_stop
from tabletop.engine.bench import RUNAWAY_STEPS, Job, Tried
from tabletop.engine.guard import RanTooLong
from tabletop.engine.loading import Place, Problem, Source
from tabletop.engine.observation import STOPPED, Observation

if TYPE_CHECKING:
    from autograder.sandbox.runner import Sandbox

R = TypeVar("R", Ready, Observed, EditsTried)

CRASHED = "it ended the Python that was running it"
_MOST_RUNAWAYS = 20
_REPLIES: msgspec.json.Decoder[Reply] = msgspec.json.Decoder(Reply)


class _Lost(Exception):
    """The process died, or had to be killed. The message says why."""


class Session:
    """`problems` are the statements that failed to load."""

    def __init__(self, sandbox: "Sandbox", sources: Sequence[Source]) -> None:
        self._sandbox, self._sources = sandbox, list(sources)
        self._process: Process | None = None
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
            copies = self._ask(self._running(), request, EditsTried, one_step=False).copies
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
        observed = self._ask(process, request, Observed, len(scenarios) == 1).observations
        stopped = bool(observed) and observed[-1].error == STOPPED
        if stopped or len(observed) != len(scenarios):
            self._end()
            if not stopped or len(observed) > len(scenarios):
                raise _Lost(CRASHED)
        return observed

    def _running(self) -> Process:
        while self._process is None:
            runaways = self._runaways()
            if len(runaways) > _MOST_RUNAWAYS:
                raise SandboxError(f"more than {_MOST_RUNAWAYS} statements had to be stopped")
            self._confined, self._at, self._process = False, None, self._sandbox.start_process()
            request = Load(self._sandbox.folder, self._sources, list(runaways))
            try:
                ready = self._ask(self._process, request, Ready, one_step=True)
            except _Lost as lost:
                self._note_runaway(str(lost), runaways)
            else:
                stopped = [Problem(place[0], seen) for place, seen in runaways.items()]
                self.problems = stopped + ready.problems
        return self._process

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

    def _ask(self, process: Process, request: Request, kind: type[R], one_step: bool) -> R:
        pending = self._sandbox.listener.submit(self._exchange, process, request)
        try:
            reason = reason_to_stop(pending, process.pid, self._sandbox.limits, one_step)
        except BaseException:
            self._end()
            raise
        reply = None if reason else pending.result()
        if isinstance(reply, kind):
            return reply
        timed_out = self._end() == -getattr(signal, "SIGPROF", 0) != 0
        if isinstance(reply, RanAway):
            reason = reply.reason
        raise _Lost(reason or (RanTooLong.reason if timed_out else CRASHED))

    def _exchange(self, process: Process, request: Request) -> Reply | None:
        """Runs in a thread, so that a process which neither reads nor writes blocks nothing."""
        with suppress(OSError, EOFError, ValueError, RecursionError, msgspec.DecodeError):
            send(process.requests, request)
            while isinstance(reply := _REPLIES.decode(receive(process.replies)), Confined | At):
                self._confined = True
                self._at = reply if isinstance(reply, At) else None
            return reply
        return None

    def _end(self) -> int | None:
        process, self._process = self._process, None
        if process is None:
            return None
        try:
            return process.end()
        finally:
            for stream in (process.requests, process.replies):
                with suppress(OSError):
                    stream.close()
