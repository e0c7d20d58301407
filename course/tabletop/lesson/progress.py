"""Lists the lessons, with how far the student has got in each."""

from datetime import datetime
from pathlib import Path

from tabletop.display.html import show
from tabletop.lesson.finding import lessons_in, title_of
from tabletop.lesson.saved import clock, standing


def progress() -> None:
    """Show each lesson in or below this folder, and how many of its visible checks pass."""
    here = Path.cwd()
    rows = [
        (path.relative_to(here).as_posix(), title_of(path), standing(path).words)
        for path in sorted(_lessons_below(here, depth=2), key=lambda path: path.name)
    ]
    if not rows:
        print("There are no lessons in this folder.")
        return
    dated = f"As saved by {clock(datetime.now())}. Run this cell again to bring it up to date."
    text = "\n".join([*(f"{title}: {how}" for _, title, how in rows), dated])
    show(text, "progress.html", rows=rows, dated=dated)


def _lessons_below(folder: Path, depth: int) -> list[Path]:
    inner = [each for each in folder.glob("[!.]*") if depth and each.is_dir()]
    return lessons_in(folder) + [path for each in inner for path in _lessons_below(each, depth - 1)]
