"""Brings a student's own earlier classes into a later lesson."""

from pathlib import Path
from typing import Any, NoReturn

from tabletop.display.telling import error_text
from tabletop.engine.loading import Loaded
from tabletop.exercises import exercises_with, recording
from tabletop.lesson.checking import NotYet
from tabletop.lesson.finding import notebooks_with, place_of
from tabletop.lesson.saved import checks_passing, load_saved, other_versions

_NO_LESSON = (
    "✗ No notebook in this folder has your `{}`, and no folder beside it has one. "
    "Put its lesson in either place."
)


def earlier(*names: str) -> Any:
    """Your own answers from their saved lessons, with a word on how each stands.

    For example: `domino, hand = earlier("domino", "hand")`. A lesson can be in this folder, or in
    a folder beside it.
    """
    homes = {name: each for each in exercises_with() for name in recording(each).names}
    if unknown := [name for name in names if name not in homes]:
        raise NotYet(f"No lesson has an answer {unknown[0]!r}. Try one of: {', '.join(homes)}.")
    folder = Path.cwd()
    loaded = load_saved([homes[name] for name in names], folder)
    found = []
    for name in names:
        if paths := notebooks_with(homes[name], folder):
            report = _standing(name, homes[name], place_of(paths[0], folder), loaded)
            notes = other_versions(homes[name], folder)
        else:
            report, notes = _NO_LESSON.format(name), []
        print(report, *notes, sep="\n  ")
        found.append(loaded.names[name] if name in loaded.names else _absent(name, report))
    return found[0] if len(found) == 1 else tuple(found)


def _standing(name: str, exercise: str, place: str, loaded: Loaded) -> str:
    if name not in loaded.names:
        causes = [error_text(each.seen) for each in loaded.problems if each.name == exercise]
        cause = f" ({causes[0]})" if causes else ""
        return f"✗ {place} does not define `{name}`{cause}. Put that right, and save it."
    passing, count = checks_passing(exercise, loaded), len(recording(exercise).checks)
    if passing == count:
        return f"✓ Using your `{name}` from {place}."
    return (
        f"✗ Your `{name}`, as saved in {place}, passes {passing} of its {count} checks, so "
        "checks here may fail because of it.\n  Finish it, save that notebook, and run this "
        "cell again."
    )


def _absent(name: str, report: str) -> type:
    def refuse(self: object, *arguments: object) -> NoReturn:
        raise NotYet(f"{report} Then run the set-up cell again.")

    return type(name, (), {"__init__": refuse})
