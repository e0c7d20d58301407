"""Brings a student's own earlier classes into a later lesson."""

from pathlib import Path
from typing import Any, NoReturn

from tabletop.display.errors import error_text
from tabletop.exercises import recording, subject_in, visible_verdicts
from tabletop.lesson.checking import NotYet, require_known
from tabletop.lesson.saved import load_saved
from tabletop.notebooks import notebook_with


def earlier(*names: str) -> Any:
    """Your own answers from the notebooks saved in this folder, with a word on how each stands.

    For example: `domino, hand = earlier("domino", "hand")`.
    """
    for name in names:
        require_known(name)
    folder = Path.cwd()
    loaded = load_saved(names, folder)
    found = []
    for name in names:
        path = notebook_with(name, folder)
        if path is None:
            report = f"✗ No notebook in this folder has your `{name}`. Put its lesson back here."
        elif name not in loaded.names:
            causes = [error_text(each.seen) for each in loaded.problems if each.name == name]
            cause = f" ({causes[0]})" if causes else ""
            report = f"✗ {path.name} does not define `{name}`{cause}. Put that right, and save it."
        else:
            report = _standing(name, path, loaded.names)
        print(report)
        found.append(loaded.names.get(name) or _absent(name, report))
    return found[0] if len(found) == 1 else tuple(found)


def _standing(name: str, path: Path, names: dict[str, Any]) -> str:
    passing = sum(verdict.passed for verdict in visible_verdicts(name, subject_in(names, name)))
    if passing == (count := len(recording(name).checks)):
        return f"✓ Using your `{name}` from {path.name}."
    return (
        f"✗ Your `{name}`, as saved in {path.name}, passes {passing} of its {count} checks, so "
        "checks here may fail because of it.\n  Finish it, save that notebook, and run this "
        "cell again."
    )


def _absent(name: str, report: str) -> type:
    def refuse(self: object, *arguments: object) -> NoReturn:
        raise NotYet(f"{report} Then run the set-up cell again.")

    return type(name, (), {"__init__": refuse})
