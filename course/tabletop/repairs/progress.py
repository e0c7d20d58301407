"""Tells whether an edit has got anywhere, from what one scenario showed."""

from tabletop.engine.observation import Observation
from tabletop.repairs.evidence import Probe
from tabletop.repairs.text import Edit

# The most that an edit costs if it mends a plain slip.
PLAIN_SLIP = 2.0


def worth_of_a_step(probe: Probe, now: Observation, seen: Observation, edit: Edit) -> float:
    """For an edit after which the scenario still fails, but in another way."""
    if now.error:
        return 2 if edit.kind.is_slip and edit.cost <= PLAIN_SLIP else 1 if edit.cost < 4 else 0
    if seen.error:
        return -1
    before, after = (_wrong_parts(probe, each) for each in (now, seen))
    is_news = now.value is None and edit.kind.is_slip
    return 2 if is_news or (after and after < before) else 0


def _wrong_parts(probe: Probe, seen: Observation) -> set[int]:
    owed = probe.expected.value
    if not (
        isinstance(owed, list) and isinstance(seen.value, list) and len(owed) == len(seen.value)
    ):
        return set()
    return {n for n, part in enumerate(owed) if part != seen.value[n]}


def differ(probe: Probe, seen: Observation) -> bool:
    return bool(seen.error and not probe.expected.error) or probe.failure(seen) is not None


def alike(one: Observation, other: Observation) -> bool:
    return one[:5] == other[:5] and one.function == other.function
