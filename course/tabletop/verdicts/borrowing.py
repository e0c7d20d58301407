"""Notices a strategy that hands its choice to the kit, as grading would refuse to."""

from tabletop.engine.observation import CourseImportError
from tabletop.verdicts.diagnosis import Case, Guide
from tabletop.verdicts.model import Failure, Subject

_KITS_OWN = ("optimal", "choose", "legal_moves", "OPPONENTS", "players")
_WATCHED = """import sys
called = set()
before = sys.getprofile()
sys.setprofile(lambda frame, event, arg: called.add(frame.f_globals.get("__name__")))
try:
    {call}
finally:
    sys.setprofile(before)
any(str(name).startswith("tabletop.players") for name in called)"""


def borrowing(subject: Subject, call: str) -> Failure | None:
    """A failure if `call` runs any of the kit's players."""
    (seen,) = subject.observe([_WATCHED.format(call=call)])
    if seen.value is not True:
        return None
    should, was = "a choice made by your own code", "a choice made by tabletop.players"
    return Failure(call, should, was, kind="borrowed")


GUIDE = Guide()


@GUIDE.mistake("*", "The choice is left to the kit")
def choice_borrowed(case: Case) -> object:
    """Nothing from `tabletop` is there when an answer is graded. Write the rule yourself."""
    names = (*_KITS_OWN, "random_player", "heaviest_player", "strong_player")
    return (
        case.failure.kind == "borrowed"
        or case.seen.raised(CourseImportError)
        or any(case.raised("NameError", f"'{name}'") for name in names)
    )
