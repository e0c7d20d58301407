"""One folder an exercise, found by name. Only `recorded.json`, its visible checks, is needed.

`mistakes.py` sets `GUIDE`, and `panel.py` sets `TABLE`, which is drawn by `panel.html`.
"""

from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any

from tabletop.engine.guard import Namespace
from tabletop.panels.table import Table
from tabletop.verdicts import diagnosis, python_slips
from tabletop.verdicts.checks import Check, exercise_of
from tabletop.verdicts.diagnosis import Guide
from tabletop.verdicts.judge import Judge, run_part
from tabletop.verdicts.live import live_subject
from tabletop.verdicts.model import Subject, Verdict
from tabletop.verdicts.own_mistakes import own_mistake
from tabletop.verdicts.recording import Recording

FOLDER = Path(__file__).parent
RECORDED = "recorded.json"


def exercises_with(file: str = RECORDED) -> list[str]:
    return sorted(path.parent.name for path in FOLDER.glob(f"*/{file}"))


@cache
def recording(exercise: str) -> Recording:
    return Recording.read(FOLDER / exercise / RECORDED)


@cache
def guide(exercise: str) -> Guide:
    if exercise not in exercises_with("mistakes.py"):
        return Guide()
    found: Guide = _part(exercise, "mistakes").GUIDE
    return found


def new_table(
    exercise: str, namespace: Namespace, seed: int | None = None, module: str = "panel"
) -> Table:
    kind: type[Table] = _part(exercise, module).TABLE
    return kind(exercise, recording(exercise).uses, namespace, seed)


def subject_in(namespace: Namespace, exercise: str) -> Subject:
    return live_subject(names_for(exercise), namespace)


def names_for(exercise: str) -> list[str]:
    """All that its scenarios may use: the earlier exercises' names, and its own."""
    return [
        name for each in (*recording(exercise).uses, exercise) for name in recording(each).names
    ]


def visible_verdicts(exercise: str, subject: Subject, only: str = "") -> list[Verdict]:
    """How each of an exercise's visible checks goes, or `only` one of them."""
    recorded = recording(exercise)
    judge = Judge(recorded.checks, partial(run_part, subject=subject, reference=recorded.reference))
    checks = [each for each in recorded.checks if only in ("", each.id)]
    return [diagnosed(judge.verdict(check.id), check, subject) for check in checks]


def diagnosed(verdict: Verdict, check: Check, subject: Subject) -> Verdict:
    """The verdict, with its mistake named. An instructor's own names come first."""
    if verdict.status == "failed" and (listed := own_mistake(check, subject)):
        return replace(verdict, mistake=listed)
    own = guide(exercise_of(verdict.check))
    return diagnosis.named(verdict, subject, own, [*python_slips.GUIDE.mistakes, *own.mistakes])


def _part(exercise: str, module: str) -> Any:
    return import_module(f"{__name__}.{exercise}.{module}")
