"""One folder an exercise, found by name. Only `recorded.json`, its visible checks, is needed.

`mistakes.py` sets `GUIDE`, and `panel.py` sets `PANEL`, which is drawn by `panel.html`.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any

from tabletop.engine.guard import Namespace
from tabletop.panels.state import PanelState
from tabletop.verdicts import diagnosis
from tabletop.verdicts.checks import Check, Recording, may_remember
from tabletop.verdicts.diagnosis import Guide, own_mistake
from tabletop.verdicts.judge import Judge, run_part
from tabletop.verdicts.model import Remark, Subject, Verdict
from tabletop.verdicts.subjects import live_subject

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


def new_panel(
    exercise: str, namespace: Namespace, seed: int | None = None, module: str = "panel"
) -> PanelState:
    kind: type[PanelState] = _part(exercise, module).PANEL
    return kind(exercise, recording(exercise).uses, namespace, seed)


def subject_in(namespace: Namespace, exercise: str) -> Subject:
    return live_subject(names_for(exercise), namespace, may_remember(recording(exercise).checks))


def names_for(exercise: str) -> list[str]:
    """All that its scenarios may use: the earlier exercises' names, and its own."""
    return [
        name for each in (*recording(exercise).uses, exercise) for name in recording(each).names
    ]


def visible_verdicts(exercise: str, subject: Subject, only: str = "") -> list[Verdict]:
    """How each of an exercise's visible checks goes, or `only` those with these ids."""
    recorded = recording(exercise)
    judge = Judge(recorded.checks, partial(run_part, subject=subject, reference=recorded.reference))
    found = [
        judge.verdict(each.id) for each in recorded.checks if not only or each.id in only.split()
    ]
    return [replace(each, mistake=mistake_behind(recorded.checks, each, subject)) for each in found]


def mistake_behind(checks: Sequence[Check], verdict: Verdict, subject: Subject) -> Remark | None:
    """The name of a failed check's mistake, by rule. An instructor's own names come first."""
    if verdict.status != "failed":
        return None
    check = next(each for each in checks if each.id == verdict.check)
    own = guide(check.exercise)
    rules = [*diagnosis.PYTHON_SLIPS.mistakes, *own.mistakes]
    return own_mistake(check, subject) or diagnosis.named(verdict, subject, own, rules)


def _part(exercise: str, module: str) -> Any:
    return import_module(f"{__name__}.{exercise}.{module}")
