"""The pile and the score of one player in All Fives."""

from __future__ import annotations

from typing import Any

Tile = tuple[int, int]


class fives:
    """A pile to draw from, whose last two tiles stay, and a score that grows in fives.

    >>> f = fives([(1, 2), (3, 4), (5, 6), (0, 0)])
    >>> f.draw_for([4, 6]), len(f), f.draw()
    ([(1, 2), (3, 4)], 2, None)
    >>> f.count([4, 6]), f.count([4, 4]), f.score
    (10, 0, 10)
    """

    def __init__(self, tiles: list[Tile], target: int = 50) -> None:
        self._pile = list(reversed(tiles))
        self._marks: list[int] = []
        self._target = target

    def __len__(self) -> int:
        return len(self._pile)

    @property
    def score(self) -> int:
        return sum(self._marks)

    @property
    def won(self) -> bool:
        return self.score >= self._target

    def draw(self) -> Tile | None:
        if len(self) <= 2:
            return None
        return self._pile.pop()

    def count(self, ends: list[int]) -> int:
        total = sum(ends)
        if total % 5 != 0 or self.score >= self._target:
            return 0
        self._marks.append(total)
        return total

    def draw_for(self, ends: list[int]) -> list[Tile]:
        """Draw until a tile fits one of these ends, or until no more can be drawn."""
        drawn: list[Any] = []
        while len(self) > 2 and not self._last_fits(drawn, ends):
            drawn.append(self.draw())
        return drawn

    def _last_fits(self, drawn: list[Tile], ends: list[int]) -> bool:
        if not drawn:
            return False
        left, right = drawn[-1]
        return left in ends or right in ends


def shrunk_case() -> tuple[list[Tile], list[int]]:
    """The least that made lesson 9's faulty `draw_for` crash: a tile that cannot be drawn."""
    return [(1, 1)], [2]
