"""Keeps a student's code from hanging, flooding or closing whatever runs it."""

import builtins
import io
import sys
import time
from collections.abc import Callable, Iterable, Iterator, MutableMapping
from contextlib import ExitStack, contextmanager
from typing import Any, ClassVar, NoReturn, Self, TypeVar

from tabletop.engine.frames import call, students_line
from tabletop.engine.stoppers import CALLS_WORTH_OF_TIME as CALLS_WORTH_OF_TIME
from tabletop.engine.stoppers import Allowance, stopper_for
from tabletop.engine.stoppers import PrintedTooMuch as PrintedTooMuch
from tabletop.engine.stoppers import RanTooLong as RanTooLong
from tabletop.engine.stoppers import Stopped as Stopped

T = TypeVar("T")
Namespace = MutableMapping[str, Any]

KEPT_CHARACTERS = 200_000
_REAL_SLEEP = time.sleep

Run = Callable[[Callable[[], Any]], Any]

_MOST_LINES = 12
_MOST_PRINTED = 5_000


class Capture(io.TextIOBase):
    """A stand-in for stdout that keeps the start of what is printed, and ends a flood."""

    encoding = "utf-8"

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._parts: list[str] = []
        self._size = 0
        self._stream = ""

    def hand_back(self, stream: str) -> None:
        """From now on, pass text to this stream of `sys`. A logging handler may still hold us."""
        self._stream = stream

    def write(self, text: str) -> int:
        if self._stream and (current := getattr(sys, self._stream)) is not self:
            return int(current.write(text))
        room, size = KEPT_CHARACTERS - self._size, len(text)
        if room > 0:
            is_whole = type(text) is str and size <= room
            self._parts.append(text if is_whole else str.__getitem__(text, slice(room)))
        self._size += size
        if self._size > self._limit:
            raise PrintedTooMuch
        return size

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
        self._stopper = stopper_for(Allowance(cpu_seconds, wall_seconds))
        self._undo = ExitStack()

    def __enter__(self) -> Self:
        try:
            self._take_over()
        except BaseException:
            self._undo.close()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self._undo.close()

    def begin_batch(self, cpu_seconds: float | None = None) -> None:
        """Renew the time that the calls from here on may take together, and perhaps each one's."""
        if cpu_seconds is not None:
            self._stopper.allowance = self._stopper.allowance._replace(cpu_seconds=cpu_seconds)
        self._stopper.begin_batch()

    def run(self, function: Callable[[], T]) -> T:
        """Call `function` with a fresh allowance of time."""
        stopper = self._stopper
        stopper.begin_call()
        sys.stdout, sys.stderr = self.output, self._errors
        try:
            stopper.running = True
            return call(function)
        finally:
            stopper.running = False
            stopper.end_call()
            self._errors.take()

    def renew(self) -> None:
        """Inside `run`, start what counts as another call."""
        self._stopper.begin_call()
        sys.stdout, sys.stderr = self.output, self._errors
        self._errors.take()

    def _take_over(self) -> None:
        self._undo.callback(setattr, Guard, "active", Guard.active)
        Guard.active = self
        self._undo.callback(self.output.hand_back, "stdout")
        self._undo.callback(self._errors.hand_back, "stderr")
        self._swap(vars(sys), stdout=self.output, stderr=self._errors, stdin=io.StringIO())
        self._swap(vars(builtins), input=_no_input, exit=sys.exit, quit=sys.exit)
        self._swap(vars(builtins), display=self._display)
        self._swap(vars(time), sleep=_no_sleep)
        for namespace in self._namespaces:
            self._swap(namespace, **_stand_ins(namespace))
        self._stopper.start(self._undo)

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


@contextmanager
def reporting_accidents(function: object, so_far: Callable[[], list[str]]) -> Iterator[Run]:
    """Gives `run`, which makes one call of the student's `function` and stops it if it hangs.

    An error keeps its type, but a notebook shows it as the lines of `so_far` and the student's
    own line, with none of the kit's frames. Inside a check this adds nothing.
    """
    if Guard.active is not None:
        yield lambda call: call()
        return
    guard = Guard([getattr(function, "__globals__", {})])
    printed = ""

    def run(call: Callable[[], Any]) -> Any:
        nonlocal printed
        guard.begin_batch()
        try:
            return guard.run(call)
        finally:
            printed += guard.output.take()[: _MOST_PRINTED + 1 - len(printed)]

    try:
        with guard:
            yield run
    except (Exception, Stopped) as error:
        report = [*_last(so_far()), *_accident(error)]
        vars(error)["_render_traceback_"] = lambda: report
        raise
    finally:
        more = "\n(The rest of what was printed is left out.)\n"
        print(printed[:_MOST_PRINTED], end=more if len(printed) > _MOST_PRINTED else "")


def _last(lines: list[str]) -> list[str]:
    left_out = ["…"] if len(lines) > _MOST_LINES else []
    return [*left_out, *(line[:300] for line in lines[-_MOST_LINES:])]


def _accident(error: BaseException) -> list[str]:
    line, number, function = students_line(error)
    kind = "Stopped" if isinstance(error, Stopped) else type(error).__name__
    place = [f"This was at line {number} of your cell, in {function}:", f"    {line}"]
    return [f"{kind}: {error}", *(place if line else [])]
