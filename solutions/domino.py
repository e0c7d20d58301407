"""One tile."""

from __future__ import annotations


class domino:
    """A tile with two ends. It never changes once it is made.

    >>> d = domino((1, 3))
    >>> d.left, d.right
    (1, 3)
    >>> d.invert(), d
    ([3|1], [1|3])
    >>> d == d.invert(), 3 in d, 4 in d
    (True, True, False)
    """

    def __init__(self, p: tuple[int, int]) -> None:
        self._left, self._right = p

    @property
    def left(self) -> int:
        """The pips on the left end."""
        return self._left

    @property
    def right(self) -> int:
        """The pips on the right end."""
        return self._right

    def __repr__(self) -> str:
        return f"[{self._left}|{self._right}]"

    def invert(self) -> domino:
        """A new tile with the ends swapped."""
        return domino((self._right, self._left))

    def __eq__(self, other: object) -> bool:
        """Is this the same tile, either way round?"""
        if not isinstance(other, domino):
            return NotImplemented
        return sorted([self.left, self.right]) == sorted([other.left, other.right])

    def __hash__(self) -> int:
        """Equal tiles must hash alike, so the order of the ends is left out."""
        return hash(frozenset([self._left, self._right]))

    def __contains__(self, pips: int) -> bool:
        """Is this value on either end?"""
        return pips == self._left or pips == self._right
