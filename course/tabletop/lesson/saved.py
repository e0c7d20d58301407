"""A student's answers as they stand in their saved notebooks, and other versions of them."""

import ast
import os
import re
import sys
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from tabletop.engine.guard import Guard
from tabletop.engine.loading import Loaded, Source, load
from tabletop.exercises import exercises_with, recording, subject_in, visible_verdicts
from tabletop.lesson.checking import live_namespace
from tabletop.lesson.finding import notebooks_with, place_of
from tabletop.notebooks import (
    Cell,
    as_python,
    cells_of,
    defines,
    id_of,
    is_outline,
    is_provided,
    nbgrader_of,
    program,
    read_text,
    statements_in,
    text_of,
)

_WRITTEN_STUB = "YOUR ANSWER HERE"


class LessonStanding(NamedTuple):
    """How a saved lesson stands. It is `done` when every visible check passes."""

    words: str
    done: bool = False


def exercises_in(cells: Sequence[Cell]) -> list[str]:
    known = exercises_with()
    return [name for name in dict.fromkeys(map(id_of, cells)) if name in known]


def with_their_uses(names: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(each for name in names for each in (*recording(name).uses, name)))


def load_saved(names: Sequence[str], folder: Path, graded: Path | None = None) -> Loaded:
    """These exercises and those that they use, each from its own lesson's answer cell.

    The lesson `graded` is read as the grader reads it, where a later definition wins.
    """
    own = exercises_in(cells_of(graded)) if graded else []
    sources, homes = [], []
    for name in with_their_uses(names):
        for path in [graded] if graded and name in own else notebooks_with(name, folder)[:1]:
            cells = cells_of(path) if name in own else without_other_versions(cells_of(path), name)
            defined = () if recording(name).names == (name,) else recording(name).names
            sources.append(Source(name, _program(cells, name, path.parent), names=defined))
            homes.append(str(path.parent.resolve()))
    # A lesson in another folder imports the helpers that are beside it.
    before, sys.path = sys.path, [*sys.path, *homes]
    try:
        with Guard(cpu_seconds=3) as guard:
            return load(sources, guard)
    finally:
        sys.path = before


def checks_passing(name: str, loaded: Loaded) -> int:
    return sum(verdict.passed for verdict in visible_verdicts(name, subject_in(loaded.names, name)))


def standing(path: Path) -> LessonStanding:
    cells = cells_of(path)
    names = exercises_in(cells)
    if not names:
        return LessonStanding("open it to run its tests")
    begun = [name for name in names if not _is_outline(name, cells, path.parent)]
    loaded = load_saved(begun, path.parent, graded=path)
    passing = sum(checks_passing(name, loaded) for name in begun)
    # Only the first exercise is asked, since a later one may start as code to repair.
    if not passing and names[0] not in begun:
        return LessonStanding("○ not started")
    count = sum(len(recording(name).checks) for name in names)
    done = passing == count
    return LessonStanding(f"{'✓' if done else '…'} {passing} of {count} visible checks pass", done)


def loose_ends(path: Path) -> list[str]:
    """What is unsaved, unanswered or written twice in one notebook."""
    cells, found = cells_of(path), []
    for name in exercises_in(cells):
        if not all_is_saved() and _is_unsaved(name, cells):
            found.append(
                f"Unsaved work: the `{name}` that you last ran is not the one in {path.name}. "
                "Run the answer cell, save (Ctrl-S, or Cmd-S on a Mac), then run this cell again."
            )
        found += other_versions(name, path.parent)
    written = [cell for cell in cells if nbgrader_of(cell).get("solution")]
    if any(text_of(cell).strip() in ("", _WRITTEN_STUB) for cell in written):
        found.append(f"The written question in {path.name} has no saved answer yet.")
    return found


def all_is_saved() -> bool:
    """Only the site can tell: it saves every open file before it runs a cell."""
    return bool(os.environ.get("BONEYARD_ALL_SAVED"))


