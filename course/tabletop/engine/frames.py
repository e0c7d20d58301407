"""Tells the student's own lines from everyone else's."""

import linecache
import traceback
from types import FrameType

STUDENT_FILE = "<your "


def is_students(frame: FrameType) -> bool:
    """Is this frame running a notebook cell, live or loaded from a saved file?"""
    return (
        frame.f_code.co_filename.startswith(STUDENT_FILE)
        or frame.f_globals.get("__name__") == "__main__"
    )


def students_line(error: BaseException) -> tuple[str, int, str]:
    """The text, number and function of the student's last line before an error."""
    for frame, number in reversed(list(traceback.walk_tb(error.__traceback__))):
        if is_students(frame) and number:
            text = linecache.getline(frame.f_code.co_filename, number).strip()
            return text[:300], number, frame.f_code.co_qualname
    return "", 0, ""
