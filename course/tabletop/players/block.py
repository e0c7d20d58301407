"""Block dominoes on plain tuples, for two players or two partnerships."""

import random
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

Tile = tuple[int, int]
Ends = tuple[int, int]
# A tile, and whether it goes on the right.
Move = tuple[Tile, bool]
# Who moved, the open ends that they faced (None at the start), and their move (None to pass).
Turn = tuple[int, Ends | None, Move | None]
# Given a hand, the board and the history. It is asked only when some tile fits.
Player = Callable[[list[Tile], list[Tile], list[Turn]], Any]

FULL_SET = tuple((low, high) for low in range(7) for high in range(low, 7))
HAND_SIZE = 7


class IllegalMove(ValueError):
    """The rules do not allow this move, and the message says why."""


def open_ends(board: Sequence[Tile]) -> Ends | None:
    return (board[0][0], board[-1][1]) if board else None


def legal_moves(hand: Sequence[Tile], board: Sequence[Tile]) -> list[Move]:
    """Each (tile, onright) that fits. The first tile of a game is listed on the right alone."""
    if not board:
        return [(tile, True) for tile in hand]
    sides = ((board[0][0], False), (board[-1][1], True))
    return [(tile, onright) for tile in hand for end, onright in sides if end in tile]


class Game(NamedTuple):
    """One moment of a game. `play` gives the next, so keeping this one is an undo.

    `board` runs from left to right, each tile as it lies. Players count from 0, and
    player `p` is on side `p % 2`.
    """

    hands: tuple[tuple[Tile, ...], ...]
    board: tuple[Tile, ...] = ()
    history: tuple[Turn, ...] = ()

    @property
    def player(self) -> int:
        return len(self.history) % len(self.hands)

    @property
    def over(self) -> bool:
        """Has someone laid their last tile, or can nobody move?"""
        if not all(self.hands):
            return True
        if not self.board:
            return False
        left, right = self.board[0][0], self.board[-1][1]
        return not any(left in tile or right in tile for hand in self.hands for tile in hand)

    @property
    def winner(self) -> int | None:
        """The winning side, 0 or 1. None during the game, and after a draw."""
        if not all(self.hands):
            return self.hands.index(()) % 2
        if not self.over or self.pips(0) == self.pips(1):
            return None
        return int(self.pips(1) < self.pips(0))

    @property
    def score(self) -> int:
        """What the winner scores. 0 when there is no winner."""
        if self.winner is None:
            return 0
        blocked = all(self.hands)
        return self.pips(1 - self.winner) - (self.pips(self.winner) if blocked else 0)

    def pips(self, side: int) -> int:
        return sum(sum(tile) for hand in self.hands[side::2] for tile in hand)

    def moves(self) -> list[Move]:
        """What the player to move may do. With nothing listed, they must pass."""
        return legal_moves(self.hands[self.player], self.board)

    def view(self) -> tuple[list[Tile], list[Tile], list[Turn]]:
        """All that the player to move knows, in fresh lists. Its history calls them player 0."""
        me, players = self.player, len(self.hands)
        history = [((who - me) % players, ends, move) for who, ends, move in self.history]
        return list(self.hands[me]), list(self.board), history

    def play(self, move: Move | None) -> "Game":
        """The game after this move, or after a pass for None. The tile may be either way round."""
        player, ends = self.player, open_ends(self.board)
        if self.over:
            raise IllegalMove("the game is over")
        if move is None:
            if self.moves():
                raise IllegalMove("a player may pass only when no tile fits")
            return Game(self.hands, self.board, (*self.history, (player, ends, None)))
        tile, onright = move
        kept = tuple([each for each in self.hands[player] if tile not in (each, each[::-1])])
        if len(kept) == len(self.hands[player]):
            raise IllegalMove(f"{tile} is not in the hand")
        laid = as_laid(tile, onright, ends)
        return Game(
            (*self.hands[:player], kept, *self.hands[player + 1 :]),
            (*self.board, laid) if onright else (laid, *self.board),
            (*self.history, (player, ends, (laid, onright))),
        )

    def replay(self) -> list["Game"]:
        """Every moment from the deal to this one, with the hands sorted."""
        hands = [list(hand) for hand in self.hands]
        for who, _, move in self.history:
            if move:
                hands[who].append((min(move[0]), max(move[0])))
        moments = [Game(tuple(tuple(sorted(hand)) for hand in hands))]
        for _, _, move in self.history:
            moments.append(moments[-1].play(move))
        return moments


def deal(players: int = 2, seed: int | str | None = None) -> Game:
    """A new game with seven tiles each, sorted. The same seed gives the same hands."""
    if players not in (2, 4):
        raise ValueError(f"a game needs 2 or 4 players, not {players!r}")
    tiles = random.Random(seed).sample(FULL_SET, players * HAND_SIZE)
    return Game(tuple(tuple(sorted(tiles[seat::players])) for seat in range(players)))


def told(move: Move | None) -> str:
    """A turn in words, to follow the player's name."""
    if move is None:
        return "passed"
    return "laid {}-{} on the {}".format(*move[0], "right" if move[1] else "left")


def as_move(answer: object) -> Move:
    """A player's answer as a move. Lists serve as tuples, and 1 and 0 as True and False."""
    match answer:
        case [[left, right], onright] if (left, right) in _EITHER_WAY and onright in (0, 1, None):
            return _EITHER_WAY[_EITHER_WAY.index((left, right))], bool(onright)
    raise IllegalMove("a move is a pair (tile, onright), such as ((2, 5), True)")


_EITHER_WAY = FULL_SET + tuple(tile[::-1] for tile in FULL_SET)


def as_laid(tile: Tile, onright: bool, ends: Ends | None) -> Tile:
    if ends is None:
        return tile
    end = ends[onright]
    if end not in tile:
        side = "right" if onright else "left"
        raise IllegalMove(f"{tile} does not fit the {side} end, which is a {end}")
    return tile if tile[not onright] == end else (tile[1], tile[0])