def clock(moment: datetime) -> str:
    return f"{moment:%H:%M} on {moment.day} {moment:%B}"


def _program(cells: Sequence[Cell], name: str, folder: Path) -> tuple[str, ...]:
    return program(cells, name, recording(name).uses, lambda file: read_text(folder / file))


def _is_outline(name: str, cells: Sequence[Cell], folder: Path) -> bool:
    texts = _program(cells, name, folder)
    return all(any(is_outline(text, each) for text in texts) for each in recording(name).names)


def _is_unsaved(name: str, cells: Sequence[Cell]) -> bool:
    """The kernel cannot see the editor, so this goes by what it has been asked to run."""
    forms = ("class {}:", "class {}(", "def {}(", "{} = ")
    starts = tuple(form.format(each) for form in forms for each in recording(name).names)
    history = getattr(live_namespace().get("get_ipython", dict)(), "history_manager", None)
    ran = [
        text
        for text in (history.input_hist_raw if history else [])
        if any(line.startswith(starts) for line in text.splitlines()) and "earlier(" not in text
    ]
    return bool(ran) and ran[-1].strip() not in [text_of(cell).strip() for cell in cells]


def without_other_versions(cells: Sequence[Cell], exercise: str) -> list[Cell]:
    """These cells, less each definition that would replace one in the answer cell."""
    kept = list(cells)
    for name, own in _written_in_answer_cell(cells, exercise).items():
        for index, cell in enumerate(kept):
            if index > own and _version(cell, name):
                kept[index] = {**cell, "source": _without(text_of(cell), name)}
    return kept


def other_versions(exercise: str, folder: Path) -> list[str]:
    """A note for each differing version in a later cell of the lesson, or in a copy of it."""
    lesson, *copies = notebooks_with(exercise, folder)
    cells, place = cells_of(lesson), place_of(lesson, folder)
    in_later_cells = [
        f"A later cell of {place} has another `{name}`. Keep the one that you want in the answer "
        "cell, and delete the other."
        for name, own in _written_in_answer_cell(cells, exercise).items()
        if _versions(cells[own + 1 :], name) - {_version(cells[own], name)}
    ]
    return in_later_cells + [
        f"{place_of(copy, folder)} has another `{name}`, which is not used. If that is the one "
        f"that you want, paste it into {place}."
        for copy in copies
        for name in recording(exercise).names
        if _versions(cells_of(copy), name) - _versions(cells, name)
    ]


def _written_in_answer_cell(cells: Sequence[Cell], exercise: str) -> dict[str, int]:
    """For each name that the student has written there, even unreadably: the cell's index."""
    found: dict[str, int] = {}
    for index, cell in enumerate(cells):
        text = as_python(text_of(cell)) if id_of(cell) == exercise else ""
        for name in re.findall(r"(?m)^(?:class|def)\s+(\w+)", text):
            if name in recording(exercise).names and not is_outline(text, name):
                found.setdefault(name, index)
    return found


def _versions(cells: Sequence[Cell], name: str) -> set[str]:
    return {_version(cell, name) for cell in cells} - {""}


def _version(cell: Cell, name: str) -> str:
    """The student's own definition of `name` in this cell, in a standard spelling, or else ""."""
    if cell.get("cell_type") != "code" or is_provided(cell) or name not in text_of(cell):
        return ""
    found = [each for each in statements_in(text_of(cell)) if defines(each, name)]
    # `class hand(hand):` adds to the answer, and does not replace it.
    if not found or is_outline(found[-1], name) or f"class {name}({name})" in found[-1]:
        return ""
    return found[-1]


def _without(text: str, name: str) -> str:
    python = as_python(text)
    lines = python.split("\n")
    for node in ast.parse(python).body:
        if isinstance(node, ast.ClassDef | ast.FunctionDef) and node.name == name:
            first = min(each.lineno for each in [node, *node.decorator_list])
            for number in range(first - 1, node.end_lineno or first):
                lines[number] = ""
    return "\n".join(lines)
