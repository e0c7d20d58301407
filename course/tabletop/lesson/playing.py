"""Shows a lesson's play panel."""

import os

from tabletop.exercises import exercises_with, new_table
from tabletop.lesson.checking import NotYet, live_namespace


def panel(exercise: str, seed: int | None = None) -> None:
    """Show the panel that plays with your answer: `panel("board")`. A seed repeats its luck."""
    if os.environ.get("NBGRADER_EXECUTION"):
        return
    if exercise not in (known := exercises_with("panel.py")):
        raise NotYet(f"There is no panel called {exercise!r}. Try one of: {', '.join(known)}.")
    from IPython.display import display

    from tabletop.panels.widget import Panel

    display(Panel(new_table(exercise, live_namespace(), seed)))
