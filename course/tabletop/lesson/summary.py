"""The closing summary of a lesson."""

import os
from pathlib import Path

from tabletop.checks.visible import live_namespace, live_subject, require_known, verdicts
from tabletop.explain import headline
from tabletop.lesson.saved import loose_ends
from tabletop.mistakes import advise
from tabletop.notebooks import notebook_with
from tabletop.pages import show_list


def summary(exercise: str) -> None:
    """Show which visible checks pass, any advice, and what is unsaved: `summary("domino")`."""
    if os.environ.get("NBGRADER_EXECUTION"):
        return
    require_known(exercise)
    subject = live_subject(exercise, live_namespace())
    found = verdicts(exercise, subject)
    passing = sum(verdict.passed for verdict in found)
    title = f"{passing} of {len(found)} visible checks pass"
    path = notebook_with(exercise, Path.cwd())
    notes = [
        "Hidden checks remain: grading tries the same rules on more cases.",
        *(f"Advice, which costs no marks: {r.title}. {r.hint}" for r in advise(found, subject)),
    ]
    warnings = loose_ends(path) if path else ["This notebook is not saved in this folder."]
    items = [headline(verdict) for verdict in found]
    status = "passed" if passing == len(found) and not warnings else "unwritten"
    show_list(status, title, items, notes, warnings)
