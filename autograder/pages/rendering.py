"""Fills in the instructor's templates, which can use the kit's pictures and styles."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from jinja2 import Environment
from markupsafe import Markup

from autograder.folder.students import written_id
from autograder.pages.cells import cells_html
from autograder.pages.markdown import markdown
from autograder.pages.sections import added_up, tone
from tabletop.display.html import environment
from tabletop.display.telling import as_html, error_text, headline
from tabletop.engine.observation import Observation
from tabletop.verdicts.model import Verdict


def page(template: str, **values: object) -> bytes:
    return _templates().get_template(template).render(values).encode("utf-8", "replace")


def number(value: float) -> str:
    """A mark with at most two decimal places, and none that it does not need."""
    return f"{value:.2f}".rstrip("0").rstrip(".")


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
    templates = environment(Path(__file__).with_name("templates"))
    templates.filters.update(
        added_up=added_up,
        cells=cells_html,
        explained=lambda verdict: Markup(as_html(verdict)),
        corrected=lambda verdict: Markup(as_html(verdict, corrected=True)),
        error_text=error_text,
        headline=headline,
        markdown=markdown,
        number=number,
        tone=tone,
        who=lambda standing: who(standing.student, standing.name),
        without_own_words=_without_own_words,
    )
    return templates
