"""Computer players, on plain tuples and numbers. Graded code cannot use them.

The names in `__all__` are public; the modules behind them are not.
"""

from importlib import import_module
from typing import Any

# Loaded on first use, since Pig's need NumPy, and most grading does not.
_HOMES = {
    "heaviest_player": "opponents",
    "match": "matches",
    "random_player": "opponents",
    "strong_player": "opponents",
    "turn_scores": "pig_exact",
    "win_chance": "pig_exact",
}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
