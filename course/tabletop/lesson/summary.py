"""The closing summary of a lesson."""

import os
from pathlib import Path

from tabletop.display.html import show_list
from tabletop.display.telling import headline
from tabletop.exercises import guide, recording, subject_in, visible_verdicts
from tabletop.lesson.checking import NotYet, live_namespace, require_known
from tabletop.lesson.finding import notebooks_with
from tabletop.lesson.saved import loose_ends, with_their_uses


def summary(exercise: str) -> None:
    """Show which visible checks pass, any advice, and what is unsaved: `summary("domino")`."""
    if os.environ.get("NBGRADER_EXECUTION"):
        return
    require_known(exercise)
    needed = [recording(each).names for each in with_their_uses([exercise])]
    if any(live_namespace().keys().isdisjoint(names) for names in needed):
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
