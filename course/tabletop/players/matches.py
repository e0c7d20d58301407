"""Matches between two domino players: fixed deals, each played from both seats."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from tabletop.players.block import Game, IllegalMove, Player, as_move, deal

_Z_95 = statistics.NormalDist().inv_cdf(0.975)


@dataclass(frozen=True, repr=False)
class Match:
    """Finished games, two to a deal. In game `n`, the player being rated sat in seat `n % 2`."""

    games: Sequence[Game]

    @property
    def points(self) -> list[float]:
        """For each game: 1 for a win, a half for a draw, 0 for a loss."""
        winners = (game.winner for game in self.games)
        return [0.5 if won is None else float(won == n % 2) for n, won in enumerate(winners)]

    @property
    def rate(self) -> float:
        """The share of the games won, with a draw as half a win."""
        return statistics.fmean(self.points)

    @property
    def margin(self) -> float:
        """Half the width of the rate's 95% confidence interval.

        A deal's two games share their luck, so the deal is the unit that is counted.
        """
        points = self.points
        deals = [(a + b) / 2 for a, b in zip(points[::2], points[1::2], strict=True)]
        return _Z_95 * statistics.stdev(deals) / math.sqrt(len(deals)) if len(deals) > 1 else 1.0

    def __repr__(self) -> str:
        return f"won {self.rate:.1%} ± {self.margin:.1%} of {len(self.games):,} games"


def play_game(first: Player, second: Player, game: Game) -> Game:
    """Play a two-player game to its end. A player with no tile that fits is passed for."""
    while not game.over:
        game = _after_turn((first, second)[game.player], game) if game.moves() else game.play(None)
    return game


def match(player: Player, opponent: Player, deals: int = 500, seed: int = 0) -> Match:
    """Play each deal twice, the second time with the seats, and so the hands, swapped."""
    if deals < 1:
        raise ValueError(f"a match needs at least 1 deal, not {deals!r}")
    seatings = ((player, opponent), (opponent, player))
    return Match([play_game(*seats, start) for start in starts(deals, seed) for seats in seatings])


def starts(deals: int, seed: int) -> list[Game]:
    return [deal(2, f"{seed}/{number}") for number in range(deals)]


def _after_turn(player: Player, game: Game) -> Game:
    answer = player(*game.view())
    try:
        return game.play(as_move(answer))
    except IllegalMove as error:
        hand, board, _ = game.view()
        name = getattr(player, "__name__", "the player")
        raise IllegalMove(
            f"{name} returned {answer!r} with the hand {hand} and the board {board}, but {error}"
        ) from None
