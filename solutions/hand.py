"""The tiles that one player holds."""

from __future__ import annotations

from collections.abc import Iterator

from solutions.domino import domino


class hand:
    """Tiles, kept in the order in which they were given.

    >>> h = hand([domino((0, 1)), domino((1, 2)), domino((2, 2))])
    >>> len(h), h.points(), h.has_a(6)
    (3, 8, False)
    >>> h.play(domino((2, 1)))
    [1|2]
    >>> h
    [[0|1],[2|2]]
    """

    def __init__(self, dlist: list[domino]) -> None:
        # A copy, so that playing a tile leaves the caller's list alone.
        self._tiles = list(dlist)

    def __len__(self) -> int:
        return len(self._tiles)

    def __repr__(self) -> str:
        return "[" + ",".join(repr(tile) for tile in self._tiles) + "]"

    def __contains__(self, d: domino) -> bool:
        """Is this tile held, either way round?"""
        return d in self._tiles

    def has_a(self, num: int) -> bool:
        """Does any tile have this end?"""
        return any(num in tile for tile in self._tiles)

    def points(self) -> int:
        """All the pips, added up."""
        return sum(tile.left + tile.right for tile in self._tiles)

    def play(self, d: domino) -> domino | None:
        """Remove this tile and return it, or return None if it is not held."""
        if d not in self._tiles:
            return None
        return self._tiles.pop(self._tiles.index(d))

    def __iter__(self) -> Iterator[domino]:
        """Lets a `for` loop go through the tiles, in order."""
        return iter(self._tiles)
