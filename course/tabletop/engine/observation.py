"""What running a scenario showed, as plain data."""

import builtins
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from tabletop.engine.frames import students_line
from tabletop.engine.guard import Stopped

STOPPED = "Stopped"
OUT_OF_MEMORY = "it used up its memory, so something may grow for ever"


class CourseImportError(ImportError):
    """Graded code imported a part of the course."""


class Observation(NamedTuple):
    """The value of a scenario's last line, or the error that came first.

    `error` names a built-in exception, or is `STOPPED`. `step` is the scenario's statement
    at which it came; `line`, `line_number` and `function` place it in the student's code.
    `error_class` is the name of the exception's own class. `value` and `kinds` are as
    `plain_data.as_data` gives them.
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
    kinds: str = ""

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


def _error_name(error: BaseException) -> str:
    """The nearest built-in class, so that a frozen dataclass raises `AttributeError` too."""
    if isinstance(error, Stopped | MemoryError):
        return STOPPED
    return str(next(c for c in type(error).__mro__ if vars(builtins).get(c.__name__) is c).__name__)
