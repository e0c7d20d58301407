"""Names the mistake behind a failure, and gives advice that costs no marks."""

from collections.abc import Sequence

from tabletop.checks.model import Remark, Subject, Verdict


def diagnosed(verdict: Verdict, subject: Subject) -> Verdict:
    return verdict


def advise(exercise: str, verdicts: Sequence[Verdict], subject: Subject) -> list[Remark]:
    return []
