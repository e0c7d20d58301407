"""The rules by which an observation agrees with the reference's. Each grades only what is owed."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from tabletop.engine.observation import Observation
from tabletop.verdicts import compare_rehearsals
from tabletop.verdicts.checks import Trial
from tabletop.verdicts.difference import Difference, as_text, labels_in, shown
from tabletop.verdicts.model import Failure
from tabletop.verdicts.values import Compound, agree, value_of

_TILE = re.compile(r"\[(\d)\|(\d)\]")


def failure_of(
    scenario: str, trial: Trial, expected: Observation, seen: Observation
) -> Failure | None:
    """How `seen` falls short of `expected`, if it does."""
    by_value = trial.is_by_value
    if expected.error:
        # The same error from an earlier line proves nothing.
        if (seen.error, seen.step) != (expected.error, expected.step):
            was = "" if seen.error else "no error"
            return Failure(scenario, f"an error, {expected.error}", was, expected, seen)
    elif seen.error:
        is_worth_showing = by_value and not (expected.printed and expected.value is None)
        should = shown(expected.value, expected.kinds) if is_worth_showing else ""
        return Failure(scenario, should, "", expected, seen)
    elif by_value and (failure := _wrong_value(scenario, trial, expected, seen)):
        return failure
    if by_value:
        found = _missing_line(expected, seen, str.rstrip) if expected.printed else None
    else:
        found = None if expected.error else RULES[trial.compare](expected, seen)
    return found and Failure(scenario, found.should, found.was, expected, seen, found.where)


def _wrong_value(
    scenario: str, trial: Trial, expected: Observation, seen: Observation
) -> Failure | None:
    if not trial.exact and seen.value == expected.value:
        return None
    if trial.compare == "tile" and _turned(seen.value) == expected.value:
        return None
    owed, given = value_of(expected.value, expected.kinds), value_of(seen.value, seen.kinds)
    same = partial(agree, exact=trial.exact, tolerance=trial.tolerance)
    if same(owed, given):
        return None
    parts = []
    labels = labels_in(scenario)
    if all(isinstance(v, Compound) and len(v.items) == len(labels) > 1 for v in (owed, given)):
        rows = zip(labels, owed.items, given.items, strict=True)
        parts = [(label, as_text(a), as_text(b), not same(a, b)) for label, a, b in rows]
    return Failure(scenario, as_text(owed), as_text(given), expected, seen, parts=tuple(parts))


def _turned(value: Any) -> Any:
    """One tile's text, the other way round."""
    match = _TILE.fullmatch(value) if isinstance(value, str) else None
    return f"[{match[2]}|{match[1]}]" if match else value


def _missing_line(
    expected: Observation, seen: Observation, tidied: Callable[[str], str]
) -> Difference | None:
    """The reference's lines must turn up in order. Other lines are free."""
    lines = seen.printed.splitlines()
    tidy = [*map(tidied, lines)]
    at = turn = 0
    for number, line in enumerate(expected.printed.splitlines(), 1):
        try:
            at = tidy.index(tidied(line), at) + 1
        except ValueError:
            instead = next(filter(str.strip, lines[at:]), None)
            nothing = "nothing more" if at else "nothing"
            place = "first" if number == 1 else f"on line {number}"
            where = f"printed on turn {turn}" if turn else f"printed {place}"
            return Difference(shown(line), shown(instead.rstrip()) if instead else nothing, where)
        turn += line == "----" and tidied is _squeezed
    return None


def _squeezed(line: str) -> str:
    """In a game's trace, spacing and letter case are free."""
    return "".join(line.split()).lower()


# The rules besides "equal" and "tile", which compare values and what is printed.
RULES: dict[str, Callable[[Observation, Observation], Difference | None]] = {
    "printed": partial(_missing_line, tidied=_squeezed),
    "pig calls": compare_rehearsals.calls,
    "pig prompts": compare_rehearsals.prompts,
    "pig announcements": compare_rehearsals.announcements,
}
