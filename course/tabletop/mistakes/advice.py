"""Advice on an answer that works. It never costs a mark."""

from collections.abc import Sequence
from contextlib import suppress

from tabletop.checks.model import Remark, Subject, Verdict
from tabletop.mistakes.case import NoEvidence, probed

# The check that must pass first, a scenario that is true or raises, and the advice if it does.
_ADVICE = [
    (
        "domino-equality",
        "hash(domino((1, 3))) != hash(domino((3, 1)))",
        Remark(
            "no-hash",
            "Your tiles do not work in a set",
            "A class with `__eq__` needs a `__hash__` that gives equal tiles the same number.",
            "Equal tiles",
        ),
    ),
    (
        "domino-equality",
        "bool(domino((1, 3)) == None)",
        Remark(
            "equality-with-others",
            "`==` fails on something that is not a domino",
            "Return `NotImplemented` when `other` is not a domino, and Python will answer False.",
            "Equal tiles",
        ),
    ),
    (
        "hand-play",
        "tiles = [domino((1, 3))]\nhand(tiles).play(domino((1, 3)))\nlen(tiles) == 0",
        Remark(
            "callers-list",
            "Your hand keeps the caller's list",
            "Playing a tile changes that list too. Store a copy, with `list(dlist)`.",
            "Two names, one list",
        ),
    ),
]


def advise(verdicts: Sequence[Verdict], subject: Subject) -> list[Remark]:
    passed = {verdict.check for verdict in verdicts if verdict.passed}
    remarks = []
    for check, scenario, remark in _ADVICE:
        with suppress(NoEvidence):
            if check in passed and ((seen := probed(subject, scenario)).error or seen.value):
                remarks.append(remark)
    return remarks
