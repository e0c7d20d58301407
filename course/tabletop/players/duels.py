"""Plays the games of a match side by side, so that a player is asked in a few large batches.

Grading plays 6,000 games for each student, so these change in place, where a `Game` is copied.
"""

from collections.abc import Callable
from functools import cache, lru_cache

from tabletop.players.block import (
    FULL_SET,
    Ends,
    Game,
    Move,
    Tile,
    Turn,
    as_laid,
    deal,
)

View = tuple[list[Tile], list[Tile], list[Turn]]

# A batch has 20 s of CPU time, which leaves a player 0.05 s a move on average. Each batch starts
# from the same luck, so a change here would change the marks of a player that uses `random`.
MOVES_A_BATCH = 400

_FITTING: dict[Ends | None, frozenset[Tile]] = {None: frozenset(FULL_SET)} | {
    (left, right): frozenset(tile for tile in FULL_SET if left in tile or right in tile)
    for left in range(7)
    for right in range(7)
}


class Duel:
    """One game. `seat` is the rated player's, and `mover` is None once the game is over.

    `views` hold what each seat knows. They are the game itself, so a player must get copies.
    """

    __slots__ = ("_ends", "mover", "seat", "views")

    def __init__(self, start: Game, seat: int) -> None:
        board: list[Tile] = []
        first, second = start.hands
        self.views: tuple[View, View] = (list(first), board, []), (list(second), board, [])
        self.seat = seat
        self.mover: int | None = 0
        self._ends: Ends | None = None

    def game(self) -> Game:
        (first, board, history), (second, _, _) = self.views
        return Game((tuple(first), tuple(second)), tuple(board), tuple(history))

    def play(self, mover: int, move: Move) -> None:
        """Lay a tile, and pass for the other player if none of theirs fits."""
        hand, board, history = self.views[mover]
        other_hand, _, other_history = self.views[1 - mover]
        try:
            held, laid, ends, fitting, as_mine, as_theirs = _step(self._ends, move)
            hand.remove(held)
        except ValueError:
            self.game().play(move)  # Raises an error that says which rule was broken.
            raise
        board.insert(len(board) if move[1] else 0, laid)
        history.append(as_mine)
        other_history.append(as_theirs)
        self._ends = ends
        if hand and not fitting.isdisjoint(other_hand):
            self.mover = 1 - mover
        elif fitting.isdisjoint(hand):
            self.mover = None
        else:
            history.append((1, ends, None))
            other_history.append((0, ends, None))


def play_duels(
    ask: Callable[[list[Duel]], None], reply: Callable[[Duel, int], None], deals: int, seed: int
) -> list[Game]:
    """Each deal from both seats. `ask` moves for the rated player, and `reply` for the opponent."""
    waiting = duels = [Duel(start, seat) for start in _starts(deals, seed) for seat in (0, 1)]
    while waiting:
        for duel in waiting:
            opponent = 1 - duel.seat
            while duel.mover == opponent:
                reply(duel, opponent)
        waiting = [duel for duel in waiting if duel.mover is not None]
        for start in range(0, len(waiting), MOVES_A_BATCH):
            ask(waiting[start : start + MOVES_A_BATCH])
    return [duel.game() for duel in duels]


@lru_cache(maxsize=4)
def _starts(deals: int, seed: int) -> list[Game]:
    return [deal(2, f"{seed}/{number}") for number in range(deals)]


@cache
def _step(ends: Ends | None, move: Move) -> tuple[Tile, Tile, Ends, frozenset[Tile], Turn, Turn]:
    """The tile as held and as laid, the new ends and what fits them, and each side's record."""
    tile, onright = move
    laid = as_laid(tile, onright, ends)
    after = laid if ends is None else (ends[0], laid[1]) if onright else (laid[0], ends[1])
    made = laid, onright
    return (min(tile), max(tile)), laid, after, _FITTING[after], (0, ends, made), (1, ends, made)
