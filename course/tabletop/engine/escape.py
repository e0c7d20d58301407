"""Leaves a student's code by an exception that their bare `except:` cannot hold on to."""

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any, TypeVar

from tabletop.engine.frames import is_students

T = TypeVar("T")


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
