"""What running a scenario showed, as plain data."""

import builtins
import math
import numbers
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from tabletop.engine.frames import students_line
from tabletop.engine.guard import Stopped

STOPPED = "Stopped"
OUT_OF_MEMORY = "it used up its memory, so something may grow for ever"
_SEQUENCES = (list, tuple, deque)
_MOST_ITEMS = 20_000
_MOST_CHARACTERS = 200_000


class CourseImportError(ImportError):
    """Graded code imported a part of the course."""


class Observation(NamedTuple):
    """The value of a scenario's last line, or the error that came first.

    `error` names a built-in exception, or is `STOPPED`. `step` is the scenario's statement
    at which it came; `line`, `line_number` and `function` place it in the student's code.
    `error_class` is the name of the exception's own class.
    """

    value: Any = None
    printed: str = ""
    error: str = ""
    message: str = ""
    step: int = 0
    line: str = ""
    line_number: int = 0
    function: str = ""
    error_class: str = ""

    def raised(self, kind: type[BaseException]) -> bool:
        return self.error_class == kind.__name__


# One observation for each scenario, in order. The list ends early after a `STOPPED` one.
Observer = Callable[[Sequence[str]], list[Observation]]


def observed_error(error: BaseException, printed: str = "", step: int = 0) -> Observation:
    """An exception as an observation."""
    message = ""
    with suppress(Exception):
        message = OUT_OF_MEMORY if isinstance(error, MemoryError) else str(error)[:500]
    place, kind = students_line(error), type(error).__name__[:100]
    return Observation(None, printed, _error_name(error), message, step, *place, kind)


def as_data(value: object) -> Any:
    """A value as None, a bool, a number, text or a list. Anything else is `{"object": type}`.

    No method of the student's takes part in a later comparison.
    """
    if value is None or type(value) is bool:
        return value
    return _as_data(value, [_MOST_ITEMS], 0)


def _as_data(value: Any, room: list[int], depth: int) -> Any:
    kind = type(value)
    if value is None or kind is bool:
        return value
    if issubclass(kind, str):
        return str.__getitem__(value, slice(_MOST_CHARACTERS))
    if kind is int:
        return value if -(2**63) < value < 2**63 else {"object": "huge number"}
    if issubclass(kind, _SEQUENCES) and depth < 8:
        room[0] -= len(value)
        if room[0] >= 0:
            return [_as_data(item, room, depth + 1) for item in value]
    elif issubclass(kind, numbers.Integral):
        return _as_data(int(value), room, depth)
    elif issubclass(kind, numbers.Real) and math.isfinite(value):
        return float(value)
    elif kind.__module__ == "numpy" and hasattr(value, "tolist") and depth < 8:
        return _as_data(value.tolist(), room, depth + 1)
    return {"object": kind.__name__[:100]}


def _error_name(error: BaseException) -> str:
    """The nearest built-in class, so that a frozen dataclass raises `AttributeError` too."""
    if isinstance(error, Stopped | MemoryError):
        return STOPPED
    return str(next(c for c in type(error).__mro__ if vars(builtins).get(c.__name__) is c).__name__)
