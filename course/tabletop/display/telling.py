"""One telling of a verdict, with its pictures, which is then set as text or as HTML."""

import re
import textwrap
from dataclasses import dataclass, field

from tabletop.display.html import render, styled
from tabletop.drawing import dice_svg, line_svg, pairs_in, tiles_svg
from tabletop.engine.observation import STOPPED, Observation
from tabletop.verdicts.checks import exercise_of
from tabletop.verdicts.model import Failure, Remark, Repair, Verdict

_SIGNS = {"passed": "✓", "failed": "✗", "unwritten": "○", "blocked": "–"}
_ENDINGS = {"unwritten": ": not written yet", "blocked": ": not run"}

_MOST = 28
_QUOTED = re.compile(r"'[^']*'")
_BUILT = re.compile(r"domino\(\((\d), (\d)\)\)")
_FACES = re.compile(r"faces=\[([\d, ]+)\]")

_MEANINGS = {
    "AttributeError": "The code asks an object for an attribute that it does not have, or that "
    "cannot be set. Check the spelling, and that `__init__` stores it on `self`.",
    "EOFError": "Nobody can type a reply while the code is being checked.",
    "ImportError": "The code imports something that is not installed here, "
    "or that an answer may not use.",
    "IndexError": "The code asks a list for a position that it does not have. "
    "An empty list has none at all.",
    "KeyError": "The code asks a dictionary for a key that it does not have.",
    "NameError": "The code uses a name that has not been given a value.",
    "NotImplementedError": "The outline's `raise` line stops the function. "
    "Delete it once your own code is there.",
    "PermissionError": "Graded code cannot use other files, programs or the network.",
    "RecursionError": "A function keeps calling itself, and never gets to an answer.",
    "SyntaxError": "Python cannot read this, so it could not be run. Look for a missing "
    "colon, bracket or quote, or uneven indentation, here or on the line above.",
    "SystemExit": "`exit()` ends the whole program. To leave a function, use `return`.",
    "TypeError": "A value of the wrong kind was used, or a call has the wrong number of arguments.",
    "UnboundLocalError": "A variable is read before this function has given it a value.",
    "ValueError": "A value is of the right kind, but is not one that this step can use.",
    "ZeroDivisionError": "The code divides by 0.",
}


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
    helpers = {"introduction": _introduction, "picture_of": picture_of_value}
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
        elif verdict.mistake:
            told.sentences = [each for each in told.sentences if each not in _MEANINGS.values()]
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
        if not any(picture_of_value(was) for _, _, was, differs in failure.parts if differs):
            told.setting = picture_of_scenario(failure.scenario)
        return
    if failure.should:
        told.rows.append(("should be", failure.should, picture_of_value(failure.should)))
    if failure.was:
        told.rows.append(("but was", failure.was, picture_of_value(failure.was)))
    elif failure.observed.error:
        told.rows.append(("but gave" if told.rows else "gave", error_text(failure.observed), ""))
        told.sentences += error_sentences(failure.observed)
    if not any(picture for _, _, picture in told.rows):
        told.setting = picture_of_scenario(failure.scenario)


def picture_of_value(text: str) -> str:
    """Each line or hand that a value's text names."""
    return "".join(
        (line_svg if "][" in part else tiles_svg)(pairs[:_MOST])
        for part in _QUOTED.findall(text)[:5]
        if (pairs := pairs_in(part))
    )


def picture_of_scenario(scenario: str) -> str:
    """The dice that a scenario throws, or the few tiles that it builds."""
    script = _FACES.search(scenario)
    faces = re.findall(r"\d", script[1]) if script else re.findall(r"\.roll\((\d)\)", scenario)
    if faces:
        return dice_svg(map(int, faces[:_MOST]))
    tiles = list(dict.fromkeys((int(a), int(b)) for a, b in _BUILT.findall(scenario)))
    return tiles_svg(tiles) if 0 < len(tiles) <= 7 else ""


def error_text(seen: Observation) -> str:
    """The exception itself, in one line."""
    if seen.error == STOPPED:
        return f"stopped: {seen.message}"
    kind = seen.error_class if seen.on_purpose and seen.line else seen.error
    return f"{kind}: {seen.message}" if seen.message else kind


def error_sentences(seen: Observation) -> list[str]:
    """The student's line, and a plain explanation."""
    inside = f", in `{seen.function}`" if seen.function not in ("", "<module>") else ""
    place = f"This was at line {seen.line_number} of your cell{inside}: `{seen.line}`"
    return [each for each in (seen.line and place, _MEANINGS.get(seen.error)) if each]
