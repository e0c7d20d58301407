"""Notices a strategy that hands its choice to the kit, as grading would refuse to."""

from tabletop.checks.model import Failure, Subject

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
    return Failure(call, "a choice made by your own code", "a choice made by tabletop.players")
