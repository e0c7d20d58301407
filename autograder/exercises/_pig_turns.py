"""Seeded games of Pig, written as `tabletop.players.pig_moves` reads them."""

from collections.abc import Sequence
from random import Random

from solutions.pig import pig

# Each game's moves, and its target.
Games = Sequence[tuple[str, int]]


def seeded_games(players: int, busts: bool, count: int = 12) -> list[tuple[str, int]]:
    """Finished games, each with its target, the shortest first. None ends on the target exactly."""
    chance = Random(players)
    games: list[tuple[str, int]] = []
    while len(games) < count:
        target = 100 if len(games) == 0 else chance.choice([8, 12, 20, 30])
        table, moves = pig(players, target), ""
        while table.winner is None:
            if chance.random() < 0.3 or table.scores[table.player] + table.turn_total >= target:
                table.hold()
                moves += "h"
            else:
                face = chance.randint(1 if busts else 2, 6)
                table.roll(face)
                moves += str(face)
        if target not in table.scores:
            games.append((moves, target))
    return sorted(games, key=lambda game: len(game[0]))


HOLDING = seeded_games(2, busts=False)
BUSTING = seeded_games(2, busts=True)
# Banks 88 for player 0 and 63 for player 1. Both then hold at 0, and player 0 wins with 101.
FROM_88_TO_63 = "6" * 14 + "4h" + "6" * 10 + "3h" + "hh" + "643h"
