"""Finds the helpers, pictures and data that a student's notebooks use."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

from tabletop.notebooks import cells_of, is_provided, read_text, text_of

_NOT_WORK = ("tabletop", "__pycache__", "node_modules", "site-packages")
_IMPORT = re.compile(r"(?m)^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]*\)|.*)")
_PICTURE = re.compile(r"""!\[[^]]*]\(\s*(?:<([^>]+)>|([^)\s]+))|<img\b[^>]*\bsrc=["']([^"']+)""")
_NEEDS_NO_FILE = ("attachment:", "data:", "http:", "https:", "//")


def files_used_by(users: Sequence[Path], folder: Path) -> list[Path]:
    """The files in or below `folder` that these name, and those that they name in turn."""
    found: list[Path] = []
    texts = list(map(_text, users))
    while fresh := sorted(set(_named_in("\n".join(texts), folder, folder)) - {*users, *found}):
        found += fresh
        texts += map(_text, fresh)
    return sorted(found)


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


def _named_in(text: str, folder: Path, top: Path) -> Iterator[Path]:
    """Only a folder that is named is entered, so this is quick even in a crowded Downloads."""
    imported = set(re.findall(r"\w+", " ".join(map(" ".join, _IMPORT.findall(text)))))
    plain = f"{text}\n{unquote(text)}"
    for path in folder.glob("[!.]*"):
        name = re.escape(path.name)
        if path.name in _NOT_WORK or path.name.endswith("-hand-in.zip"):
            continue
        if not path.is_dir():
            is_module = path.suffix == ".py" and (
                path.stem in imported or (folder != top and path.stem == "__init__")
            )
            # In prose, a bare word such as "board" is no file's name.
            pattern = rf"(?<![\w-]){name}(?![\w-])" if path.suffix else rf"""["'/]{name}["']"""
            if is_module or re.search(pattern, plain):
                yield path
        elif not path.is_symlink() and not (path / "pyvenv.cfg").exists():
            as_path = re.search(rf"""(?<![\w-]){name}[/\\]|["'/]{name}["']""", plain)
            if as_path or path.name in imported:
                yield from _named_in(text, path, top)
