"""Shows how an answer's checks go, under its cell, each time that the cell is run."""

import re
from contextlib import suppress
from functools import cache
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import display
from markupsafe import Markup

from tabletop.display.html import render, show_list, styled
from tabletop.display.telling import as_html, as_text, headline
from tabletop.exercises import exercises_with, recording, subject_in, visible_verdicts
from tabletop.lesson.checking import (
    NotYet,
    examined,
    is_in_a_page,
    live_namespace,
    number_lines,
    require_defined,
)
from tabletop.lesson.faulty_line import failed_run, given_to
from tabletop.verdicts.model import Verdict

# A function with the name of one of the lessons' classes is a helper of the student's own.
_DEFINITION = re.compile(r"(?m)^(?:class|def(?!\s+(?:domino|hand|board|game|pig)\b))\s+(\w+)")


@cache
def begin_lesson() -> None:
    number_lines()
    if shell := get_ipython():
        shell.events.register("post_run_cell", _after_cell)


def exercises_answered(text: str) -> list[str]:
    """Those whose classes or functions this cell defines, even with a wrong capital."""
    defined = {name.lower() for name in _DEFINITION.findall(text)}
    if named := [each for each in exercises_with() if each in defined]:
        return named
    others = exercises_with() if defined else []
    return [each for each in others if defined.intersection(map(str.lower, recording(each).names))]


def _after_cell(result: Any) -> None:
    if not (result and is_in_a_page()) or isinstance(result.error_in_exec, KeyboardInterrupt):
        return
    for exercise in exercises_answered(result.info.raw_cell):
        try:
            with suppress(KeyboardInterrupt):
                report(exercise)
        except NotYet as error:
            show_list("unwritten", "The checks have not been run.", [], [str(error)], [])


def report(exercise: str) -> None:
    """A line for each check, and then the first failure in full."""
    namespace, checks = live_namespace(), recording(exercise).checks
    if any(failed_run(name, namespace, given_to(exercise)) for name in recording(exercise).names):
        first, told = examined(checks[0], namespace)
        found, title = [], "No check can pass until this cell runs"
    else:
        require_defined(checks[0], namespace)
        found = visible_verdicts(exercise, subject_in(namespace, exercise))
        title = f"{sum(each.passed for each in found)} of {len(found)} checks pass"
        pairs = zip(checks, found, strict=True)
        check, first = min(pairs, key=lambda x: (x[1].passed, x[1].status != "failed"))
        told = "" if first.passed else as_html(first)
        if first.status in ("failed", "blocked"):
            first, told = examined(check, namespace)
    lines = [(each.status, _line(each)) for each in found]
    text = [title, *(line for _, line in lines), *([as_text(first)] if told else [])]
    page = render("report.html", exercise=exercise, title=title, lines=lines, told=Markup(told))
    display({"text/plain": "\n".join(text), "text/html": styled(page)}, raw=True)


def _line(verdict: Verdict) -> str:
    """A pass may come with its figure."""
    has_note = verdict.passed and verdict.note
    return f"{headline(verdict)}. {verdict.note}" if has_note else headline(verdict)
