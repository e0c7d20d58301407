"""Matches between two domino players: fixed deals, each played from both seats.

The games are played side by side, so that a player is asked in a few large batches.
"""

import math
import statistics
import textwrap
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial

from tabletop.engine.guard import reporting_accidents
from tabletop.players.block import (
    FULL_SET,
    Ends,
    Game,
    IllegalMove,
    Move,
    Player,
    Tile,
    Turn,
    as_laid,
    as_move,
    deal,
    told,
)
from tabletop.players.domino_probe import seeded
from tabletop.players.opponents import OPPONENTS

View = tuple[list[Tile], list[Tile], list[Turn]]

# A batch has 20 s of CPU time, which leaves a player 0.05 s a move on average. Each batch starts
# from the same luck, so a change here would change the marks of a player that uses `random`.
MOVES_A_BATCH = 400

_FITTING: dict[Ends | None, frozenset[Tile]] = {None: frozenset(FULL_SET)} | {
    (left, right): frozenset(tile for tile in FULL_SET if left in tile or right in tile)
    for left in range(7)
    for right in range(7)
}

_Z_95 = statistics.NormalDist().inv_cdf(0.975)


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

    def points(self) -> float:
        """The rated player's: 1 for a win, a half for a draw, 0 for a loss."""
        return 0.5 if (won := self.game().winner) is None else float(won == self.seat)

    def reply(self, opponent: Player) -> None:
        """Play until it is the rated player's turn. This opponent is trusted with the views."""
        seat = 1 - self.seat
        while self.mover == seat:
            self.play(seat, opponent(*self.views[seat]))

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


def batches(count: int, is_waiting: Callable[[int], bool]) -> Iterator[list[int]]:
    """The numbers of the games in which to ask the rated player next, until all are over."""
    waiting = [*range(count)]
    while waiting := [*filter(is_waiting, waiting)]:
        for start in range(0, len(waiting), MOVES_A_BATCH):
            yield waiting[start : start + MOVES_A_BATCH]


def starts(deals: int, seed: int) -> list[Game]:
    return [deal(2, f"{seed}/{number}") for number in range(deals)]


@cache
def _step(ends: Ends | None, move: Move) -> tuple[Tile, Tile, Ends, frozenset[Tile], Turn, Turn]:
    """The tile as held and as laid, the new ends and what fits them, and each side's record."""
    tile, onright = move
    laid = as_laid(tile, onright, ends)
    after = laid if ends is None else (ends[0], laid[1]) if onright else (laid[0], ends[1])
    made = laid, onright
    return (min(tile), max(tile)), laid, after, _FITTING[after], (0, ends, made), (1, ends, made)


@dataclass(frozen=True, repr=False)
class Match:
    """Finished games, two to a deal. In game `n`, the player being rated sat in seat `n % 2`."""

    points: list[float]
    duels: Iterable[Duel]

    @cached_property
    def games(self) -> list[Game]:
        return [duel.game() for duel in self.duels]

    @property
    def rate(self) -> float:
        """The share of the games won, with a draw as half a win."""
        return statistics.fmean(self.points)

    @property
    def percent(self) -> str:
        """The rate. Draws can make it 54.95%, which must not read as 55.0%."""
        return f"{self.rate:.2%}".replace("0%", "%")

    @property
    def margin(self) -> float:
        """Half the width of the rate's 95% confidence interval.

        A deal's two games share their luck, so the deal is the unit that is counted.
        """
        points = self.points
        deals = [(a + b) / 2 for a, b in zip(points[::2], points[1::2], strict=True)]
        return _Z_95 * statistics.stdev(deals) / math.sqrt(len(deals)) if len(deals) > 1 else 1.0

    def __repr__(self) -> str:
        return f"won {self.percent} ± {self.margin:.1%} of {len(self.points):,} games"


def match(player: Player, opponent: Player, deals: int = 500, seed: int = 0) -> Match:
    """Play each deal twice, the second time with the seats, and so the hands, swapped.

    The players are asked in the same order, and with the same luck, as when they are marked.
    """
    if deals < 1:
        raise ValueError(f"a match needs at least 1 deal, not {deals!r}")
    for each in (player, opponent):
        if not callable(each):
            raise TypeError(
                f"a player is a function, not {each!r}: give its name, with no brackets after it"
            )
    asked: list[tuple[Player, Duel, int]] = []
    duels = [Duel(start, seat) for start in starts(deals, seed) for seat in (0, 1)]

    with reporting_accidents(player, lambda: _so_far(*asked[0]) if asked else []) as run:

        def move(who: Player, duel: Duel, seat: int) -> None:
            asked[:] = [(who, duel, seat)]
            hand, board, history = duel.views[seat]
            call = partial(who, list(hand), list(board), list(history))
            answer = call() if who in OPPONENTS.values() else run(call)
            try:
                duel.play(seat, as_move(answer))
            except IllegalMove as error:
                hand, board, _ = duel.views[seat]
                given = f"with the hand {hand} and the board {board}"
                raise IllegalMove(
                    f"{_name(who)} returned {answer!r} {given}, but {error}"
                ) from None

        def is_waiting(number: int) -> bool:
            duel = duels[number]
            while duel.mover == 1 - duel.seat:
                move(opponent, duel, 1 - duel.seat)
            return duel.mover is not None

        def ask(batch: list[int]) -> None:
            for number in batch:
                move(player, duels[number], duels[number].seat)

        seeded(lambda: [seeded(partial(ask, each)) for each in batches(len(duels), is_waiting)])
    return Match([duel.points() for duel in duels], duels)


def _so_far(player: Player, duel: Duel, seat: int) -> list[str]:
    """The game in which something went wrong, and the call to paste in order to see it again."""
    hand, board, history = duel.views[seat]
    names = _name(player), "The other player"
    moves = [f"{names[who]} {told(move)}." for who, _, move in history]
    turns = textwrap.wrap(f"{history})", 96, initial_indent="    ", subsequent_indent="     ")
    return [*moves, "Then came this call:", f"{names[0]}({hand},", f"    {board},", *turns]


def _name(player: Player) -> str:
    return str(getattr(player, "__name__", "the player"))
