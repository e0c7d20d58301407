"""Runs a visible check, a trace or a play panel on the code that is live in the notebook."""

import os
import sys
import textwrap
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from markupsafe import Markup

from tabletop.display.html import render, styled
from tabletop.display.telling import as_html, as_text, display_data, headline
from tabletop.display.tracing import trace_html
from tabletop.engine.guard import Guard, Namespace
from tabletop.exercises import (
    exercises_with,
    names_for,
    new_panel,
    recording,
)
from tabletop.lesson.faulty_line import explained, failed_run, given_to, verdict_on_last_run
from tabletop.lesson.stepping import step_through
from tabletop.tracing.recording import Recorder
from tabletop.verdicts.checks import Check, exercise_of
from tabletop.verdicts.model import Verdict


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
    verdict, told = examined(checks[check_id], live_namespace())
    shown = display_data(verdict)
    if is_in_a_page() or not verdict.passed:
        page = render("check.html", exercise=exercise, told=Markup(told), text=as_text(verdict))
        shown["text/html"] = styled(page) if told else page
    display(shown, raw=True)
    if not verdict.passed:
        # Validate shows the error alone, so there it must tell the whole story.
        is_validating = os.environ.get("NBGRADER_EXECUTION") == "validate"
        raise NotYet(as_text(verdict) if is_validating else headline(verdict))


def examined(check: Check, namespace: Namespace) -> tuple[Verdict, str]:
    """The verdict, with any faulty line that can be found, and unless it passed, its HTML."""
    exercise = check.exercise
    if verdict := verdict_on_last_run(check, namespace):
        runs = (failed_run(x, namespace, given_to(exercise)) for x in recording(exercise).names)
        steps = step_through(check, verdict, namespace, next(filter(None, runs)).text)
        return verdict, as_html(verdict) + steps
    require_defined(check, namespace)
    verdict = explained(check, namespace)
    told = "" if verdict.passed else as_html(verdict) + step_through(check, verdict, namespace)
    return verdict, told


def watch(code: str) -> None:
    """Run some lines, and step through what they do: `watch("d = domino((1, 3))")`.

    Put several lines between triple quotes.
    """
    from IPython.display import display

    if not isinstance(code, str):
        raise NotYet('Put the lines in quotes, as in watch("d = domino((1, 3))").')
    namespace = live_namespace()
    code = textwrap.dedent(code).strip("\n")
    recorder = Recorder(code, namespace)
    with Guard([namespace], cpu_seconds=2) as guard:
        recorder.run(guard)
    text = f"{code}\n\n{recorder.steps[-1].said}"
    display({"text/plain": text, "text/html": trace_html(recorder.steps)}, raw=True)


def is_in_a_page() -> bool:
    """Was this cell run from an editor, and not by a tool such as nbval or Validate?"""
    request = getattr(live_namespace().get("get_ipython", dict)(), "parent_header", None) or {}
    return sys.platform == "emscripten" or "cellId" in request.get("metadata", {})


def require_defined(check: Check, namespace: Mapping[str, Any]) -> None:
    exercise = check.exercise
    for name in names_for(exercise):
        if (is_own := name in recording(exercise).names) and not check.may_use(name):
            continue
        cell = f"your `{exercise}` answer cell" if is_own else "the set-up cell at the top"
        if name not in namespace:
            raise NotYet(f"`{name}` is not defined yet. Run {cell}, then this check.")
        if is_own and is_the_kits(namespace[name]):
            raise NotYet(f"Python has not run your `{name}` yet. Run {cell}, then this check.")
        if name in (*recording(exercise).uses, exercise) and not callable(namespace[name]):
            raise NotYet(
                f"The name `{name}` now holds something else, as it would after `{name} = ...`. "
                f"Give that variable another name, and run {cell} again."
            )


def is_the_kits(thing: object) -> bool:
    """Lesson 9's first cell brings in a right `fives`, under the name of the student's own."""
    return getattr(thing, "__module__", "") == "tabletop.workshop"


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
