"""How far the student has got: in one lesson, and in all of them."""

import os
from datetime import datetime
from pathlib import Path

from tabletop.display.html import show, show_list
from tabletop.display.telling import headline
from tabletop.exercises import guide, recording, subject_in, visible_verdicts
from tabletop.lesson.checking import NotYet, is_the_kits, live_namespace, require_known
from tabletop.lesson.finding import lessons_in, notebooks_with, title_of
from tabletop.lesson.saved import clock, loose_ends, standing, with_their_uses


def summary(exercise: str) -> None:
    """Show which visible checks pass, any advice, and what is unsaved: `summary("domino")`."""
    if os.environ.get("NBGRADER_EXECUTION"):
        return
    require_known(exercise)
    needed = [recording(each).names for each in with_their_uses([exercise])]
    is_borrowed = is_the_kits(live_namespace().get(exercise))
    if is_borrowed or any(live_namespace().keys().isdisjoint(names) for names in needed):
        raise NotYet(
            "Python has not run your answer yet. Choose Run → Run All Above Selected Cell, "
            "then run this cell again."
        )
    subject = subject_in(live_namespace(), exercise)
    found = visible_verdicts(exercise, subject)
    passing = sum(verdict.passed for verdict in found)
    title = f"{passing} of {len(found)} visible checks pass"
    path = next(iter(notebooks_with(exercise, Path.cwd())), None)
    advice = guide(exercise).advise(found, subject)
    notes = [
        "Hidden checks remain: grading tries the same rules on more cases.",
        *(f"Advice, which costs no marks: {r.title}. {r.hint}" for r in advice),
    ]
    warnings = loose_ends(path) if path else ["This notebook is not saved in this folder."]
    items = [headline(verdict) for verdict in found]
    status = "passed" if passing == len(found) and not warnings else "unwritten"
    show_list(status, title, items, notes, warnings)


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
