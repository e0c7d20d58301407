"""Runs a visible check, or shows a play panel, on the code that is live in the notebook."""

import os
import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from tabletop.display.telling import as_text, display_data, headline
from tabletop.engine.guard import Namespace
from tabletop.exercises import exercises_with, names_for, new_panel, recording
from tabletop.lesson.faulty_line import explained, verdict_on_last_run
from tabletop.verdicts.checks import exercise_of


class NotYet(AssertionError):
    """Stops Run All and is seen by Validate, in one line and with no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def require_known(exercise: str) -> None:
    if exercise not in (known := exercises_with()):
        raise NotYet(f"There is no exercise called {exercise!r}. Try one of: {', '.join(known)}.")


def live_namespace() -> Namespace:
    """The notebook's own globals."""
    return vars(sys.modules["__main__"])


def check(check_id: str) -> None:
    """Run one visible check, show how it went, and raise a one-line error if it failed.

    For example: `check("domino-equality")`.
    """
    from IPython.display import display

    if os.environ.get("NBGRADER_EXECUTION") == "autograde":
        return  # The hidden check covers these scenarios too, and decides.
    exercise = exercise_of(str(check_id))
    known = exercises_with()
    checks = {each.id: each for each in recording(exercise).checks} if exercise in known else {}
    if check_id not in checks:
        choices = ", ".join(checks or [f"{name}-…" for name in known])
        raise NotYet(f"There is no check called {check_id!r}. Try one of: {choices}.")
    namespace = live_namespace()
    if not (verdict := verdict_on_last_run(checks[check_id], namespace)):
        _require_defined(exercise, namespace)
        verdict = explained(checks[check_id], namespace)
    display(display_data(verdict), raw=True)
    if not verdict.passed:
        # Validate shows the error alone, so there it must tell the whole story.
        is_validating = os.environ.get("NBGRADER_EXECUTION") == "validate"
        raise NotYet(as_text(verdict) if is_validating else headline(verdict))


def _require_defined(exercise: str, namespace: Mapping[str, Any]) -> None:
    for name in names_for(exercise):
        is_own = name in recording(exercise).names
        cell = f"your `{exercise}` answer cell" if is_own else "the set-up cell at the top"
        if name not in namespace:
            raise NotYet(f"`{name}` is not defined yet. Run {cell}, then this check.")
        if name in (*recording(exercise).uses, exercise) and not callable(namespace[name]):
            raise NotYet(
                f"The name `{name}` now holds something else, as it would after `{name} = ...`. "
                f"Give that variable another name, and run {cell} again."
            )


@cache
def number_lines() -> None:
    """A notebook file has no such setting, so the first cell that is run asks the page."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if hasattr(shell, "kernel") and not os.environ.get("NBGRADER_EXECUTION"):
        from IPython.display import display

        script = Path(__file__).with_name("line_numbers.js").read_text(encoding="utf-8")
        display({"application/javascript": script, "text/plain": ""}, raw=True)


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
    from tabletop.panels.widget import show_panel

    show_panel(new_panel(exercise, live_namespace(), seed, module))
