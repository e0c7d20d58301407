"""Mistakes to put into the model answers for `dominoes`, with the checks that each must fail."""

from typing import NamedTuple


class Fault(NamedTuple):
    exercise: str
    old: str
    new: str
    fails: tuple[str, ...]


_INVERT = "return domino((self._right, self._left))"
_IN_PLACE = "self._left, self._right = self._right, self._left\n        return self"

FAULTS = [
    Fault("domino", "sorted(", "sum(", ("domino-equality",)),
    Fault("board", "d if d.right == self.left else d.invert()", "d", ("board-turn",)),
    Fault("domino", "__repr__", "__str__", ("domino-repr",)),
    Fault("hand", '",".join', '", ".join', ("hand-repr",)),
    Fault("domino", _INVERT, _IN_PLACE, ("domino-invert",)),
    Fault("hand", "num in tile", "num == tile.left", ("hand-has_a",)),
    Fault(
        "game",
        "abs(self._pips(0) - self._pips(1))",
        "self._pips(1 - self.winner)",
        ("game-blocked",),
    ),
    Fault("domino", "pips == self._right", "self._right", ("domino-contains",)),
    Fault("hand", "tile.left + tile.right", "tile.left", ("hand-points",)),
    Fault("game", "random.Random(seed)", "random.Random()", ("game-deal",)),
]
