"""Tiles as pairs of pips, and as the Python that builds them in a scenario."""

from collections.abc import Iterable
from itertools import product
from random import Random

Pair = tuple[int, int]

PIPS = range(7)
ORIENTED: list[Pair] = list(product(PIPS, PIPS))
FULL_SET: list[Pair] = [(low, high) for low, high in ORIENTED if low <= high]

# True == 1 and False == 0, so comparing values cannot tell a truth value from a player's number.
IS_A_TRUTH_VALUE = "isinstance(g.winner, bool)"


def turned(pair: Pair) -> Pair:
    return pair[1], pair[0]


def same(one: Pair, other: Pair) -> bool:
    return other in (one, turned(one))


def shuffled_set(chance: Random) -> list[Pair]:
    """All 28 tiles in a random order, each a random way round."""
    return [chance.choice([pair, turned(pair)]) for pair in chance.sample(FULL_SET, 28)]


def tile(pair: Pair) -> str:
    return f"domino({pair})"


def held(pairs: Iterable[Pair]) -> str:
    return f"hand([{', '.join(map(tile, pairs))}])"


def lines(*steps: str) -> str:
    return "\n".join(steps)
