"""The line of tiles on the table."""

from __future__ import annotations

from solutions.domino import domino


class board:
    """A line of tiles in which touching ends always match.

    >>> b = board()
    >>> b.play(domino((1, 2)), True), b.play(domino((2, 3)), True)
    (True, True)
    >>> b.play(domino((1, 0)), False), b.play(domino((5, 6)), False)
    (True, False)
    >>> b, b.left, b.right
    ([0|1][1|2][2|3], 0, 3)
    """

    def __init__(self) -> None:
        self._line: list[domino] = []

    @property
    def empty(self) -> bool:
        """True until a tile is laid."""
        return len(self._line) == 0

    @property
    def left(self) -> int | None:
        """The open end on the left, or None on an empty board."""
        return None if self.empty else self._line[0].left

    @property
    def right(self) -> int | None:
        """The open end on the right, or None on an empty board."""
        return None if self.empty else self._line[-1].right

    def __repr__(self) -> str:
        return "".join(repr(tile) for tile in self._line)

    def play(self, d: domino, onright: bool) -> bool:
        """Lay a tile at one end, turned if need be. Say whether it fitted."""
        if self.empty:
            self._line.append(d)
        elif onright and self.right in (d.left, d.right):
            self._line.append(d if d.left == self.right else d.invert())
        elif not onright and self.left in (d.left, d.right):
            self._line.insert(0, d if d.right == self.left else d.invert())
        else:
            return False
        return True
