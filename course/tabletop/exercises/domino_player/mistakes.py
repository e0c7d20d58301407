"""Mistakes in `domino_player`."""

from tabletop.verdicts.borrowing import choice_borrowed
from tabletop.verdicts.diagnosis import Case, Guide

GUIDE = Guide(mistakes=[choice_borrowed])


@GUIDE.mistake("domino_player-legal", "The empty board is forgotten")
def opening_move_forgotten(case: Case) -> object:
    """On the first move `board` is `[]`, so it has no ends to read. Any tile will do then."""
    return case.raised("IndexError") and "\n    [],\n" in case.failure.scenario


@GUIDE.mistake("domino_player-legal", "A tile is returned without its end")
def move_without_end(case: Case) -> object:
    """Return a pair: the tile, then `True` for the right end or `False` for the left."""
    return isinstance(case.seen.value, list) and [type(part) for part in case.seen.value] == [
        int,
        int,
    ]
