"""Asks a domino player for many moves. A check sends this text to run beside the student's code."""

import random
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import product
from typing import Any

# Every move, each with a letter of its own.
PAIRS = [*product(range(7), range(7))]
MOVES = [*product(PAIRS, (False, True))]
FIRST_LETTER, NOT_A_MOVE = 192, "?"
# Every tile and every turn has one too, from among letters that `repr` need not escape.
FIRST_PART = 0x4E00
PARTS = [*PAIRS, *product((0, 1), [None, *PAIRS], [None, *MOVES])]


def views_in(text: str) -> Iterator[tuple[list[Any], ...]]:
    """Each hand, board and history. Python reads this many times faster than their own text."""
    lists = iter([[PARTS[ord(x) - FIRST_PART] for x in part] for part in text.split(",")])
    return zip(lists, lists, lists, strict=True)


def seeded(work: Callable[[], Any]) -> Any:
    """Do `work` with the same luck every time, and leave everyone else's luck as it was."""
    sources = [random, *([sys.modules["numpy"].random] if "numpy" in sys.modules else [])]
    states = [each.getstate() if each is random else each.get_state() for each in sources]
    for each in sources:
        each.seed(0)
    try:
        return work()
    finally:
        for each, state in zip(sources, states, strict=True):
            (each.setstate if each is random else each.set_state)(state)


def answers_of(player: Callable[..., Any], views: Iterable[Any]) -> tuple[str, list[Any]]:
    """A letter for each answer, and then the answers that have none, as they were given."""
    letters = {move: chr(code) for code, move in enumerate(MOVES, FIRST_LETTER)}
    text, others = "", []
    for hand, board, history in views:
        answer = player(hand, board, history)
        try:
            text += letters[tuple(answer) if type(answer) is list else answer]
        except (KeyError, TypeError):
            text += NOT_A_MOVE
            # A player may change a list that it has returned.
            is_list = isinstance(answer, list | tuple)
            others.append([_kept(part) for part in answer] if is_list else answer)
    return text, others


def _kept(part: object) -> object:
    return list(part) if isinstance(part, list) else part
