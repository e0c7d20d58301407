"""Keeps a student's code from hanging, flooding or closing whatever runs it."""

import builtins
import ctypes
import io
import sys
import threading
import time
from collections.abc import Callable, Iterable, MutableMapping
from contextlib import ExitStack
from typing import Any, ClassVar, NoReturn, Self, TypeVar

from tabletop.engine.escape import Escape, call

T = TypeVar("T")
Namespace = MutableMapping[str, Any]

KEPT_CHARACTERS = 200_000
# Many calls that each finish just in time must not add up to a hang.
CALLS_WORTH_OF_TIME = 20
_POLL_SECONDS = 0.02
_REAL_SLEEP = time.sleep


class Stopped(Escape):
    """The code had to be stopped."""

    reason = "it was stopped"

    def __str__(self) -> str:
        return self.reason


class RanTooLong(Stopped):
    reason = "it ran for too long, so a loop may never end"


class PrintedTooMuch(Stopped):
    reason = "it kept on printing, so a loop may never end"


class _Withdrawn(BaseException):
    pass


class Capture(io.TextIOBase):
    """A stand-in for stdout that keeps the start of what is printed, and ends a flood."""

    encoding = "utf-8"

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._parts: list[str] = []
        self._size = 0

    def write(self, text: str) -> int:
        if self._size < KEPT_CHARACTERS:
            self._parts.append(str.__getitem__(text, slice(KEPT_CHARACTERS - self._size)))
        self._size += len(text)
        if self._size > self._limit:
            raise PrintedTooMuch
        return len(text)

    def close(self) -> None:
        """Stay open: later calls print here too."""

    def take(self) -> str:
        """What was printed since the last take."""
        if not self._size:
            return ""
        text = "".join(self._parts)
        self._parts, self._size = [], 0
        return text


class Guard:
    """Inside `with Guard() as guard`, `guard.run(f)` raises `Stopped` if `f` runs away.

    Printing is captured, `input` raises, `exit` raises `SystemExit` and `sleep` returns at
    once. `namespaces` are the student's globals, which may hold those under other names.
    A watching thread does the stopping, since signals reach neither Windows nor the thread
    in which JupyterLab handles a click.
    """

    active: ClassVar["Guard | None"] = None

    def __init__(
        self,
        namespaces: Iterable[Namespace] = (),
        cpu_seconds: float = 1.0,
        wall_seconds: float = 30.0,
        output_characters: int = 2_000_000,
    ) -> None:
        self.output = Capture(output_characters)
        self._errors = Capture(output_characters)
        self._namespaces = list(namespaces)
        self._cpu_seconds, self._wall_seconds = cpu_seconds, wall_seconds
        self._calls = 0
        self._began = time.process_time()
        self._running = self._interrupted = False
        self._lock = threading.Lock()
        self._done = threading.Event()
        self._undo = ExitStack()

    def __enter__(self) -> Self:
        self._thread = ctypes.c_ulong(threading.get_ident())
        self._undo.callback(setattr, Guard, "active", Guard.active)
        Guard.active = self
        self._swap(vars(sys), stdout=self.output, stderr=self._errors, stdin=io.StringIO())
        self._swap(vars(builtins), input=_no_input, exit=sys.exit, quit=sys.exit)
        self._swap(vars(builtins), display=self._display)
        self._swap(vars(time), sleep=_no_sleep)
        for namespace in self._namespaces:
            self._swap(namespace, **_stand_ins(namespace))
        watcher = threading.Thread(target=self._watch, daemon=True)
        watcher.start()
        self._undo.callback(watcher.join)
        self._undo.callback(self._done.set)
        return self

    def __exit__(self, *exception: object) -> None:
        self._undo.close()

    def begin_batch(self) -> None:
        """Renew the time that the calls from here on may take together."""
        self._began = time.process_time()

    def run(self, function: Callable[[], T]) -> T:
        """Call `function` with a fresh allowance of time."""
        self._calls += 1
        sys.stdout, sys.stderr = self.output, self._errors
        try:
            self._running = True
            return call(function)
        finally:
            self._running = False
            with self._lock:
                if self._interrupted:
                    self._interrupted = False
                    self._withdraw_interruption()
            self._errors.take()

    def _withdraw_interruption(self) -> None:
        """Replace one that is still on its way, and take delivery of the replacement.

        Cancelling it leaves a flag set in Python 3.11, which then hangs as soon as it traces.
        """
        try:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(self._thread, ctypes.py_object(_Withdrawn))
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
                now - cpu > self._cpu_seconds
                or now - self._began > self._cpu_seconds * CALLS_WORTH_OF_TIME
                or time.monotonic() - wall > self._wall_seconds
            ):
                self._interrupt(calls)

    def _interrupt(self, calls: int) -> None:
        with self._lock:
            if self._running and calls == self._calls:
                self._interrupted = True
                stop = ctypes.py_object(RanTooLong)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(self._thread, stop)

    def _swap(self, namespace: Namespace, **values: object) -> None:
        for name, value in values.items():
            if name in namespace:
                self._undo.callback(namespace.__setitem__, name, namespace[name])
            else:
                self._undo.callback(namespace.pop, name, None)
            namespace[name] = value

    def _display(self, *values: object, **options: object) -> None:
        print(*values, sep="\n")


def _stand_ins(namespace: Namespace) -> dict[str, object]:
    found: dict[str, object] = {}
    for name, value in list(namespace.items()):
        if value is _REAL_SLEEP:
            found[name] = _no_sleep
        elif type(value).__name__.endswith("ExitAutocall"):
            # IPython's own `exit` would shut the kernel down.
            found[name] = sys.exit
    return found


def _no_input(prompt: object = "") -> NoReturn:
    raise EOFError("input() was called, but nobody is there to type a reply")


def _no_sleep(seconds: float) -> None:
    """A pause for effect costs no time."""
