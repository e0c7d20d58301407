"""Seeded games of Block, played on the reference, for the checks on `game` to replay."""

from dataclasses import dataclass
from functools import cached_property
from random import Random

from autograder.exercises._tiles import Pair, held, lines, shuffled_set, tile, turned
from solutions.domino import domino
from solutions.game import game
from solutions.hand import hand

# A tile and whether it goes on the right, or None for a pass.
Move = tuple[Pair, bool] | None


def call(move: Move) -> str:
    return "g.pass_turn()" if move is None else f"g.play({tile(move[0])}, {move[1]})"


@dataclass(frozen=True)
class Playout:
    """A deal, and moves from it."""

    hands: list[list[Pair]]
    moves: list[Move]

    def first(self, count: int) -> "Playout":
        return Playout(self.hands, self.moves[:count])

    def then(self, ending: str, trace: bool = False) -> str:
        """The scenario that makes these moves and ends with `ending`."""
        hands = [f"    {held(tiles)}," for tiles in self.hands]
        start = lines("g = game([", *hands, "])" if trace else "], trace=False)")
        return lines(start, *map(call, self.moves), ending).strip()

    def replayed(self) -> game:
        table = game([hand([domino(p) for p in tiles]) for tiles in self.hands], trace=False)
        for move in self.moves:
            _make(table, move)
        return table

    @property
    def has_pass(self) -> bool:
        return None in self.moves

    @cached_property
    def ending(self) -> str:
        """One of "out", "blocked" and "draw", for a finished game."""
        table = self.replayed()
        if not all(map(len, table.hands)):
            return "out"
        return "draw" if table.winner is None else "blocked"


def playouts(players: int, sizes: list[int]) -> list[Playout]:
    """One finished game for each size of hand, the shortest first."""
    chance = Random(players)
    found = []
    for size in sizes:
        tiles = shuffled_set(chance)
        played = Playout([tiles[seat * size : (seat + 1) * size] for seat in range(players)], [])
        table = played.replayed()
        while not table.over:
            played.moves.append(_any_move(table, chance))
            _make(table, played.moves[-1])
        found.append(played)
    return sorted(found, key=lambda played: (len(played.moves), len(played.hands[0])))


def _any_move(table: game, chance: Random) -> Move:
    if not (legal := table.legal_moves()):
        return None
    d, onright = chance.choice(legal)
    pair = (d.left, d.right)
    return chance.choice([pair, turned(pair)]), onright


def _make(table: game, move: Move) -> None:
    if move is None:
        table.pass_turn()
    else:
        table.play(domino(move[0]), move[1])
