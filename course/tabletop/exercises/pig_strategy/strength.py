"""Judges a Pig strategy by its exact chance against optimal play, so luck plays no part."""

import inspect
from functools import partial
from typing import Any

from tabletop.engine.observation import Observation
from tabletop.players import pig_probe
from tabletop.players.pig_exact import TARGET, Policy, policy_from, win_chance
from tabletop.verdicts.borrowing import borrowing
from tabletop.verdicts.model import Failure, Finding, Subject

_FIRST_CALL = "pig_strategy(0, 0, 0)"
_ANSWER = "True to roll, or False to hold"
_ROWS = [f"{inspect.getsource(pig_probe)}\nrow_of(pig_strategy, {mine})" for mine in range(TARGET)]


def is_usable(subject: Subject) -> Finding:
    """It answers everywhere, always alike, and both rolls and holds."""
    policy = policy_or_failure(subject)
    return Finding(policy) if isinstance(policy, Failure) else Finding()


def wins_at_least(subject: Subject, percent: float) -> Finding:
    policy = policy_or_failure(subject)
    if isinstance(policy, Failure):
        return Finding(policy)
    chance = subject.once("chance", partial(win_chance, policy))
    if chance * 100 >= percent:
        note = f"It wins {chance:.2%} of games against the best player."
        return Finding(note=note, figure=chance)
    # A near miss gets more digits, so that it never reads as the figure that was needed.
    digits = next((n for n in range(2, 15) if round(chance * 100, n) < percent), 15)
    failure = Failure("win_chance(pig_strategy)", f"{percent:g}% or more", f"{chance:.{digits}%}")
    return Finding(failure, figure=chance)


def policy_or_failure(subject: Subject) -> Policy | Failure:
    found: Policy | Failure = subject.once("policy", partial(_read_policy, subject))
    return found


def _read_policy(subject: Subject) -> Policy | Failure:
    (first,) = subject.observe([_FIRST_CALL])
    if first.error:
        return Failure(_FIRST_CALL, _ANSWER, "", observed=first)
    if borrowed := borrowing(subject, "[pig_strategy(n, 30, 15) for n in (0, 40, 80)]"):
        return borrowed
    # The second asking is in another order, which shows up a strategy with a memory too.
    asked = subject.observe(_ROWS + _ROWS[::-1])
    for seen in asked:
        if not _is_row(seen.value):
            return _broke(subject, seen)
    turns = [turn for seen in asked[:TARGET] for turn in seen.value.split()]
    again = [turn for seen in asked[: TARGET - 1 : -1] for turn in seen.value.split()]
    return _wavering(turns, again) or _one_sided(turns, first) or policy_from(turns)


def _is_row(row: Any) -> bool:
    return isinstance(row, str) and not row.strip("rh- ") and len(row.split()) == TARGET


def _broke(subject: Subject, seen: Observation) -> Failure:
    match seen.value:
        case [int(mine), int(theirs), int(total)]:
            call = f"bool(pig_strategy({mine}, {theirs}, {total}))"
            (again,) = subject.observe([call])
            return Failure(
                call, _ANSWER, "" if again.error else "an error at times", observed=again
            )
    was = "" if seen.error else "no clear answer"
    return Failure("win_chance(pig_strategy)", "a quick answer each time", was, observed=seen)


def _wavering(turns: list[str], again: list[str]) -> Failure | None:
    for index, (one, other) in enumerate(zip(turns, again, strict=True)):
        if one != other:
            pairs = enumerate(zip(one, other, strict=False))
            total = next((n for n, (a, b) in pairs if a != b), 0)
            call = "pig_strategy({}, {}, {})".format(*divmod(index, TARGET), total)
            was = "roll one time and hold another, as if at random or from memory"
            return Failure(f"[{call} for _ in range(20)]", "the same answer every time", was)
    return None


def _one_sided(turns: list[str], first: Observation) -> Failure | None:
    if not any("r" in turn for turn in turns):
        was = f"{first.value!r}: it never rolls, so it never scores"
        return Failure(
            _FIRST_CALL, "True, with nothing yet to lose", was, observed=first, kind="never rolls"
        )
    if not any("h" in turn for turn in turns):
        should, was = "False somewhere, to bank points", "always true: it never holds"
        return Failure("pig_strategy(0, 0, 90)", should, was, observed=first, kind="never holds")
    return None
