"""Runs a visible check on the code that is live in the student's notebook."""

import os
import sys
from collections.abc import Mapping
from typing import Any

from tabletop.display.telling import as_text, display_data, headline
from tabletop.engine.guard import Namespace
from tabletop.exercises import exercises_with, names_for, recording
from tabletop.lesson.repairing import explained, verdict_on_last_run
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
