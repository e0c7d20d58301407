"""Finds a student's lessons, and tells a lesson from a copy of it."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from tabletop.notebooks import Cell, cells_of, id_of, nbgrader_of, text_of

# Where a hand-in keeps the lessons of other assignments that it builds on.
EARLIER = "earlier"
_COPY = re.compile(r"(?i)(?<![a-z])(backup|bak|copy|old|untitled)(?![a-z])|\(\d+\)")
_NUMBERED = re.compile(r"\d+[-_ ]\D")


def answer_ids(cells: Sequence[Cell]) -> list[str]:
    return list(dict.fromkeys(id_of(cell) for cell in cells if nbgrader_of(cell).get("solution")))


def lessons_in(folder: Path) -> list[Path]:
    """The notebooks that have something to answer, without the copies of them."""
    found: dict[Path, set[str]] = {}
    for path in sorted(folder.glob("*.ipynb"), key=_originals_first):
        ids = set(answer_ids(cells_of(path)))
        # An instructor's own notebooks may share ids, so the name must suggest a copy too.
        twins = [other for other in found if ids <= found[other]]
        if ids and not any(_originals_first(path)[:2] > _originals_first(t)[:2] for t in twins):
            found[path] = ids
    return sorted(found)


def notebooks_with(name: str, folder: Path) -> list[Path]:
    """Every notebook that has this answer cell, with the lesson itself first.

    If the lesson is not in `folder`, it is looked for in the folders beside it.
    """
    here = sorted(_having(name, folder), key=_originals_first)
    if here and not _COPY.search(here[0].stem):
        return here
    beside = [path for each in _folders_beside(folder) for path in _having(name, each)]
    # An assignment that was unpacked twice is in two folders. The one in use was saved last.
    beside.sort(key=lambda path: (_originals_first(path), -path.stat().st_mtime))
    return sorted([*here, *beside], key=lambda path: bool(_COPY.search(path.stem)))


def title_of(path: Path) -> str:
    """The heading that the notebook opens with, or else its name."""
    opening = "".join(map(text_of, cells_of(path)[:1])).strip().partition("\n")[0]
    return opening.lstrip("# ") if opening.startswith("# ") else path.stem


def place_of(path: Path, folder: Path) -> str:
    """How to name this notebook to someone who is working in `folder`."""
    return path.name if path.parent == folder else f"{path.parent.name}/{path.name}"


def _having(name: str, folder: Path) -> list[Path]:
    return [path for path in folder.glob("*.ipynb") if name in map(id_of, cells_of(path))]


def _originals_first(path: Path) -> tuple[bool, bool, int, str]:
    return bool(_COPY.search(path.stem)), not _NUMBERED.match(path.stem), len(path.name), path.name


def _folders_beside(folder: Path) -> Iterator[Path]:
    yield folder / EARLIER
    # Windows unpacks week2.zip into week2/week2.
    outer = folder.parent if folder.parent.name == folder.name else folder
    # Beside a home folder are other people's.
    if outer == Path.home():
        return
    for each in sorted(outer.parent.glob("[!.]*")):
        if each != outer and each.is_dir():
            yield from (each, each / each.name)
