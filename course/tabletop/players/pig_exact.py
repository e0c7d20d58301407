"""Pig strategies as tables: their exact chances, and the best way to play."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from tabletop.engine.guard import reporting_accidents
from tabletop.players.pig_probe import Strategy, choices

# policy[mine, theirs, turn_total] is true to roll. Its side is the target.
Policy = NDArray[np.bool_]
Chances = NDArray[np.float64]

TARGET = 100

_MOST_ROUNDS = 50
# Rolling must be better by more than rounding error, or ties could flip for ever.
_TIE = 1e-13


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

    with reporting_accidents(strategy, so_far) as run:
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


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    """Best play by both sides. `waiting[mine, theirs]` is my chance as their turn begins."""

    policy: Policy
    waiting: Chances
    rolling: Chances

    def if_rolling(self, mine: int, theirs: int, turn_total: int) -> float:
        """The chance of winning for the player to move, if they roll now."""
        if mine + turn_total >= len(self.policy):
            return (5 + float(self.waiting[mine, theirs])) / 6
        return float(self.rolling[mine, theirs, turn_total])

    def if_holding(self, mine: int, theirs: int, turn_total: int) -> float:
        """The chance of winning for the player to move, if they hold now."""
        banked = mine + turn_total
        return 1.0 if banked >= len(self.policy) else float(self.waiting[banked, theirs])

    def chance(self, mine: int, theirs: int, turn_total: int = 0) -> float:
        """The chance of winning for the player to move."""
        state = mine, theirs, turn_total
        return max(self.if_rolling(*state), self.if_holding(*state))

    def __call__(self, mine: int, theirs: int, turn_total: int) -> bool:
        """As a strategy: true to roll."""
        return mine + turn_total < len(self.policy) and bool(self.policy[mine, theirs, turn_total])


def solve(target: int = TARGET) -> Solution:
    """Policy iteration: score a policy against itself, play the best reply to those chances in
    each turn, and repeat. A policy that this leaves unchanged is optimal."""
    if target < 1:
        raise ValueError(f"the target must be 1 or more, not {target!r}")
    policy = policy_of(hold_at(20), target)
    for _ in range(_MOST_ROUNDS):
        endings = turn_endings(policy)
        solution = _best_turns(_chances(endings, endings)[1])
        if np.array_equal(solution.policy, policy):
            return solution
        policy = solution.policy
    raise ArithmeticError(f"Pig to {target} was not solved in {_MOST_ROUNDS} rounds")


@cache
def optimal(target: int = TARGET) -> Solution:
    """The best strategy, solved once."""
    solution = solve(target)
    for table in (solution.policy, solution.waiting, solution.rolling):
        table.flags.writeable = False
    return solution


def seat_chances(
    strategy: Strategy | Policy, opponent: Strategy | Policy | None = None, target: int = TARGET
) -> tuple[float, float]:
    """A strategy's exact chances of winning when it starts, and when it goes second.

    The opponent plays optimally unless one is given. A game that never ends is not won.
    """
    theirs = _optimal_endings(target) if opponent is None else _endings(opponent, target)
    moving, waiting = _chances(_endings(strategy, target), theirs)
    return float(moving[0, 0]), float(waiting[0, 0])


def win_chance(
    strategy: Strategy | Policy, opponent: Strategy | Policy | None = None, target: int = TARGET
) -> float:
    """The mean of `seat_chances`: the exact chance of winning when a coin decides who starts."""
    return sum(seat_chances(strategy, opponent, target)) / 2


def _endings(strategy: Strategy | Policy, target: int) -> Chances:
    policy = strategy.policy if isinstance(strategy, Solution) else policy_of(strategy, target)
    if len(policy) != target:
        raise ValueError(f"this strategy is for a target of {len(policy)}, not {target}")
    return turn_endings(policy)


@cache
def _optimal_endings(target: int) -> Chances:
    return turn_endings(optimal(target).policy)


def _chances(my_endings: Chances, their_endings: Chances) -> tuple[Chances, Chances]:
    """My chances at [mine, theirs] as my turn begins, and as theirs does.

    Banking raises the sum of the scores, so the sums are taken from the highest down. That
    leaves two unknowns at each pair of scores, tied together by turns that bank nothing.
    """
    target, gains = my_endings.shape[1], len(my_endings)
    moving, waiting = np.zeros((2, target + gains, target + gains))
    waiting[target:] = 1
    window = np.lib.stride_tricks.sliding_window_view
    after_mine, after_theirs = window(waiting, gains, axis=0), window(moving, gains, axis=1)
    for both in range(2 * target - 2, -1, -1):
        mine = np.arange(max(0, both - target + 1), min(both, target - 1) + 1)
        theirs = both - mine
        my_turn, their_turn = my_endings[:, mine, theirs], their_endings[:, theirs, mine]
        # The unknowns are still 0 in the tables, so a gain of 0 adds nothing to these sums.
        i_bank = np.einsum("gs,sg->s", my_turn, after_mine[mine, theirs])
        they_bank = np.einsum("gs,sg->s", their_turn, after_theirs[mine, theirs])
        progress = 1 - my_turn[0] * their_turn[0]
        wins = (i_bank + my_turn[0] * they_bank) / np.where(progress > 0, progress, np.inf)
        moving[mine, theirs] = wins
        waiting[mine, theirs] = they_bank + their_turn[0] * wins
    return moving[:target, :target], waiting[:target, :target]


def _best_turns(waiting: Chances) -> Solution:
    """The best way to play one turn, given the chances once it is over."""
    target = len(waiting)
    best = np.ones((target + 6, target, target))
    rolling = np.zeros((target, target, target))
    policy = np.zeros(rolling.shape, dtype=bool)
    for total in reversed(range(target)):
        short = target - total
        roll = (waiting[:short] + best[total + 2 : total + 7, :short].sum(axis=0)) / 6
        rolling[total, :short] = roll
        policy[total, :short] = roll > waiting[total:] + _TIE
        best[total, :short] = np.maximum(roll, waiting[total:])
    return Solution(policy.transpose(1, 2, 0), waiting, rolling.transpose(1, 2, 0))
