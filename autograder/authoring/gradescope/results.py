"""One student's standing, as Gradescope's results.json."""

import re
from collections.abc import Iterator
from html import escape
from typing import Any

from autograder.authoring.gradescope.visible import VisibleGrader
from autograder.errors import cause_of
from autograder.ledger.results import Result
from autograder.ledger.standing import Mark, Standing
from tabletop.display.telling import as_html
from tabletop.verdicts.model import Verdict

_HELD = (
    "Not marked yet, so the 0 is not your mark. Put this right and hand in again, "
    "or ask your instructor to look at it:"
)
_OUR_FAULT = (
    "Not marked: the autograder failed. This is not your fault, and the 0 is not your mark. "
    "Please tell your instructor."
)
_LATER = (
    "These are the checks that you can run yourself. Those that show no points are marked "
    "with hidden cases too, and you will see those marks when your instructor publishes them."
)
_OURS = ("The grader failed", "The search for a repair", "The model answer fails")
# Gradescope takes no style sheet, and a table of values cannot be read without these.
_GRID = (
    'style="display:grid;gap:2px 10px;align-items:baseline;'
    'grid-template-columns:repeat({},minmax(0,max-content))"'
)
_STYLES = {'class="by-pair"': _GRID.format(2), 'class="by-pair by-parts"': _GRID.format(3)}


def results_of(
    standing: Standing, whole: Result, seen: Result, visible: VisibleGrader
) -> dict[str, Any]:
    """What is shown at once comes from `seen`, the result of the visible checks alone.

    Gradescope shows no total while any test is kept back, so long as we give none.
    """
    marks = [mark for mark in standing.marks if mark.cell.role == "test" and whole.gradable]
    is_held = bool(standing.attention)
    tests = [test for mark in marks for test in _tests(mark, whole, seen, visible, is_held)]
    results: dict[str, Any] = {"output_format": "html", "stdout_visibility": "hidden"}
    if not is_held:
        is_kept_back = any(test["visibility"] != "visible" for test in tests)
        output = _paragraph(_LATER if is_kept_back else "These are all the checks.", seen.notes)
        return results | {"output": output, "tests": tests} | _leaderboard(whole)
    is_ours = any(reason.startswith(_OURS) for reason in standing.attention)
    # An error's message could quote a hidden case.
    causes = [
        cause_of(reason if reason in seen.attention else re.sub(r"(?s) \(.*\)", "", reason))
        for reason in standing.attention
    ]
    # Gradescope must have a score.
    return results | {
        "score": 0,
        "output": _paragraph(_OUR_FAULT, []) if is_ours else _paragraph(_HELD, causes + seen.notes),
        "tests": tests,
        "extra_data": {"status": "autograder failed" if is_ours else standing.status},
    }


def _tests(
    mark: Mark, whole: Result, seen: Result, visible: VisibleGrader, is_held: bool
) -> Iterator[dict[str, Any]]:
    lesson, cell = mark.cell.lesson, mark.cell.id
    points = {} if is_held else {"score": mark.earned, "max_score": mark.cell.points}
    verdict, shown = whole.verdicts[lesson][cell], seen.verdicts[lesson].get(cell)
    if not visible.hides(lesson, cell):
        agrees = shown and shown.passed == verdict.passed
        bare = Verdict(cell, verdict.title, verdict.status)
        yield _test(cell, shown if shown and agrees else bare, "visible") | points
        return
    if shown and visible.shows(lesson, cell):
        yield _test(cell, shown, "visible", " (visible cases)") | dict.fromkeys(points, 0)
    yield _test(cell, verdict, "after_published") | points


def _test(cell: str, verdict: Verdict, visibility: str, ending: str = "") -> dict[str, Any]:
    html = as_html(verdict, corrected=visibility != "visible")
    for old, new in _STYLES.items():
        html = html.replace(f"<div {old}>", f"<div {new}>")
    return {
        "name": cell + ending,
        "status": "passed" if verdict.passed else "failed",
        "visibility": visibility,
        "output_format": "html",
        "output": html,
    }


def _paragraph(text: str, items: list[str]) -> str:
    listed = "".join(f"<li>{escape(item)}</li>" for item in items)
    return f"<p>{text}</p>" + (listed and f"<ul>{listed}</ul>")


def _leaderboard(result: Result) -> dict[str, Any]:
    verdicts = (v for _, _, v in result.all_verdicts() if v.check.startswith("pig_strategy-"))
    chances = [each.figure for each in verdicts if each.figure is not None]
    entries = [{"name": "Chance of beating optimal Pig", "value": each} for each in chances[:1]]
    return {"leaderboard": entries} if entries else {}
