"""Tells the student's own lines from everyone else's, and leaves them past any bare `except:`."""

import ast
import linecache
import sys
import traceback
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any, TypeVar

STUDENT_FILE = "<your "
# Lesson 10 gives this class in a cell, and no fault is in it.
GIVEN_CLASS = "dice_game"

T = TypeVar("T")


def is_students(frame: FrameType) -> bool:
    """Is this frame running a notebook cell, live or loaded from a saved file?"""
    return (
        frame.f_code.co_filename.startswith(STUDENT_FILE)
        or frame.f_globals.get("__name__") == "__main__"
    )


def students_line(error: BaseException) -> tuple[str, int, str]:
    """The text, number and function of the student's last line before an error.

    Where endless code is stopped is chance. So for recursion it is the first line that came
    round again, and for a loop its `while`.
    """
    path = traceback.walk_tb(error.__traceback__)
    places = [(frame.f_code, number) for frame, number in path if is_students(frame) and number]
    places = [each for each in places if not each[0].co_qualname.startswith(f"{GIVEN_CLASS}.")]
    if isinstance(error, RecursionError):
        places = [place for place, times in Counter(places).items() if times > 2][:1] or places
    elif isinstance(error, Escape):
        loops = [(code, n) for code, at in places for n in _loops_round(_cell_of(code), at)]
        places = loops or places
    for code, number in places[-1:]:
        return linecache.getline(code.co_filename, number).strip()[:300], number, code.co_qualname
    return "", 0, ""


def is_beside_code(error: BaseException) -> bool:
    """Was it raised by the student's function, in which that `raise` is not all there is?"""
    frames = [*traceback.walk_tb(error.__traceback__)][-1:]
    return any(
        _has_more(_cell_of(frame.f_code), number)
        for frame, number in frames
        if is_students(frame) and number
    )


def _has_more(cell: str, number: int) -> bool:
    for node in _blocks_round(cell, number):
        if isinstance(node, ast.FunctionDef):
            body = node.body[ast.get_docstring(node) is not None :]
            return len(body) > 1 or not all(isinstance(each, ast.Raise) for each in body)
    return False


def _loops_round(cell: str, number: int) -> list[int]:
    return [node.lineno for node in _blocks_round(cell, number) if isinstance(node, ast.While)]


@lru_cache(maxsize=64)
def _blocks_round(cell: str, number: int) -> list[ast.FunctionDef | ast.While]:
    """Those that hold this line, from the outside in."""
    with suppress(SyntaxError, ValueError):
        nodes = ast.walk(ast.parse(cell))
        blocks = (each for each in nodes if isinstance(each, ast.FunctionDef | ast.While))
        return [each for each in blocks if each.lineno <= number <= (each.end_lineno or 0)]
    return []


def _cell_of(code: CodeType) -> str:
    return "".join(linecache.getlines(code.co_filename))


class Escape(BaseException):
    """Raised again at the student's next line if they catch it, until `call` is left."""

    def __init__(self, *args: object) -> None:
        super().__init__(*args)
        inside = _frames_inside_call()
        if inside:
            sys.settrace(lambda frame, event, arg: None)
        for frame in inside:
            frame.f_trace = self._raise_again

    def _raise_again(self, frame: FrameType, event: str, arg: object) -> Any:
        if event == "line":
            raise self
        return self._raise_again


def call(function: Callable[[], T]) -> T:
    """Call something that an `Escape` may leave."""
    tracer = sys.gettrace()
    try:
        return function()
    finally:
        if sys.gettrace() is not tracer:
            sys.settrace(tracer)


def _frames_inside_call() -> list[FrameType]:
    frames: list[FrameType] = []
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        if frame.f_code is call.__code__:
            return frames
        if is_students(frame):
            frames.append(frame)
        frame = frame.f_back
    return []
