"""What instructors run. The names in `__all__` are public; the modules behind them are not."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that `boneyard --help` answers at once.
_HOMES = {
    "Check": "tabletop.verdicts.checks",
    "Exercise": "autograder.exercises._exercise",
    "Trial": "tabletop.verdicts.checks",
    "verify": "autograder.grader.verification",
}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'autograder' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
