"""Two ways to stop code that runs for too long: a watching thread, and a count of its steps."""

import sys
import threading
import time
from contextlib import ExitStack
from typing import NamedTuple

from tabletop.engine.frames import Escape

# Many calls that each finish just in time must not add up to a hang.
CALLS_WORTH_OF_TIME = 20
# A step is a jump or a call. A browser's Python counts about this many in a second.
STEPS_A_SECOND = 1_500_000
_STEPS_BETWEEN_LOOKS = 2_000
_POLL_SECONDS = 0.02


class Stopped(Escape):
    """The code had to be stopped."""

    reason = "it was stopped"

    def __str__(self) -> str:
        return self.reason


class RanTooLong(Stopped):
    reason = "it ran for too long, so a loop may never end"


class PrintedTooMuch(Stopped):
    reason = "it kept on printing, so a loop may never end"


class Allowance(NamedTuple):
    """What one call may take."""

    cpu_seconds: float
    wall_seconds: float


class _Withdrawn(BaseException):
    pass


class Watcher:
    """Stops a call from a thread, which costs the code nothing while it runs.

    Signals reach neither Windows nor the thread in which JupyterLab handles a click.
    """

    def __init__(self, allowance: Allowance) -> None:
        self.allowance = allowance
        self._calls = 0
        self._began = time.process_time()
        self.running = self._interrupted = False
        self._lock = threading.Lock()
        self._done = threading.Event()

    def start(self, undo: ExitStack) -> None:
        import ctypes

        self._ctypes, self._thread = ctypes, threading.get_ident()
        watcher = threading.Thread(target=self._watch, daemon=True)
        watcher.start()
        undo.callback(watcher.join)
        undo.callback(self._done.set)

    def begin_batch(self) -> None:
        self._began = time.process_time()

    def begin_call(self) -> None:
        self._calls += 1

    def end_call(self) -> None:
        with self._lock:
            if self._interrupted:
                self._interrupted = False
                self._withdraw_interruption()

    def _raise_in_thread(self, kind: type[BaseException]) -> None:
        ctypes = self._ctypes
        thread = ctypes.c_ulong(self._thread)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(kind))

    def _withdraw_interruption(self) -> None:
        """Replace one that is still on its way, and take delivery of the replacement.

        Cancelling it leaves a flag set in Python 3.11, which then hangs as soon as it traces.
        """
        try:
            self._raise_in_thread(_Withdrawn)
            while True:
                pass
        except _Withdrawn:
            pass

    def _watch(self) -> None:
        cpu = time.process_time()
        wall, calls = time.monotonic(), self._calls
        while not self._done.wait(_POLL_SECONDS):
            now = time.process_time()
            if calls != self._calls:
                cpu, wall, calls = now, time.monotonic(), self._calls
            if (
                now - cpu > self.allowance.cpu_seconds
                or now - self._began > self.allowance.cpu_seconds * CALLS_WORTH_OF_TIME
                or time.monotonic() - wall > self.allowance.wall_seconds
            ):
                with self._lock:
                    if self.running and calls == self._calls:
                        self._interrupted = True
                        self._raise_in_thread(RanTooLong)


class StepCounter:
    """Stops a call by counting with `sys.monitoring`, for a browser, which has no threads."""

    def __init__(self, allowance: Allowance) -> None:
        self.allowance = allowance
        self.running = False
        self._until_look = _STEPS_BETWEEN_LOOKS
        self._in_call = self._in_batch = 0
        self._began = time.monotonic()

    def start(self, undo: ExitStack) -> None:
        monitoring = vars(sys)["monitoring"]
        free = [tool for tool in (4, 3, 2, 1, 5, 0) if monitoring.get_tool(tool) is None]
        if not free:
            raise RuntimeError("Python's monitors are all in use. Restart the kernel.")
        tool, events = free[0], monitoring.events
        monitoring.use_tool_id(tool, "tabletop")
        undo.callback(monitoring.free_tool_id, tool)
        for event in (events.JUMP, events.PY_START):
            monitoring.register_callback(tool, event, self._step)
            undo.callback(monitoring.register_callback, tool, event, None)
        monitoring.set_events(tool, events.JUMP | events.PY_START)
        undo.callback(monitoring.set_events, tool, 0)

    def begin_batch(self) -> None:
        self._in_batch = 0

    def begin_call(self) -> None:
        self._in_call, self._began = 0, time.monotonic()

    def end_call(self) -> None:
        """Nothing is ever on its way."""

    def _step(self, code: object, at: int, to: int = 0) -> None:
        self._until_look -= 1
        if self._until_look:
            return
        self._until_look = _STEPS_BETWEEN_LOOKS
        self._in_call += _STEPS_BETWEEN_LOOKS
        self._in_batch += _STEPS_BETWEEN_LOOKS
        most = self.allowance.cpu_seconds * STEPS_A_SECOND
        if self.running and (
            self._in_call > most
            or self._in_batch > most * CALLS_WORTH_OF_TIME
            or time.monotonic() - self._began > self.allowance.wall_seconds
        ):
            raise RanTooLong


def stopper_for(allowance: Allowance) -> Watcher | StepCounter:
    """Counting slows code several times over in Python 3.11, so it is kept for the browser."""
    return (StepCounter if sys.platform == "emscripten" else Watcher)(allowance)
