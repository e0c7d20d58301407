"""Packs a student's saved work, and the files that it uses, into one file to upload."""

import io
import os
import re
import sys
import zipfile
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from tabletop.display.html import show_list
from tabletop.lesson.finding import EARLIER, lessons_in, notebooks_with
from tabletop.lesson.saved import (
    all_is_saved,
    clock,
    exercises_in,
    loose_ends,
    standing,
    with_their_uses,
)
from tabletop.notebooks import cells_of, files_named_by, is_named, is_provided, read_text, text_of

# In two parts, so that a search of a release for the marker finds nothing.
_MODEL_ANSWER = "### BEGIN" + " SOLUTION"
_START_PAGE = "start-here.ipynb"
_LARGEST_MEGABYTES = 20
# Where the site's Python finds the student's files.
_DRIVE = Path("/drive")

_NOT_WORK = ("tabletop", "__pycache__", "node_modules", "site-packages")
_PICTURE = re.compile(r"""!\[[^]]*]\(\s*(?:<([^>]+)>|([^)\s]+))|<img\b[^>]*\bsrc=["']([^"']+)""")
_NEEDS_NO_FILE = ("attachment:", "data:", "http:", "https:", "//")


def pack() -> None:
    """Zip the saved lessons with the files that they use, and say how each lesson stands."""
    if os.environ.get("NBGRADER_EXECUTION"):
        return
    folder = Path.cwd()
    if not (lessons := lessons_in(folder)):
        print("There are no lessons in this folder. Run pack() at the end of a lesson.")
        return
    if any(_MODEL_ANSWER in text_of(cell) for path in lessons for cell in cells_of(path)):
        print("In a student's copy, this packs the saved lessons into one zip to upload.")
        return
    borrowed, warnings = _earlier_lessons(lessons, folder)
    files = files_in(folder, warnings) | borrowed
    target = folder / f"{folder.name}-hand-in.zip"
    _write_zip(target, files)
    for path in lessons:
        warnings += loose_ends(path) + [
            f"{path.name} shows the picture {link}, which is not in this folder. Put it beside "
            "the notebook, link to it by its name, and pack again."
            for link in pictures_out_of_reach(path)
        ]
    _report(target, lessons, [name for name in files if folder / name not in lessons], warnings)


def files_in(folder: Path, warnings: list[str]) -> dict[str, Path]:
    own = [*sorted(folder.glob("*.ipynb")), *sorted(folder.glob("*.py"))]
    own = [path for path in own if path.name != _START_PAGE and path.is_file()]
    files = {path.name: path for path in own}
    for path in files_used_by(own, folder):
        name = path.relative_to(folder).as_posix()
        if not path.is_file() or path.stat().st_size > _LARGEST_MEGABYTES * 1e6:
            warnings.append(f"{name} was left out: it is no file under {_LARGEST_MEGABYTES} MB.")
        elif name != _START_PAGE:
            files[name] = path
    return files


def _earlier_lessons(lessons: Sequence[Path], folder: Path) -> tuple[dict[str, Path], list[str]]:
    """The lessons in other folders that these build on, and a warning for each that is missing."""
    files, warnings = {}, []
    for name in with_their_uses([n for path in lessons for n in exercises_in(cells_of(path))]):
        if not (paths := notebooks_with(name, folder)):
            warnings.append(f"The lesson with your `{name}` was not found, so it is not packed.")
        elif (home := paths[0].parent) != folder:
            for path in (paths[0], *files_used_by(paths[:1], home)):
                if path == paths[0] or path.suffix == ".py":
                    files[f"{EARLIER}/{path.relative_to(home).as_posix()}"] = path
    return files, warnings


def _write_zip(target: Path, files: dict[str, Path]) -> None:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as packed:
        for name, path in files.items():
            packed.write(path, name)
    target.write_bytes(content.getvalue())


def _report(target: Path, lessons: Sequence[Path], others: list[str], warnings: list[str]) -> None:
    standings = {path: standing(path) for path in lessons}
    items = [f"{path.name}: {how.words}{_when_saved(path)}" for path, how in standings.items()]
    items += [f"Also packed: {', '.join(others)}"] if others else []
    where = "It is in the folder of this notebook."
    if sys.platform == "emscripten" and target.is_relative_to(_DRIVE):
        _download(target)
        where = "Your browser has downloaded it."
    notes = [f"{where} Upload that one file. If you change anything, pack again."]
    if not all_is_saved():
        notes.append(
            "The zip holds each lesson as it was saved, and nothing that you typed after that. "
            "If in doubt, choose File → Save All and run this cell again."
        )
    clear = all_is_saved() and not warnings and all(how.done for how in standings.values())
    title = f"Packed {target.name} at {clock(datetime.now())}"
    show_list("passed" if clear else "unwritten", title, items, notes, warnings)


def _when_saved(path: Path) -> str:
    if all_is_saved():
        return ""
    return f", as saved at {clock(datetime.fromtimestamp(path.stat().st_mtime))}"


def _download(path: Path) -> None:
    """The site's script sees this as it arrives, and not when the lesson is opened again."""
    from IPython.display import display

    asked = {"boneyard": {"download": path.relative_to(_DRIVE).as_posix()}}
    display({"text/plain": ""}, metadata=asked, raw=True)


def files_used_by(users: Sequence[Path], folder: Path) -> list[Path]:
    """The files in or below `folder` that these name, and those that they name in turn."""
    named = files_named_by(
        map(_text, users), partial(_within_reach, folder, folder), lambda each: _text(folder / each)
    )
    return [folder / each for each in named if folder / each not in users]


def pictures_out_of_reach(notebook: Path) -> list[str]:
    """The pictures that the student's own answers show, and that are not in or below its folder."""
    folder = notebook.parent.resolve()
    answers = [
        re.sub(r"(?s)(`+).*?\1", "", text_of(cell))
        for cell in cells_of(notebook)
        if cell.get("cell_type") == "markdown" and not is_provided(cell)
    ]
    links = [unquote("".join(groups)) for text in answers for groups in _PICTURE.findall(text)]
    return [
        link
        for link in dict.fromkeys(links)
        if not link.startswith(_NEEDS_NO_FILE) and not _is_inside(folder / link, folder)
    ]


def _is_inside(path: Path, folder: Path) -> bool:
    try:
        return path.is_file() and Path(os.path.normpath(path)).is_relative_to(folder)
    except (OSError, ValueError):
        return False


def _text(path: Path) -> str:
    if path.suffix == ".ipynb":
        return "\n".join(text_of(cell) for cell in cells_of(path) if not is_provided(cell))
    return (read_text(path) or "") if path.suffix == ".py" else ""


def _within_reach(top: Path, folder: Path, text: str) -> Iterator[str]:
    """Only a folder that is named is entered, so this is quick even in a crowded Downloads."""
    for path in folder.glob("[!.]*"):
        if path.name in _NOT_WORK or path.name.endswith("-hand-in.zip"):
            continue
        if not path.is_dir():
            yield path.relative_to(top).as_posix()
        elif is_named(path.name, text, is_folder=True) and not (
            path.is_symlink() or (path / "pyvenv.cfg").exists()
        ):
            yield from _within_reach(top, path, text)
