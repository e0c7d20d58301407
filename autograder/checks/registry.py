"""Every exercise by name: the course's own, and any that an instructor has added."""

import runpy
from functools import cache
from importlib import import_module
from pathlib import Path

from autograder.checks.exercise import Exercise
from autograder.errors import BoneyardError

BUILT_IN = ("domino", "hand", "board", "game", "play_pig", "pig", "pig_strategy", "domino_player")
ADDED_FOLDER = "exercises"


def exercise_names(root: Path | None = None) -> list[str]:
    """The built-in exercises, then those of the course folder `root`."""
    added = sorted(root.glob(f"{ADDED_FOLDER}/[!_.]*.py")) if root else []
    return list(dict.fromkeys([*BUILT_IN, *(path.stem for path in added)]))


def find_exercise(name: str, root: Path | None = None) -> Exercise | None:
    """An exercise, or None. A course folder's `exercises/<name>.py` comes before a built-in."""
    if name not in exercise_names(root):
        return None
    if root and (path := root / ADDED_FOLDER / f"{name}.py").is_file():
        return _added(path, path.read_bytes())
    exercise: Exercise = import_module(f"autograder.checks.{name}").EXERCISE
    return exercise


@cache
def _added(path: Path, content: bytes) -> Exercise:
    """`content` is there for the cache, so that an edited file is read again."""
    try:
        exercise = runpy.run_path(str(path)).get("EXERCISE")
    except Exception as error:
        raise BoneyardError(
            f"{path} cannot be loaded ({type(error).__name__}: {error}). Put that right first."
        ) from error
    if not isinstance(exercise, Exercise) or exercise.name != path.stem:
        raise BoneyardError(f'{path} must set `EXERCISE = Exercise("{path.stem}", ...)`.')
    return exercise
