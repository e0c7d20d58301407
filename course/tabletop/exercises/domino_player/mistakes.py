"""Mistakes in `domino_player`."""

from tabletop.verdicts.borrowing import BORROWED
from tabletop.verdicts.diagnosis import Guide, Mistake

MISTAKES = [
    BORROWED,
    Mistake(
        "opening-move-forgotten",
        "domino_player-legal",
        "The empty board is forgotten",
        "On the first move `board` is `[]`, so it has no ends to read. Any tile will do then.",
        lambda case: case.raised("IndexError") and "\n    [],\n" in case.failure.scenario,
    ),
    Mistake(
        "move-without-end",
        "domino_player-legal",
        "A tile is returned without its end",
        "Return a pair: the tile, then `True` for the right end or `False` for the left.",
        lambda case: (
            isinstance(case.seen.value, list)
            and [type(part) for part in case.seen.value] == [int, int]
        ),
    ),
]
GUIDE = Guide(MISTAKES)
