"""Lists the lessons, with how far the student has got in each."""

from pathlib import Path

from tabletop.display.html import show
from tabletop.lesson.saved import exercises_in, saved_verdicts
from tabletop.notebooks import cells_of, is_outline, program, text_of


def progress() -> None:
    """Show each lesson in or below this folder, and how many of its visible checks pass."""
    found = [path for depth in ("", "*/", "*/*/") for path in Path().glob(f"{depth}*.ipynb")]
    rows = [
        (path.as_posix(), text_of(cells[0]).partition("\n")[0].lstrip("# "), standing(path))
        for path in sorted(found, key=lambda path: path.name)
        if not any(part.startswith(".") for part in path.parts)
        if exercises_in(cells := cells_of(path))
    ]
    text = "\n".join(f"{title}: {how}" for _, title, how in rows)
    show(text or "There are no lessons in this folder.", "progress.html", rows=rows)


def standing(path: Path) -> str:
    cells = cells_of(path)
    names = exercises_in(cells)
    if all(any(is_outline(text, name) for text in program(cells, name)) for name in names):
        return "○ not started"
    found = [verdict for name in names for verdict in saved_verdicts(name, path.parent)]
    passing = sum(verdict.passed for verdict in found)
    return f"{'✓' if passing == len(found) else '…'} {passing} of {len(found)} visible checks pass"
