"""Pig strategies as tables, and the ways in which a turn can end."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from tabletop.engine.attending import attending
from tabletop.players.pig_probe import Strategy, choices

# policy[mine, theirs, turn_total] is true to roll. Its side is the target.
Policy = NDArray[np.bool_]
Chances = NDArray[np.float64]

TARGET = 100


@dataclass(frozen=True)
class hold_at:
    """The strategy that rolls until the turn total is `limit` or more."""

    limit: int

    def __call__(self, mine: int, theirs: int, turn_total: int) -> bool:
        return turn_total < self.limit


def policy_of(strategy: Strategy | Policy, target: int = TARGET) -> Policy:
    """A strategy's table. It is asked only about turn totals that its own rolling can reach."""
    if isinstance(strategy, np.ndarray):
        return strategy
    if isinstance(strategy, hold_at):
        return np.broadcast_to(np.arange(target) < strategy.limit, (target,) * 3)
    if not callable(strategy):
        raise TypeError(
            f"a strategy is a function, not {strategy!r}: give its name, with no brackets after it"
        )
    asked: list[int] = []

    def so_far() -> list[str]:
        name = getattr(strategy, "__name__", "strategy")
        return [f"It went wrong in this call: {name}{tuple(asked)}"] if asked else []

    def row(mine: int) -> list[str]:
        return [choices(strategy, mine, theirs, target, asked) for theirs in range(target)]

    with attending(strategy, so_far) as run:
        turns = [turn for mine in range(target) for turn in run(partial(row, mine))]
    return policy_from(turns, target)


def policy_from(turns: Sequence[str], target: int = TARGET) -> Policy:
    """The table for the `choices` at each pair of scores, with `mine` changing slowest."""
    letters = np.array(turns, dtype=f"S{target}").view(np.uint8)
    policy: Policy = letters.reshape(target, target, target) == ord("r")
    return policy


def turn_endings(policy: Policy) -> Chances:
    """endings[gain, mine, theirs]: the chance that a turn from these scores banks `gain`."""
    target = len(policy)
    rolls = np.ascontiguousarray(policy.transpose(2, 0, 1))
    endings = np.zeros((target + 6, target, target))
    endings[0] = 1
    for total in range(target):
        # Beyond this score, the turn total already wins.
        short = target - total
        rolling = endings[total, :short] * rolls[total, :short]
        if rolling.any():
            endings[total, :short] -= rolling
            rolling /= 6
            endings[total + 2 : total + 7, :short] += rolling
            endings[0, :short] += rolling
    return endings


def turn_scores(strategy: Strategy | Policy, mine: int = 0, theirs: int = 0) -> dict[int, float]:
    """The exact chance of each score that one turn can bank."""
    endings = turn_endings(policy_of(strategy))[:, mine, theirs]
    return {gain: float(chance) for gain, chance in enumerate(endings) if chance}


def hold_points(strategy: Strategy | Policy) -> NDArray[np.intp]:
    """points[mine, theirs]: the least turn total at which a turn is banked, for drawing a map."""
    policy = policy_of(strategy)
    banked = turn_endings(policy) > 0
    banked[0] = ~policy[:, :, 0]
    points: NDArray[np.intp] = banked.argmax(axis=0)
    return points
