"""Fills in the templates of the pages that are written to files."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from jinja2 import Environment
from markupsafe import Markup

from autograder.errors import cause_of, in_a_line
from autograder.lms.sheet import number
from autograder.lms.who import written_id
from autograder.reports.cells import cells_html
from tabletop.display.html import environment
from tabletop.display.telling import as_html, error_text, headline
from tabletop.engine.observation import Observation
from tabletop.verdicts.model import Verdict

TEMPLATES = Path(__file__).with_name("templates")


def page(template: str, **values: object) -> bytes:
    return _templates().get_template(template).render(values).encode("utf-8", "replace")


def who(student: str, name: str) -> str:
    """A student's name and id, as people read them."""
    return f"{name} ({written_id(student)})" if name else written_id(student)


def with_code(text: str) -> Markup:
    """Text in which `backquoted` words are set as code."""
    return Markup(_templates().call_filter("code", text))


def _without_own_words(verdict: Verdict) -> Verdict:
    """A student's line, message or text could hold their name."""
    if verdict.mistake and verdict.mistake in [repair.change for repair in verdict.repairs]:
        verdict = replace(verdict, mistake=replace(verdict.mistake, hint=""))
    verdict = replace(verdict, repairs=(), note="")
    if (failure := verdict.failure) is None:
        return verdict
    words = set(re.findall(r"[^\W\d]+", failure.was)) - {"True", "False", "None"}
    was, parts = ("something else", ()) if words else (failure.was, failure.parts)
    seen = Observation(error=failure.observed.error)
    return replace(verdict, failure=replace(failure, was=was, parts=parts, observed=seen))


@cache
def _templates() -> Environment:
    templates = environment(TEMPLATES)
    templates.filters.update(
        cause=cause_of,
        in_a_line=in_a_line,
        cells=cells_html,
        explained=lambda verdict: Markup(as_html(verdict)),
        corrected=lambda verdict: Markup(as_html(verdict, corrected=True)),
        error_text=error_text,
        headline=headline,
        number=number,
        who=lambda standing: who(standing.student, standing.name),
        without_own_words=_without_own_words,
    )
    return templates
