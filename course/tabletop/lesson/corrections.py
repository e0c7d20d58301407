"""Brings a corrected lesson in round a student's answers and their own cells.

The site runs this in a bare Python, so it uses the standard library alone.
"""

import hashlib
import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

from tabletop.notebooks import CORRECTED, Cell, id_of, nbgrader_of, text_of

Notebook = Mapping[str, Any]

# The editions of Boneyard's own lessons that went out with no `given` in their stamp.
_UNSTAMPED = Path(__file__).with_name("unstamped.txt")
# The metadata that is the lesson's to set. The rest is how the student likes to see a cell.
_RULES = ("nbgrader", "editable", "deletable")


class Correction(NamedTuple):
    """With no `changes` to tell of, only the stamp is new."""

    notebook: Notebook
    changes: list[str]


def stamp_in(notebook: Notebook) -> Mapping[str, Any]:
    """What `release` wrote. `given` is the notebook's `edition_of` as it was handed out."""
    stamp = (notebook.get("metadata") or {}).get("boneyard")
    return stamp if isinstance(stamp, dict) else {}


def edition_of(cells: Sequence[Cell]) -> str:
    return " ".join(map(digest_of, cells))


def digest_of(cell: Cell) -> str:
    content = [id_of(cell), text_of(cell).strip(), cell.get("attachments") or {}]
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:8]


def given_to(theirs: Notebook, ours: Notebook) -> list[str]:
    """The digests of the cells that they were given: as stamped, or of the nearest edition."""
    if given := stamp_in(theirs).get("given"):
        return str(given).split()
    editions = ["", *stamp_in(ours).get("unstamped", ())]
    editions += _UNSTAMPED.read_text(encoding="utf-8").splitlines()
    have = set(map(digest_of, theirs["cells"]))
    nearest = max(map(str.split, editions), key=lambda e: (len(have.intersection(e)), -len(e)))
    # Their own edition may be unknown. Jupyter has let nobody change a locked cell.
    locked = [cell for cell in theirs["cells"] if nbgrader_of(cell).get("locked")]
    ids = {*map(id_of, locked)}
    unseen = {digest_of(cell) for cell in ours["cells"] if id_of(cell) in ids} - have
    nearest = [each for each in nearest if each not in unseen]
    proved = map(digest_of, [*ours["cells"], *locked])
    return nearest + [each for each in dict.fromkeys(proved) if each in have - {*nearest}]


def correct(theirs: Notebook, ours: Notebook, kept_as: str) -> Correction:
    """Nothing that they typed is dropped. `kept_as` is where the caller keeps their old copy."""
    given = given_to(theirs, ours)
    new = {str(cell.get("id") or uuid4()): cell for cell in ours["cells"]}
    fresh = {name for name, cell in new.items() if digest_of(cell) not in given}
    cells, dropped, outlines, order = [], [], [], []
    for cell, name in _matched(theirs["cells"], new):
        is_as_given = digest_of(cell) in given
        if not name:
            is_gone = is_as_given and digest_of(cell) not in map(digest_of, new.values())
            is_answer = id_of(cell) and id_of(cell) in map(id_of, new.values())
            dropped += [cell] if is_gone else []
            cells += [] if is_gone else [{**cell, "id": str(uuid4())} if is_answer else _own(cell)]
            continue
        order.append(digest_of(cell if is_as_given else new[name]))
        lesson = {**new[name], "id": name}
        if name not in fresh or digest_of(cell) == digest_of(lesson):
            cells.append(_under_rules(cell, lesson))
        elif is_as_given:
            cells.append(lesson)
        elif nbgrader_of(lesson).get("solution"):
            cells.append(_under_rules(cell, lesson))
            outlines.append(text_of(lesson))
        else:
            # The lesson's code runs last, and a question comes before what they wrote in it.
            cells += [_own(cell), lesson] if cell["cell_type"] == "code" else [lesson, _own(cell)]
    # They may delete prose for good, but not an answer or a check.
    wanted = {name for name, cell in new.items() if name in fresh or id_of(cell)}
    if _keeps_order(order, given):
        cells = in_order(cells, list(new))
    cells = with_added(cells, [{**cell, "id": name} for name, cell in new.items()], wanted)
    changes = [*_changes(theirs["cells"], new, fresh, dropped)]
    if not changes and not _keeps_order([*map(digest_of, new.values())], given):
        changes = ["Some cells have moved."]
    if changes:
        cells.insert(1, _note(changes, outlines, kept_as))
    metadata = {**ours["metadata"], **theirs.get("metadata", {}), "boneyard": stamp_in(ours)}
    notebook = {**ours, "cells": cells, "metadata": metadata, "nbformat_minor": 5}
    return Correction(notebook, changes)


