"""Mistakes in `pig_strategy`."""

from tabletop.verdicts.borrowing import choice_borrowed
from tabletop.verdicts.diagnosis import Case, Guide

GUIDE = Guide(mistakes=[choice_borrowed])


@GUIDE.mistake("pig_strategy-usable", "The answer is a word")
def words_for_truth(case: Case) -> object:
    """Any text but an empty one counts as true, `'hold'` included. Return `True` or `False`."""
    return case.failure.kind == "never holds" and isinstance(case.seen.value, str)


@GUIDE.mistake("pig_strategy-usable", "True and False are the wrong way round")
def roll_and_hold_swapped(case: Case) -> object:
    """Return `True` to roll again, which is while the turn total is still small."""
    return case.failure.kind == "never rolls" and case.holds("bool(pig_strategy(0, 0, 60))")
