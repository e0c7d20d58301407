"""Shows a lesson's play panel."""

import os

from tabletop.exercises import exercises_with, new_table
from tabletop.lesson.checking import NotYet, live_namespace


def panel(exercise: str, seed: int | None = None, *, against: bool = False) -> None:
    """Show the panel that plays with your answer: `panel("board")`. A seed repeats its luck.

    With `against=True`, you play against your own strategy or player.
    """
    if os.environ.get("NBGRADER_EXECUTION"):
        return
    module = "against" if against else "panel"
    if exercise not in (known := exercises_with(f"{module}.py")):
        missing = f"You cannot play against {exercise!r}"
        missing = missing if against else f"There is no panel called {exercise!r}"
        raise NotYet(f"{missing}. Try one of: {', '.join(known)}.")
    from tabletop.panels.widget import show_table

    show_table(new_table(exercise, live_namespace(), seed, module))
