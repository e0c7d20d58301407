"""Packs a student's saved work into one file to upload."""

import os
import zipfile
from pathlib import Path

from tabletop.display.html import show_list
from tabletop.lesson.progress import standing
from tabletop.lesson.saved import exercises_in, loose_ends
from tabletop.notebooks import cells_of, text_of

# In two parts, so that a search of a release for the marker finds nothing.
_MODEL_ANSWER = "### BEGIN" + " SOLUTION"


def pack() -> None:
    """Zip this folder's notebooks and .py files, and say what is unsaved or unanswered."""
    if os.environ.get("NBGRADER_EXECUTION"):
        return
    folder = Path.cwd()
    notebooks = {path: cells_of(path) for path in sorted(folder.glob("*.ipynb"))}
    lessons = [path for path, cells in notebooks.items() if exercises_in(cells)]
    if not lessons:
        print("There are no lessons in this folder. Run pack() at the end of a lesson.")
        return
    if any(_MODEL_ANSWER in text_of(cell) for path in lessons for cell in notebooks[path]):
        print("In a student's copy, this packs the saved lessons into one zip to upload.")
        return
    target = folder / f"{folder.name}-hand-in.zip"
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as packed:
        for path in [*notebooks, *sorted(folder.glob("*.py"))]:
            packed.write(path, path.name)
    title = f"Packed {target.name}, in the folder of this notebook"
    items = [f"{path.name}: {standing(path)}" for path in lessons]
    notes = ["Upload that one file. If you change anything, save and pack again."]
    warnings = [warning for path in lessons for warning in loose_ends(path)]
    status = "unwritten" if warnings else "passed"
    show_list(status, title, items, notes, warnings)
