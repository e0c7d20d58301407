"""Keeps the pictures of model answers out of a release. nbgrader clears only their text."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from nbgrader.preprocessors import NbGraderPreprocessor

from tabletop.notebooks import cells_of, nbgrader_of, text_of

_PICTURE = re.compile(r"""!\[[^\]]*\]\(\s*(?:<([^>]+)>|([^\s)]+))|<img\b[^>]*\bsrc=["']([^"']+)""")


class DropUnusedAttachments(NbGraderPreprocessor):
    def preprocess_cell(self, cell: Any, resources: Any, index: int) -> tuple[Any, Any]:
        text = f"{cell.source}\n{unquote(cell.source)}"
        attached = cell.pop("attachments", {})
        if shown := {
            name: picture
            for name, picture in attached.items()
            if re.search(rf"attachment:{re.escape(name)}(?![\w.])", text)
        }:
            cell["attachments"] = shown
        return cell, resources


def drop_model_pictures(sources: Iterable[Path], release: Path) -> None:
    """Delete each file that a model answer shows, unless a released notebook still names it."""
    shown = {
        unquote("".join(link))
        for path in sources
        for cell in cells_of(path)
        if cell.get("cell_type") == "markdown"
        if nbgrader_of(cell).get("solution") or nbgrader_of(cell).get("task")
        for link in _PICTURE.findall(text_of(cell))
    }
    left = "\n".join(text_of(cell) for path in release.glob("*.ipynb") for cell in cells_of(path))
    for path in (release / link for link in shown if ":" not in link):
        inside = path.resolve().is_relative_to(release.resolve())
        if inside and path.is_file() and path.name not in unquote(left):
            path.unlink()
