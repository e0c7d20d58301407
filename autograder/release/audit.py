"""Finds what would let an instructor's own exercise pass wrong answers, or name a false cause."""

import builtins
from collections import Counter
from collections.abc import Collection, Iterator

from autograder.examine.reference import Reference
from autograder.exercises._exercise import Exercise
from tabletop.engine.observation import MOST_CHARACTERS, MOST_ITEMS, Observation
from tabletop.verdicts.checks import Check
from tabletop.verdicts.values import NEARLY_ZERO, Compound, parts_within, value_of

_CONTAINERS = ("list", "tuple", "deque", "dict", "set", "frozenset", "bytes", "int")


def faults_in(exercise: Exercise, reference: Reference) -> Iterator[str]:
    """Each stops the release."""
    ids = Counter(check.id for check in exercise.checks)
    for check in exercise.checks:
        if not check.id.startswith(f"{exercise.name}-") or ids[check.id] > 1:
            yield f"{check.id}: a check needs an id of its own that starts `{exercise.name}-`."
        for needed in set(check.needs) - ids.keys():
            yield f"{check.id}: it needs {needed!r}, but there is no such check."
        told = {why: s for s, seen, _ in reversed(_run(check, reference)) if (why := _unfit(seen))}
        yield from (f"{check.id}: {why} The scenario is:\n{s}" for why, s in told.items())
        signs = list(check.mistakes)
        for sign, seen in zip(signs, reference(signs), strict=True):
            if seen.value is not False and not seen.error:
                yield (
                    f"{check.id}: a mistake's scenario must be False for the reference, and True "
                    f"for an answer with that mistake. This one is not False:\n{sign}"
                )


def doubts_about(exercise: Exercise, reference: Reference, used: Collection[str]) -> Iterator[str]:
    """Each is a warning. `used` are the checks that have a test cell."""
    for name in filter(vars(builtins).__contains__, exercise.names):
        yield f"Python has a `{name}` of its own, which may pass for a missing one. Rename yours."
    for check in exercise.checks:
        ran = _run(check, reference)
        if check.id not in used:
            yield f"{check.id} has no test cell, so it earns nothing. `boneyard new` adds one."
        if ran and all(seen == Observation() for _, seen, _ in ran):
            yield (
                f"{check.id}: every scenario gives None and prints nothing, so `pass` would earn "
                "its marks. End a scenario on something that the answer has changed."
            )
        for scenario, seen, tolerance in ran:
            numbers = (n for n in parts_within(value_of(seen.value)) if isinstance(n, float))
            if tolerance and any(0 < abs(number) < NEARLY_ZERO for number in numbers):
                yield (
                    f"{check.id}: this gives a number so small that 0 would pass for it. If that "
                    f"matters, multiply it up in the scenario:\n{scenario}"
                )
                break


def _run(check: Check, reference: Reference) -> list[tuple[str, Observation, float]]:
    return [
        (scenario, seen, trial.tolerance)
        for trial in check.trials
        if trial.compare == "equal"
        for batch in trial.batches
        for scenario, seen in zip(batch, reference(batch), strict=True)
    ]


def _unfit(seen: Observation) -> str:
    """Why what the reference showed cannot be compared, if it cannot."""
    too_big = (
        f"the result is too big to compare (over {MOST_ITEMS:,} items or {MOST_CHARACTERS:,} "
        "characters, or very deeply nested). End on a part of it, or on its length."
    )
    for part in [seen.printed, *parts_within(value_of(seen.value))]:
        if isinstance(part, str) and len(part) >= MOST_CHARACTERS:
            return too_big
        if isinstance(part, Compound) and part.kind == "object":
            if part.name in _CONTAINERS:
                return too_big
            return (
                f"a value of type `{part.name}` cannot be compared, so any would pass. End on "
                "plain data: its attributes, `str(...)` or `list(...)`."
            )
    return ""
