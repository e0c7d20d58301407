"""One telling of a verdict, which is then set as text or as HTML."""

import textwrap
from dataclasses import dataclass, field

from tabletop.display import pictures
from tabletop.display.errors import error_sentences, error_text
from tabletop.display.html import render, styled
from tabletop.engine.observation import Observation
from tabletop.verdicts.checks import exercise_of
from tabletop.verdicts.model import Failure, Remark, Repair, Verdict

_SIGNS = {"passed": "✓", "failed": "✗", "unwritten": "○", "blocked": "–"}
_ENDINGS = {"unwritten": ": not written yet", "blocked": ": not run"}


@dataclass
class _Telling:
    """`rows` hold a label, a value's text and its picture."""

    status: str
    headline: str
    scenario: str = ""
    setting: str = ""
    where: str = ""
    rows: list[tuple[str, str, str]] = field(default_factory=list)
    parts: tuple[tuple[str, str, str, bool], ...] = ()
    sentences: list[str] = field(default_factory=list)
    mistake: Remark | None = None
    repairs: tuple[Repair, ...] = ()
    reread: str = ""


def headline(verdict: Verdict) -> str:
    return f"{_SIGNS[verdict.status]} {verdict.title}{_ENDINGS.get(verdict.status, '')}"


def as_text(verdict: Verdict) -> str:
    told = _told(verdict)
    lines = [textwrap.indent(told.scenario, "  "), told.where]
    lines += [f"{label:<10} {text}" for label, text, _ in told.rows]
    lines += [
        f"✗ {label} should be {should}, but was {was}" if differs else f"  {label} is {was}"
        for label, should, was, differs in told.parts
    ]
    lines += told.sentences
    if told.mistake:
        lines.append(f"{told.mistake.title}. {told.mistake.hint}")
    for repair in told.repairs:
        lines.append(_introduction(repair))
        lines += [f"{'→' if x.marked else ' '} {x.number:>3}  {x.text}" for x in repair.lines]
    body = "\n".join(filter(None, [*lines, told.reread]))
    return f"{told.headline}\n{textwrap.indent(body, '  ')}".rstrip()


def as_html(verdict: Verdict, corrected: bool = False) -> str:
    """Needs the styles in reports.css. Only the feedback page shows the `corrected` lines."""
    helpers = {"introduction": _introduction, "picture_of": pictures.of_value}
    return render("verdict.html", told=_told(verdict), corrected=corrected, **helpers)


def display_data(verdict: Verdict) -> dict[str, str]:
    """A notebook output. A pass is one line of text."""
    if verdict.passed:
        return {"text/plain": as_text(verdict)}
    return {"text/plain": as_text(verdict), "text/html": styled(as_html(verdict))}


def _told(verdict: Verdict) -> _Telling:
    told = _Telling(verdict.status, headline(verdict), repairs=verdict.repairs)
    if verdict.mistake not in [repair.change for repair in verdict.repairs]:
        told.mistake = verdict.mistake
    if verdict.status == "blocked":
        told.sentences.append(f"It depends on “{verdict.blocked_by}”. Put that right first.")
    elif verdict.status == "unwritten" and verdict.failure:
        told.sentences.append(_next_step(verdict, verdict.failure.observed))
    elif verdict.failure:
        _add_failure(told, verdict.failure)
        if verdict.repairs:
            # An error's line is often not the faulty one, and its usual meaning is a guess.
            told.sentences.clear()
        section = (verdict.mistake and verdict.mistake.section) or verdict.section
        told.reread = f"Section to reread: “{section}”." if section else ""
    if verdict.note:
        told.sentences.append(verdict.note)
    return told


def _introduction(repair: Repair) -> str:
    elsewhere = f"The fault is in {repair.notebook}. " if repair.notebook else ""
    return f"{elsewhere}{repair.change.hint}"


def _next_step(verdict: Verdict, seen: Observation) -> str:
    see = f" See “{verdict.section}”." if verdict.section else ""
    owner, dot, _ = seen.function.partition(".")
    if dot and owner != exercise_of(verdict.check):
        return (
            f"Write `{seen.function}` first. If it is from an earlier lesson, save that "
            "notebook afterwards, and run this one's first cell again."
        )
    if seen.error == "NameError":
        return f"Python found nothing to check ({seen.message}).{see}"
    return (
        f"In the answer cell, replace `raise NotImplementedError()` in `{seen.function}` with "
        f"your own code. Run that cell, then the check.{see}"
    )


def _add_failure(told: _Telling, failure: Failure) -> None:
    told.scenario = failure.scenario
    if failure.where:
        told.where = (
            f"The first difference is {failure.where.replace('printed', 'what is printed', 1)}:"
        )
    if failure.parts:
        told.parts = failure.parts
        if not any(pictures.of_value(was) for _, _, was, differs in failure.parts if differs):
            told.setting = pictures.of_scenario(failure.scenario)
        return
    if failure.should:
        told.rows.append(("should be", failure.should, pictures.of_value(failure.should)))
    if failure.was:
        told.rows.append(("but was", failure.was, pictures.of_value(failure.was)))
    elif failure.observed.error:
        told.rows.append(("but gave" if told.rows else "gave", error_text(failure.observed), ""))
        told.sentences += error_sentences(failure.observed)
    if not any(picture for _, _, picture in told.rows):
        told.setting = pictures.of_scenario(failure.scenario)
