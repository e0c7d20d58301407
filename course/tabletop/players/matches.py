"""Matches between two domino players: fixed deals, each played from both seats."""

import math
import statistics
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from tabletop.engine.attending import attending
from tabletop.players.block import Game, IllegalMove, Player, as_move, told
from tabletop.players.domino_probe import seeded
from tabletop.players.duels import Duel, play_duels
from tabletop.players.opponents import OPPONENTS

_Z_95 = statistics.NormalDist().inv_cdf(0.975)


@dataclass(frozen=True, repr=False)
class Match:
    """Finished games, two to a deal. In game `n`, the player being rated sat in seat `n % 2`."""

    games: Sequence[Game]

    @cached_property
    def points(self) -> list[float]:
        """For each game: 1 for a win, a half for a draw, 0 for a loss."""
        winners = (game.winner for game in self.games)
        return [0.5 if won is None else float(won == n % 2) for n, won in enumerate(winners)]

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
        return f"won {self.percent} ± {self.margin:.1%} of {len(self.games):,} games"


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

    with attending(player, lambda: _so_far(*asked[0]) if asked else []) as run:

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

        def ask(duels: list[Duel]) -> None:
            for duel in duels:
                move(player, duel, duel.seat)

        def ask_seeded(duels: list[Duel]) -> None:
            seeded(partial(ask, duels))

        return Match(seeded(partial(play_duels, ask_seeded, partial(move, opponent), deals, seed)))


def _so_far(player: Player, duel: Duel, seat: int) -> list[str]:
    """The game in which something went wrong, and the call to paste in order to see it again."""
    hand, board, history = duel.views[seat]
    names = _name(player), "The other player"
    moves = [f"{names[who]} {told(move)}." for who, _, move in history]
    turns = textwrap.wrap(f"{history})", 96, initial_indent="    ", subsequent_indent="     ")
    return [*moves, "Then came this call:", f"{names[0]}({hand},", f"    {board},", *turns]


def _name(player: Player) -> str:
    return str(getattr(player, "__name__", "the player"))