def in_order(cells: Sequence[Cell], order: list[str]) -> list[Cell]:
    """By their ids. Any other cell moves with the one above it."""
    places, place = {}, -1
    for cell in cells:
        places[id(cell)] = place = order.index(cell["id"]) if cell.get("id") in order else place
    return sorted(cells, key=lambda cell: places[id(cell)])


def with_added(cells: Sequence[Cell], lesson: Sequence[Cell], ids: Collection[str]) -> list[Cell]:
    """Each of these cells that is missing goes below the one that is above it in `lesson`."""
    cells, at = list(cells), 0
    for cell in lesson:
        if places := [n for n, each in enumerate(cells) if each.get("id") == cell["id"]]:
            at = places[0] + 1
        elif cell["id"] in ids:
            cells.insert(at, cell)
            at += 1
    return cells


def _matched(cells: Sequence[Cell], new: Mapping[str, Cell]) -> list[tuple[Cell, str]]:
    """Which new cell each is, if any: by nbgrader's id, by Jupyter's, or else by its text."""
    names, free = [""] * len(cells), dict(new)
    for key in (id_of, lambda cell: cell.get("id"), digest_of):
        keys = {name: key(cell) for name, cell in free.items()}
        for n, mark in enumerate(map(key, cells)):
            if mark and not names[n]:
                names[n] = next((name for name in free if keys[name] == mark), "")
                free.pop(names[n], None)
    return list(zip(cells, names, strict=True))


def _keeps_order(digests: list[str], given: list[str]) -> bool:
    rest = iter(given)
    return all(each in rest for each in dict.fromkeys(digests) if each in given)


def _own(cell: Cell) -> Cell:
    metadata = {k: v for k, v in (cell.get("metadata") or {}).items() if k not in _RULES}
    return {**cell, "id": str(uuid4()), "metadata": metadata}


def _under_rules(cell: Cell, lesson: Cell) -> Cell:
    return {**cell, "id": lesson["id"], "metadata": _own(cell)["metadata"] | lesson["metadata"]}


def _changes(
    theirs: Sequence[Cell], new: Mapping[str, Cell], fresh: set[str], dropped: list[Cell]
) -> Iterator[str]:
    """A sentence for each section, which quotes the first words that are new in it."""
    before = {name: text_of(cell).split() for cell, name in _matched(theirs, new)}
    sections: dict[str, tuple[set[str], str]] = {}
    for heading, (name, cell) in zip(_headings([*new.values()]), new.items(), strict=True):
        if name in fresh:
            words, old = text_of(cell).split(), before.get(name, [])
            same = next((n for n, word in enumerate(words) if [word] != old[n : n + 1]), len(words))
            quote = " ".join(words[max(0, same - 4) : same + 8])
            sections.setdefault(heading, (set(), quote))[0].add(_kind(cell))
    for heading, (kinds, quote) in sections.items():
        yield f"{heading}: a change to {' and '.join(sorted(kinds))}, at “{quote}”."
    lost = (h for h, cell in zip(_headings(theirs), theirs, strict=True) if cell in dropped)
    yield from (f"{h}: a part was taken out." for h in dict.fromkeys(lost) if h not in sections)


def _headings(cells: Sequence[Cell]) -> Iterator[str]:
    heading = "At the top"
    for cell in cells:
        found = cell["cell_type"] == "markdown" and re.match(r"#+ (.+)", text_of(cell))
        yield (heading := found[1] if found else heading)


def _kind(cell: Cell) -> str:
    if nbgrader_of(cell).get("solution"):
        return "what you are to fill in"
    if cell["cell_type"] != "code":
        return "the text"
    return "a check" if nbgrader_of(cell).get("grade") else "the code"


def _note(changes: list[str], outlines: list[str], kept_as: str) -> Cell:
    kept = f"Your answers and your own cells are kept. Your old copy is {as_text(kept_as)}"
    parts = [f"{CORRECTED} {kept}", "\n".join(f"- {as_text(each)}" for each in changes)]
    for outline in outlines:
        parts += ["An answer that you had begun now starts from this. Compare it with yours."]
        parts += [re.sub(r"(?m)^", "    ", outline)]
    source = "\n\n".join([*parts, "You may delete this note."])
    return {"cell_type": "markdown", "id": str(uuid4()), "metadata": {}, "source": source}


def as_text(words: str) -> str:
    """For Markdown."""
    return re.sub(r"[][\\`*_<>$&]", lambda mark: f"&#{ord(mark[0])};", words)
