"""Asks a Pig strategy what it does. A check sends this text to run beside the student's code."""

from collections.abc import Callable

Strategy = Callable[[int, int, int], object]


def choices(strategy: Strategy, mine: int, theirs: int, target: int = 100) -> str:
    """A letter for each turn total from 0: `r` rolls, `h` holds, and `-` cannot come about."""
    letters = ""
    ahead = 1  # Bit n: can the turn reach n more than the present total?
    for turn_total in range(target - mine):
        if not ahead & 1:
            if not ahead:
                break
            letters += "-"
        elif strategy(mine, theirs, turn_total):
            letters += "r"
            ahead |= 0b1111100
        else:
            letters += "h"
        ahead >>= 1
    return letters


def row_of(strategy: Strategy, mine: int) -> list[str] | list[int]:
    """`choices` against each of their scores, or else the three numbers at which it raised."""
    asked: list[int] = []

    def noting(*numbers: int) -> object:
        asked[:] = numbers
        return strategy(*numbers)

    try:
        return [choices(noting, mine, theirs) for theirs in range(100)]
    except Exception:
        return asked
