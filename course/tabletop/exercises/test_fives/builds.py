"""The suspects, as settings of one machine. Reading on spoils the hunt.

No right `fives` is written down: each dial is right where most of the suspects have it.
A check sends this text to run beside the student's tests, so it imports nothing of the kit.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

# Answers one question about a `fives`: "len", "draw", "count", "score" or "won".
Reply = Callable[[str, Sequence[Any]], Any]
# Makes a `fives` from its tiles and its target.
Version = Callable[[list[Any], int], Reply]

# What a suspect wrongly shares between its objects. It is emptied before each test.
shared: dict[str, Any] = {}

SETTINGS = {
    "Ash": ((-1, 2, 0, 5, 0, 1, 0, 0), "It draws from the bottom of the pile."),
    "Birch": ((0, 2, 0, 1, 0, 1, 0, 0), "It scores any total, and not only a multiple of five."),
    "Cedar": ((0, 1, 0, 5, 0, 1, 0, 0), "It keeps back only one tile."),
    "Elm": ((0, 2, 0, 5, 1, 1, 0, 0), "Reaching the target exactly does not win."),
    "Hazel": ((0, 2, 0, 5, 0, 0, 0, 0), "Each new score replaces the last."),
    "Larch": ((0, 2, 1, 5, 0, 1, 0, 0), "A draw that is refused still takes a tile away."),
    "Maple": ((0, 2, 0, 5, 0, 1, 1, 0), "It draws from the caller's own list."),
    "Rowan": ((0, 2, 0, 5, 0, 1, 0, 1), "All players share one score."),
}


def machine(dials: Sequence[int], tiles: list[Any], target: int) -> Reply:
    end, spare, spilt, unit, margin, carried, lent, pooled = dials
    row, tally = tiles if lent else [*tiles], shared if pooled else {}
    tally["score"] = 0

    def reply(question: str, ends: Sequence[Any]) -> Any:
        short, tile = max(0, target + margin - tally["score"]), None
        gain = sum(ends) * bool(short) * (not sum(ends) % unit)
        tally["score"] = gain + tally["score"] * (carried or not gain)
        if question == "draw" and row[spare:]:
            tile = row.pop(end)
        elif question == "draw":
            del row[:spilt]
        return {"len": len(row), "draw": tile, "count": gain, "won": not short, **tally}[question]

    return reply


def always_wrong(tiles: list[Any], target: int) -> Reply:
    """Any test that asserts something true of a right version fails on this one."""
    true = right(tiles, target)

    def reply(question: str, ends: Sequence[Any]) -> Any:
        answer = true(question, ends)
        if question == "draw":
            return None if answer else (9, 9)
        if question in ("len", "score"):
            return answer + (1 if question == "len" else -1001)
        return not answer if question == "won" else int(not answer)

    return reply


VERSIONS: dict[str, Version] = {name: partial(machine, each[0]) for name, each in SETTINGS.items()}
_DIALS = zip(*(dials for dials, _ in SETTINGS.values()), strict=True)
right: Version = partial(machine, [max(dial, key=dial.count) for dial in _DIALS])
