"""What running a scenario showed, as plain data, so that no method of the student's is compared."""

import builtins
import dataclasses
import math
import numbers
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dis import opmap
from typing import Any, NamedTuple

from tabletop.engine.frames import is_beside_code, students_line
from tabletop.engine.guard import Stopped
from tabletop.engine.state import is_own

STOPPED = "Stopped"
OUT_OF_MEMORY = "it used up its memory, so something may grow for ever"
_LEFT_IN = "the outline's raise line is still there, beside the rest of the function"

MOST_ITEMS = 20_000
MOST_CHARACTERS = 200_000
DEEPEST = 30
# The letter for each kind of sequence. NumPy's arrays are "a".
_SEQUENCES = {list: "l", tuple: "t", deque: "q"}


class CourseImportError(ImportError):
    """Graded code imported a part of the course."""


class Observation(NamedTuple):
    """The value of a scenario's last line, or the error that came first.

    `error` names a built-in exception, or is `STOPPED`. `step` is the scenario's statement
    at which it came; `line`, `line_number` and `function` place it in the student's code.
    `error_class` is the name of the exception's own class, and `bases` are those that it extends.
    It is `on_purpose` if a `raise` in the answer gave it. `value` and `kinds` are from `as_data`.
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
    bases: str = ""
    on_purpose: bool = False

    def raised(self, kind: type[BaseException]) -> bool:
        return self.error_class == kind.__name__

    @property
    def is_outline(self) -> bool:
        """Did it come to a function that is not written at all?"""
        return self.error == "NotImplementedError" and self.message != _LEFT_IN


# One observation for each scenario, in order. The list ends early after a `STOPPED` one.
Observer = Callable[[Sequence[str]], list[Observation]]


def observed_value(value: Any, kinds: str, printed: str) -> Observation:
    """In a third of the time that `Observation(...)` takes."""
    return tuple.__new__(Observation, (value, printed, "", "", 0, "", 0, "", "", kinds, "", False))


def observed_error(error: BaseException, printed: str = "", step: int = 0) -> Observation:
    """An exception as an observation."""
    message = ""
    with suppress(Exception):
        message = OUT_OF_MEMORY if isinstance(error, MemoryError) else str(error)[:500]
    if isinstance(error, RecursionError):
        message = "maximum recursion depth exceeded"  # Its own words vary with where it struck.
    elif type(error) is NotImplementedError and not message and is_beside_code(error):
        message = _LEFT_IN
    place, kind = students_line(error), type(error).__name__[:100]
    bases = " ".join(each.__name__ for each in type(error).__mro__[1:-1])[:1000]
    name, on_purpose = _error_name(error), _is_on_purpose(error)
    return Observation(None, printed, name, message, step, *place, kind, "", bases, on_purpose)


def _is_on_purpose(error: BaseException) -> bool:
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if last is None or not is_own(last.tb_frame.f_globals):
        return False
    code = last.tb_frame.f_code
    # "<string>" is code that a library wrote, as for a frozen dataclass.
    is_written = code.co_filename not in ("<scenario>", "<string>")
    return is_written and code.co_code[last.tb_lasti] == opmap["RAISE_VARARGS"]


def _error_name(error: BaseException) -> str:
    """The nearest built-in class, so that a frozen dataclass raises `AttributeError` too."""
    if isinstance(error, Stopped | MemoryError):
        return STOPPED
    return str(next(c for c in type(error).__mro__ if vars(builtins).get(c.__name__) is c).__name__)


def as_data(value: object) -> tuple[Any, str]:
    """The data, and a letter for each of its lists in turn, which says what sequence it was."""
    if _is_data(value):
        return value, ""
    if type(value) is tuple and len(value) <= MOST_ITEMS and all(map(_is_data, value)):
        return [*value], "t"
    reader = _Reader()
    return reader.read(value, 0), "".join(reader.kinds)


def _is_data(value: Any) -> bool:
    if (kind := type(value)) is str:
        return len(value) <= MOST_CHARACTERS
    return kind is bool or value is None or (kind is int and -(2**63) < value < 2**63)


class _Reader:
    def __init__(self) -> None:
        self.room = MOST_ITEMS
        self.kinds: list[str] = []

    def read(self, value: Any, depth: int) -> Any:
        if _is_data(value):
            return value
        if (kind := type(value)) is int:
            return _text("int", hex(value))
        if issubclass(kind, str):
            return str.__getitem__(value, slice(MOST_CHARACTERS))
        if issubclass(kind, (list, tuple, deque)):
            if self._fits(value, depth):
                self.kinds.append(_SEQUENCES.get(kind) or ("t" if issubclass(kind, tuple) else "l"))
                return [self.read(item, depth + 1) for item in value]
        elif (found := self._other(value, depth + 1)) is not None:
            return found
        return {"object": kind.__name__[:100]}

    def _other(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if issubclass(kind, numbers.Integral):
            return self.read(int(value), depth)
        if issubclass(kind, numbers.Real):
            return float(value) if math.isfinite(value) else {"float": str(float(value))}
        if issubclass(kind, complex):
            return {"complex": [self.read(part, depth) for part in (value.real, value.imag)]}
        if issubclass(kind, (bytes, bytearray)):
            return _text("bytes", bytes(value).hex())
        if issubclass(kind, dict) and self._fits(value, depth):
            return {"dict": self._pairs(value.items(), depth)}
        if issubclass(kind, (set, frozenset)) and self._fits(value, depth):
            return {"set": self._members(value, depth)}
        if dataclasses.is_dataclass(kind) and self._fits(fields := dataclasses.fields(kind), depth):
            held = [(f.name, getattr(value, f.name, None)) for f in fields if f.compare]
            return {"dataclass": kind.__name__[:100], "fields": self._pairs(held, depth)}
        if kind.__module__ == "numpy" and hasattr(value, "tolist") and depth < DEEPEST:
            at, data = len(self.kinds), self.read(value.tolist(), depth)
            self.kinds[at : at + 1] = ["a"] if isinstance(data, list) else []
            return data
        return None

    def _fits(self, items: Any, depth: int) -> bool:
        self.room -= len(items)
        return self.room >= 0 and depth < DEEPEST

    def _pairs(self, pairs: Iterable[tuple[Any, Any]], depth: int) -> list[Any]:
        return [[self.read(key, depth), self.read(value, depth)] for key, value in pairs]

    def _members(self, members: Iterable[Any], depth: int) -> list[Any]:
        """In an order that does not depend on hashing."""
        before, found = self.kinds, []
        for member in members:
            self.kinds = []
            found.append((self.read(member, depth), self.kinds))
        found.sort(key=lambda each: (len(text := repr(each[0])), text))
        self.kinds = before + [kind for _, kinds in found for kind in kinds]
        return [data for data, _ in found]


def _text(kind: str, text: str) -> dict[str, str]:
    return {kind: text} if len(text) < MOST_CHARACTERS else {"object": kind}
