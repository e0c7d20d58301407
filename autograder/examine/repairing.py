"""Searches for repairs in the sandbox. What each edit does is judged here, outside it."""

from collections.abc import Mapping
from functools import partial

from autograder.examine.mixes import Mixes
from tabletop.exercises import is_searched, mistake_behind
from tabletop.repairs.listing import Listing
from tabletop.repairs.outcome import Outcome
from tabletop.repairs.versions import Evidence
from tabletop.verdicts.checks import Trial
from tabletop.verdicts.judge import run_part
from tabletop.verdicts.model import Failure, Verdict

_BUDGET = 1_500_000
# Enough for the likely edits, where no mark is at stake and the mistake has a name already.
_BUDGET_FOR_A_LINE = 120_000


def search(mixes: Mixes, verdicts: Mapping[str, Verdict]) -> Outcome | None:
    """None if there is nothing to look for."""
    exercise = mixes.exercise
    failing = [each for each in verdicts.values() if not each.passed]
    cells = mixes.answers.get(exercise.name)
    if not (failing and cells and is_searched(exercise.name, exercise.checks)):
        return None
    if all(x.failure and x.failure.observed.error == "NotImplementedError" for x in failing):
        return None
    mix = mixes.fairest - mixes.leans_on
    given = mixes.names_from(frozenset(exercise.uses))
    session, _ = mixes.session(mix)

    def confirm(text: str, trial: Trial) -> Failure | None:
        return run_part(trial, mixes.session(mix, text)[1], mixes.reference).failure

    is_named = len(failing) == 1 and failing[0].mistake
    evidence = Evidence(
        exercise.checks,
        mixes.reference,
        partial(session.try_edits, given, list(exercise.names)),
        _BUDGET_FOR_A_LINE if is_named else _BUDGET,
        confirm,
    )
    listing = Listing(cells, exercise.names, mixes.names_from(mix))
    return Outcome(verdicts, evidence, listing, given, partial(mistake_behind, exercise.checks))
