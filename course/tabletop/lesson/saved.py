"""A student's answers as they stand in their saved notebooks."""

from collections.abc import Sequence
from pathlib import Path

from tabletop.engine.guard import Guard
from tabletop.engine.loading import Loaded, Source, load
from tabletop.exercises import exercises_with, recording, subject_in, visible_verdicts
from tabletop.lesson.checking import live_namespace
from tabletop.notebooks import Cell, cells_of, id_of, nbgrader_of, notebook_with, program, text_of
from tabletop.verdicts.model import Verdict

_WRITTEN_STUB = "YOUR ANSWER HERE"


def exercises_in(cells: Sequence[Cell]) -> list[str]:
    known = exercises_with()
    return [name for name in dict.fromkeys(map(id_of, cells)) if name in known]


def load_saved(names: Sequence[str], folder: Path) -> Loaded:
    """These exercises and those that they use, from the notebooks in `folder`."""
    wanted = dict.fromkeys(each for name in names for each in (*recording(name).uses, name))
    sources = [
        Source(name, program(cells_of(path), name, recording(name).uses))
        for name in wanted
        if (path := notebook_with(name, folder))
    ]
    with Guard(cpu_seconds=3) as guard:
        return load(sources, guard)


def saved_verdicts(name: str, folder: Path) -> list[Verdict]:
    return visible_verdicts(name, subject_in(load_saved([name], folder).names, name))


def loose_ends(path: Path) -> list[str]:
    """What is unsaved or unanswered in one notebook."""
    cells = cells_of(path)
    found = [
        f"Unsaved work: the `{name}` that you last ran is not the one in {path.name}. "
        "Run the answer cell, save (Ctrl-S, or Cmd-S on a Mac), then run this cell again."
        for name in exercises_in(cells)
        if _is_unsaved(name, cells)
    ]
    written = [cell for cell in cells if nbgrader_of(cell).get("solution")]
    if any(text_of(cell).strip() in ("", _WRITTEN_STUB) for cell in written):
        found.append(f"The written question in {path.name} has no saved answer yet.")
    return found


def _is_unsaved(name: str, cells: Sequence[Cell]) -> bool:
    """The kernel cannot see the editor, so this goes by what it has been asked to run."""
    starts = (f"class {name}:", f"class {name}(", f"def {name}(", f"{name} = ")
    history = getattr(live_namespace().get("get_ipython", dict)(), "history_manager", None)
    ran = [
        text
        for text in (history.input_hist_raw if history else [])
        if any(line.startswith(starts) for line in text.splitlines()) and "earlier(" not in text
    ]
    return bool(ran) and ran[-1].strip() not in [text_of(cell).strip() for cell in cells]
