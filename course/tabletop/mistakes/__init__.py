"""Names the mistake behind a failure, and gives advice that costs no marks."""

from dataclasses import replace

from tabletop.checks.model import Subject, Verdict
from tabletop.mistakes import any_class, board, domino, game, hand, pig, play_pig, strategies
from tabletop.mistakes.advice import advise
from tabletop.mistakes.case import Case, NoEvidence

# The first whose sign is seen is named, so a slip in Python comes before a slip in the rules.
MISTAKES = [
    mistake
    for module in (any_class, domino, hand, board, game, play_pig, pig, strategies)
    for mistake in module.MISTAKES
]

__all__ = ["MISTAKES", "advise", "diagnosed"]


def diagnosed(verdict: Verdict, subject: Subject) -> Verdict:
    """The verdict, with its mistake named if the answer shows the signs of one."""
    if verdict.status != "failed" or verdict.failure is None:
        return verdict
    case = Case(verdict.check, verdict.failure, subject)
    for mistake in MISTAKES:
        try:
            if mistake.concerns(verdict.check) and mistake.sign(case):
                return replace(verdict, mistake=mistake.remark)
        except NoEvidence:
            continue
    return verdict
