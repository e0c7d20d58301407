"""Mistakes in `pig_strategy`."""

from tabletop.verdicts.borrowing import BORROWED
from tabletop.verdicts.diagnosis import Guide, Mistake

MISTAKES = [
    BORROWED,
    Mistake(
        "words-for-truth",
        "pig_strategy-usable",
        "The answer is a word",
        "Any text but an empty one counts as true, `'hold'` included. Return `True` or `False`.",
        lambda case: case.failure.kind == "never holds" and isinstance(case.seen.value, str),
    ),
    Mistake(
        "roll-and-hold-swapped",
        "pig_strategy-usable",
        "True and False are the wrong way round",
        "Return `True` to roll again, which is while the turn total is still small.",
        lambda case: (
            case.failure.kind == "never rolls" and case.holds("bool(pig_strategy(0, 0, 60))")
        ),
    ),
]
GUIDE = Guide(MISTAKES)
