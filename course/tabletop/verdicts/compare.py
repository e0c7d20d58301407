"""The rules by which an observation agrees with the reference's. Each grades only what is owed."""

import re
from collections.abc import Callable
from typing import Any

from tabletop.engine.observation import Observation
from tabletop.verdicts import compare_rehearsals
from tabletop.verdicts.difference import Difference, shown
from tabletop.verdicts.model import Failure

_TILE = re.compile(r"\[(\d)\|(\d)\]")


def failure_of(
    scenario: str, rule: str, expected: Observation, seen: Observation
) -> Failure | None:
    """How `seen` falls short of `expected`, if it does."""
    if expected.error:
        # The same error from an earlier line proves nothing.
        if (seen.error, seen.step) == (expected.error, expected.step):
            return None
        was = "" if seen.error else "no error"
        return Failure(scenario, f"an error, {expected.error}", was, expected, seen)
    if seen.error:
        should = shown(expected.value) if rule in ("equal", "tile") else ""
        return Failure(scenario, should, "", expected, seen)
    found = RULES[rule](expected, seen)
    return found and Failure(scenario, found.should, found.was, expected, seen, found.where)


def _equal(expected: Observation, seen: Observation) -> Difference | None:
    if seen.value == expected.value:
        return None
    return Difference(shown(expected.value), shown(seen.value))


def _tile(expected: Observation, seen: Observation) -> Difference | None:
    """As `_equal`, but one tile's text may be either way round."""
    return None if _turned(seen.value) == expected.value else _equal(expected, seen)


def _turned(value: Any) -> Any:
    match = _TILE.fullmatch(value) if isinstance(value, str) else None
    return f"[{match[2]}|{match[1]}]" if match else value


def _printed(expected: Observation, seen: Observation) -> Difference | None:
    """The reference's lines turn up in order. Spacing, letter case and other lines are free."""
    lines = [line for line in seen.printed.splitlines() if line.strip()]
    squeezed = [_squeezed(line) for line in lines]
    at = turn = 0
    for line in expected.printed.splitlines():
        if _squeezed(line) not in squeezed[at:]:
            was = repr(lines[at].strip()[:300]) if at < len(lines) else "nothing more"
            return Difference(
                repr(line), was, f"printed on turn {turn}" if turn else "printed first"
            )
        at = squeezed.index(_squeezed(line), at) + 1
        turn += line == "----"
    return None


def _squeezed(line: str) -> str:
    return "".join(line.split()).lower()


RULES: dict[str, Callable[[Observation, Observation], Difference | None]] = {
    "equal": _equal,
    "tile": _tile,
    "printed": _printed,
    "pig calls": compare_rehearsals.calls,
    "pig prompts": compare_rehearsals.prompts,
    "pig announcements": compare_rehearsals.announcements,
}
