"""Adapts the start page to the site."""

import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

import nbformat

from autograder.release.handout import start_here
from tabletop.lesson.finding import title_of

_PROGRESS = "To see how far you have got, click the next cell and press **Shift-Enter**."
_WAIT = "Python takes a little while to start whenever you open a notebook."


def start_page(assignments: Sequence[Path], about_the_games: bool) -> str:
    """It links to each lesson, so that a student can begin before Python has started."""
    links = "\n".join(map(_links_to, assignments))
    texts = {
        "lessons": f"{links}\n\n{_WAIT} Your work is kept in this browser only: see below."
        f"\n\n{_PROGRESS}",
        "work": Path(__file__).with_name("work.md").read_text(encoding="utf-8"),
    }
    if not about_the_games:
        texts |= {"welcome": "# Start here", "how": ""}
    notebook = nbformat.reads(start_here(), as_version=4)
    for cell in notebook.cells:
        cell.source = texts.get(cell.id, cell.source)
    notebook.cells = [cell for cell in notebook.cells if cell.source]
    return str(nbformat.writes(notebook))


def _links_to(assignment: Path) -> str:
    links = [
        f"  - [{_as_text(title_of(path))}]({quote(f'{assignment.name}/{path.name}')})"
        for path in sorted(assignment.glob("*.ipynb"))
    ]
    return "\n".join([f"- **{_as_text(assignment.name)}**", *links])


def _as_text(words: str) -> str:
    return re.sub(r"[][\\`*_<>$&]", lambda mark: f"&#{ord(mark[0])};", words)
