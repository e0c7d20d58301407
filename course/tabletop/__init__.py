"""The students' kit. The names in `__all__` are public; the modules behind them are not."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that the grader's sandbox can import `tabletop.engine` alone.
_HOMES = {
    "check": "tabletop.lesson.checking",
    "draw": "tabletop.drawing",
    "earlier": "tabletop.lesson.earlier",
    "pack": "tabletop.lesson.packing",
    "panel": "tabletop.lesson.checking",
    "plot": "tabletop.drawing.plots",
    "progress": "tabletop.lesson.progress",
    "rehearse": "tabletop.engine.rehearsal",
    "summary": "tabletop.lesson.progress",
    "watch": "tabletop.lesson.checking",
}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tabletop' has no attribute {name!r}")
    if name == "check":
        import_module("tabletop.lesson.report").begin_lesson()
    if name in ("check", "pack", "progress"):
        import_module("tabletop.lesson.handouts").carry_work_over()
    return getattr(import_module(_HOMES[name]), name)
