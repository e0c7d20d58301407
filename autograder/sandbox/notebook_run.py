"""Runs one notebook's cells in order, in a process that is started again if a cell ends it."""

import os
import signal
import sys
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress

import msgspec

from autograder.sandbox.inside.cell_messages import CellRun, RunCell, Start
from autograder.sandbox.inside.messages import receive, send
from autograder.sandbox.processes import Process, SandboxError
from autograder.sandbox.runner import Sandbox
from autograder.sandbox.session import CRASHED
from autograder.sandbox.watch import reason_to_interrupt
from tabletop.engine.observation import STOPPED, Observation

_MOST_RESTARTS = 20
_SECONDS_TO_STOP = 2


def run_cells(
    sandbox: Sandbox, start: Start, cells: Sequence[RunCell], seconds: float
) -> list[CellRun]:
    """Each cell may take `seconds`. One that had to be stopped is not run a second time."""
    stopped: dict[int, CellRun] = {}
    for _ in range(_MOST_RESTARTS):
        process = sandbox.start_process()
        try:
            kernel = _Kernel(sandbox, process, start)
            runs = []
            for n, cell in enumerate(cells):
                runs.append(stopped[n] if n in stopped else kernel.run(cell, seconds))
                if runs[-1].seen.error == STOPPED:
                    stopped[n] = runs[-1]
                if kernel.is_lost:
                    break
            else:
                return runs
        finally:
            process.end()
            for stream in (process.requests, process.replies):
                with suppress(OSError):
                    stream.close()
    raise SandboxError(f"{_MOST_RESTARTS} cells ended the Python that was running them")


class _Kernel:
    def __init__(self, sandbox: Sandbox, process: Process, start: Start) -> None:
        self._sandbox, self._process = sandbox, process
        self.is_lost = False
        ready = self._ask(start)
        if self._wait(ready, sandbox.limits.wall_seconds) or not ready.result():
            raise SandboxError("IPython could not be started")

    def run(self, cell: RunCell, seconds: float) -> CellRun:
        pending = self._ask(cell)
        reason = self._wait(pending, seconds)
        if reason and sys.platform != "win32":
            # As in Jupyter, an interrupt keeps all that the notebook has defined.
            with suppress(OSError):
                os.kill(self._process.pid, signal.SIGINT)
            self._wait(pending, _SECONDS_TO_STOP)
        if not pending.done() or (run := pending.result()) is None:
            self.is_lost = True
            return CellRun(seen=Observation(error=STOPPED, message=reason or CRASHED))
        if reason and run.seen.error:
            run.seen = run.seen._replace(error=STOPPED, message=reason)
        return run

    def _wait(self, pending: Future[CellRun | None], seconds: float) -> str:
        return reason_to_interrupt(pending, self._process.pid, self._sandbox.limits, seconds)

    def _ask(self, request: Start | RunCell) -> Future[CellRun | None]:
        return self._sandbox.listener.submit(self._exchange, request)

    def _exchange(self, request: Start | RunCell) -> CellRun | None:
        with suppress(OSError, EOFError, ValueError, RecursionError, msgspec.DecodeError):
            send(self._process.requests, request)
            return msgspec.json.decode(receive(self._process.replies), type=CellRun)
        return None
