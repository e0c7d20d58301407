"""Asks a Pig strategy what it does. A check sends this text to run beside the student's code."""

from collections.abc import Callable

Strategy = Callable[[int, int, int], object]


def choices(strategy: Strategy, mine: int, theirs: int, target: int, asked: list[int]) -> str:
    """A letter for each turn total from 0: `r` rolls, `h` holds, and `-` cannot come about.

    If the strategy raises, `asked` gets the three numbers that it was given.
    """
    room, turn_total = target - mine, 0
    try:
        if not strategy(mine, theirs, 0):
            return "h"
        # Up to the first hold, every total but 1 can come about. Most of the asking is here.
        for turn_total in range(2, room):
            if not strategy(mine, theirs, turn_total):
                break
        else:
            return ("r-" + "r" * room)[:room]
        letters = "r-" + "r" * (turn_total - 2) + "h"
        # Bit n: was the total that is n + 1 less than the present one rolled on?
        rolled = (((1 << turn_total + 1) - 1) ^ 1 ^ (1 << turn_total - 1)) & 0b111111
        for turn_total in range(len(letters), room):
            if not rolled:
                break
            if not rolled & 0b111110:
                letters += "-"
                rolled <<= 1
            elif strategy(mine, theirs, turn_total):
                letters += "r"
                rolled = (rolled << 1 | 1) & 0b111111
            else:
                letters += "h"
                rolled = rolled << 1 & 0b111111
    except BaseException:
        asked[:] = mine, theirs, turn_total
        raise
    return letters


def row_of(strategy: Strategy, mine: int) -> str | list[int]:
    """`choices` against each of their scores, or else the three numbers at which it raised."""
    asked: list[int] = []
    try:
        return " ".join([choices(strategy, mine, theirs, 100, asked) for theirs in range(100)])
    except Exception:
        return asked
