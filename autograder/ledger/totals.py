"""The term's totals. A student with any mark unfinished has no total."""

import math
from dataclasses import dataclass, field

from autograder.course.settings import Totals
from autograder.errors import BoneyardError, in_a_line
from autograder.ledger.database import Ledger
from autograder.ledger.opening import every_assignment
from autograder.ledger.standing import Standing


@dataclass
class TermTotal:
    """One student's. `out_of` leaves out what is excused or `dropped`, and the `notes` say so."""

    student: str
    standings: dict[str, Standing]
    total: float | None = None
    out_of: float = 0
    dropped: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass
class Term:
    """`possible` has each assignment that is shown, and `weights` each that counts."""

    possible: dict[str, float]
    weights: dict[str, float]
    totals: list[TermTotal]


def add_up(ledger: Ledger, missing_as_zero: bool = False) -> Term:
    """With no weights, every assignment that has a hand-in counts, for its own points."""
    settings, known = Totals(config=ledger.course.config), every_assignment(ledger)
    given, correct = settings.weights, f"Correct it in {ledger.course.settings_file}."
    if unknown := given.keys() - {*known}:
        raise BoneyardError(
            f"c.Totals.weights names {', '.join(sorted(unknown))}, but the assignments are "
            f"{', '.join(known)}. {correct}"
        )
    if given and not 0 < sum(given.values()) < math.inf:
        raise BoneyardError(f"c.Totals.weights must add up to more than 0. {correct}")
    names = [name for name in known if ledger.record.with_work(name)]
    if not (names := sorted({*names, *given})):
        raise BoneyardError("Nothing has been handed in yet. Run `boneyard grade` first.")
    possible = {name: ledger.release(name).possible for name in names}
    weights = {name: weight for name in names if (weight := (given or possible).get(name))}
    if worthless := [name for name in weights if not possible[name]]:
        raise BoneyardError(f"{worthless[0]} has no points. Take it out of c.Totals.weights.")
    totals = []
    for row in zip(*map(ledger.standings, names), strict=True):
        totals.append(TermTotal(row[0].student, dict(zip(names, row, strict=True))))
        _fill_in(totals[-1], weights, settings.drop_lowest, missing_as_zero)
    return Term(possible, weights, totals)


def _fill_in(it: TermTotal, weights: dict[str, float], drop: int, missing_as_zero: bool) -> None:
    shares, counted = {}, [n for n in weights if it.standings[n].status != "excused"]
    for name in weights:
        each = it.standings[name]
        if each.total is not None:
            shares[name] = each.total / each.possible
            it.notes += [f"{name}: {each.rule_applied}"] if each.rule_applied else []
        elif each.status == "missing" and missing_as_zero:
            shares[name] = max(0, each.adjustment) / each.possible
            it.notes.append(f"{name}: missing, and counted as {max(0, each.adjustment):g}.")
        else:
            it.notes.append(in_a_line(f"{name}: {each.status}.", *each.attention))
    # One mark always stays. Of equal shares, the heavier goes.
    lowest = sorted(shares, key=lambda name: (round(shares[name], 9), -weights[name], name))
    it.dropped = lowest[: max(0, min(drop, len(shares) - 1))]
    it.out_of = sum(weights[name] for name in counted)
    if counted and len(shares) == len(counted):
        kept = [name for name in counted if name not in it.dropped]
        it.total = math.fsum(shares[name] * weights[name] for name in kept)
        it.out_of = sum(weights[name] for name in kept)
        it.notes += [f"{name}: dropped, as a lowest mark." for name in it.dropped]
