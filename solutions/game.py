"""Block dominoes, for two players or for two partnerships."""

from __future__ import annotations

import random

from solutions.board import board
from solutions.domino import domino
from solutions.hand import hand


class game:
    """One game, started from two or four hands of any size.

    `hands`, `board` and `player` can be read. `player` indexes `hands`, so it
    counts from 0; the printed trace counts from 1. Side 0 is players 0 and 2,
    and side 1 is players 1 and 3.

    >>> g = game([hand([domino((1, 2))]), hand([domino((3, 4))])])
    board:
    hand 1: [[1|2]]
    hand 2: [[3|4]]
    ----
    >>> g.play(domino((1, 2)), True)
    Player 1 played [1|2] on right
    Player 1 wins and scores 7
    board: [1|2]
    hand 1: []
    hand 2: [[3|4]]
    ----
    True
    >>> g.over, g.winner, g.score
    (True, 0, 7)
    """

    def __init__(self, hands: list[hand], trace: bool = True) -> None:
        if len(hands) not in (2, 4):
            raise ValueError(f"a game needs 2 or 4 hands, not {len(hands)}")
        self.hands = list(hands)
        self.board = board()
        self.player = 0
        self._trace = trace
        if trace:
            self._print_table()

    @staticmethod
    def full_set() -> list[domino]:
        """The 28 tiles of a double-six set."""
        return [domino((low, high)) for low in range(7) for high in range(low, 7)]

    @staticmethod
    def deal(players: int = 2, seed: int | None = None) -> list[hand]:
        """Seven tiles for each player. The same seed gives the same hands.

        >>> [len(h) for h in game(game.deal(4, seed=1), trace=False).hands]
        [7, 7, 7, 7]
        """
        tiles = game.full_set()
        random.Random(seed).shuffle(tiles)
        return [hand(tiles[7 * seat : 7 * seat + 7]) for seat in range(players)]

    def legal_moves(self) -> list[tuple[domino, bool]]:
        """Each (tile, onright) in the current hand that fits the board."""
        return [
            (tile, onright)
            for tile in game.full_set()
            if tile in self.hands[self.player]
            for onright in (False, True)
            if self.board.empty or self._end(onright) in (tile.left, tile.right)
        ]

    def play(self, d: domino, onright: bool) -> bool:
        """Lay a tile for the current player. Say whether that was allowed."""
        held, first = self.hands[self.player], self.board.empty
        if self.over or d not in held or not self.board.play(d, onright):
            return False
        held.play(d)
        # The tile's outer end is now the board's open end.
        outer = d.right if onright else d.left
        laid = d if first or outer == self._end(onright) else d.invert()
        self._end_turn(f"played {laid} on {'right' if onright else 'left'}")
        return True

    def pass_turn(self) -> bool:
        """Pass, if no tile fits. Say whether that was allowed."""
        if self.over or self.legal_moves():
            return False
        self._end_turn("passed")
        return True

    @property
    def over(self) -> bool:
        """Has someone laid their last tile, or can nobody move?"""
        if self._side_out() is not None:
            return True
        ends = [end for end in (self.board.left, self.board.right) if end is not None]
        can_move = any(held.has_a(end) for held in self.hands for end in ends)
        return not self.board.empty and not can_move

    @property
    def winner(self) -> int | None:
        """The winning side, 0 or 1. None during the game, and after a draw."""
        if self._side_out() is not None:
            return self._side_out()
        if not self.over or self._pips(0) == self._pips(1):
            return None
        return 0 if self._pips(0) < self._pips(1) else 1

    @property
    def score(self) -> int:
        """What the winner scores. 0 when there is no winner."""
        if self.winner is None:
            return 0
        if self._side_out() is not None:
            return self._pips(1 - self.winner)
        return abs(self._pips(0) - self._pips(1))

    def _end(self, onright: bool) -> int | None:
        return self.board.right if onright else self.board.left

    def _side_out(self) -> int | None:
        """The side of a player with no tiles left, if there is one."""
        for seat, held in enumerate(self.hands):
            if len(held) == 0:
                return seat % 2
        return None

    def _pips(self, side: int) -> int:
        return sum(held.points() for held in self.hands[side::2])

    def _end_turn(self, action: str) -> None:
        mover = self.player
        self.player = (self.player + 1) % len(self.hands)
        if self._trace:
            print(f"Player {mover + 1} {action}")
            print(self._what_next())
            self._print_table()

    def _what_next(self) -> str:
        if not self.over:
            return f"Player {self.player + 1} goes next"
        if self.winner is None:
            return "The game is a draw"
        if len(self.hands) == 2:
            return f"Player {self.winner + 1} wins and scores {self.score}"
        return f"Players {self.winner + 1} and {self.winner + 3} win and score {self.score}"

    def _print_table(self) -> None:
        print(f"board: {self.board}".strip())
        for number, held in enumerate(self.hands, start=1):
            print(f"hand {number}: {held}")
        print("----")
