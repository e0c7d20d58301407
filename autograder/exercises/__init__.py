"""The hidden checks. Each `<name>.py` is an exercise, here or in a course folder's exercises/."""

import runpy
from functools import cache
from importlib import import_module
from pathlib import Path

from autograder.course.folder import EXERCISES
from autograder.errors import BoneyardError
from autograder.exercises._exercise import Exercise


def _names_in(folder: Path) -> list[str]:
    """A file whose name starts with an underscore is a helper."""
    return sorted(path.stem for path in folder.glob("[!_.]*.py"))


BUILT_IN = _names_in(Path(__file__).parent)


def added_names(root: Path) -> list[str]:
    """The exercises in a course folder's own exercises/."""
    return _names_in(root / EXERCISES)


def find_exercise(name: str, root: Path | None = None) -> Exercise | None:
    """An exercise, or None. A course folder's `exercises/<name>.py` comes before a built-in.

    A built-in sets `EXERCISE`, or `for_course(root)` if it differs from course to course.
    """
    if root and name in added_names(root):
        path = root / EXERCISES / f"{name}.py"
        return _added(path, path.read_bytes())
    if name not in BUILT_IN:
        return None
    module = import_module(f"{__name__}.{name}")
    exercise: Exercise = (
        module.for_course(root) if hasattr(module, "for_course") else module.EXERCISE
    )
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
