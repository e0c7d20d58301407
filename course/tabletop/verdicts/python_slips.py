"""Slips in Python itself that show in what an answer does. A repair finds the others."""

from tabletop.engine.guard import PrintedTooMuch, RanTooLong
from tabletop.engine.observation import STOPPED
from tabletop.verdicts.diagnosis import Case, Guide

GUIDE = Guide()


@GUIDE.mistake("domino-* hand-* board-* game-* pig-*", "A loop never ends")
def endless_loop(case: Case) -> object:
    """Look at what should end the loop. Does something inside it change that, every time round?"""
    reasons = RanTooLong.reason, PrintedTooMuch.reason
    return case.seen.error == STOPPED and case.seen.message in reasons


@GUIDE.mistake("domino_player-* pig_strategy-*", "The answer is printed, not returned")
def print_for_return(case: Case) -> object:
    """`print` shows a value to a person. Only `return` hands it to the code that asked."""
    return case.seen.printed.strip() and case.seen.value is None and not case.seen.error


@GUIDE.mistake("*-repr", "There is a `__str__` but no `__repr__`")
def str_without_repr(case: Case) -> object:
    """A notebook and a list both use `__repr__`. Write that one: `str` and `print` use it too."""
    return case.holds(
        f"own = vars({case.exercise})",
        "'__str__' in own and not any('repr' in name for name in own)",
    )
