"""The three domino opponents. Each sees what a student's player sees, and always repeats itself."""

import random
import zlib
from collections.abc import Sequence
from itertools import islice

from tabletop.players.block import Ends, Game, Move, Player, Tile, Turn, legal_moves, open_ends
from tabletop.players.search import bits, outcome
from tabletop.players.unseen import possible_hands

SAMPLES = 60


def random_player(hand: list[Tile], board: list[Tile], history: list[Turn]) -> Move:
    """Any legal move. The position seeds the choice, so that a game can be played again."""
    moves = legal_moves(hand, board)
    return moves[_seed(hand, board) % len(moves)]


def heaviest_player(hand: list[Tile], board: list[Tile], history: list[Turn]) -> Move:
    """The tile with the most pips that fits."""
    return max(legal_moves(hand, board), key=_weight)


def strong_player(
    hand: list[Tile], board: list[Tile], history: list[Turn], sizes: Sequence[int] = ()
) -> Move:
    """The move that wins most often, over `SAMPLES` guesses at the unseen tiles.

    `sizes` counts the other players' tiles, in playing order. Without it there is one other
    player, who was dealt as many tiles as this one.
    """
    ends = open_ends(board)
    distinct = {(m[0], frozenset(_ends_after(m, ends))): m for m in legal_moves(hand, board)}
    # Heaviest first, since that is the best tie-break.
    moves = sorted(distinct.values(), key=_weight, reverse=True)
    if len(moves) == 1:
        return moves[0]
    sizes = sizes or [len(hand) + sum(-1 if who else 1 for who, _, move in history if move)]
    hands = possible_hands([*hand, *board], history, sizes, random.Random(_seed(hand, board)))
    guesses = [[bits(each) for each in guess] for guess in islice(hands, SAMPLES)]

    def losses(move: Move) -> int:
        kept, after = bits(hand) ^ bits([move[0]]), _ends_after(move, ends)
        return sum(outcome([*guess, kept], *after) for guess in guesses)

    return min(moves, key=losses)


OPPONENTS: dict[str, Player] = {
    "random": random_player,
    "heaviest": heaviest_player,
    "strong": strong_player,
}


def choose(opponent: str, game: Game) -> Move | None:
    """The named opponent's move for whoever's turn it is, or None if they must pass."""
    if opponent not in OPPONENTS:
        raise ValueError(f"there is no opponent {opponent!r}: try {', '.join(OPPONENTS)}")
    if not game.moves():
        return None
    if opponent == "strong":
        others = game.hands[game.player + 1 :] + game.hands[: game.player]
        return strong_player(*game.view(), sizes=[len(hand) for hand in others])
    move: Move = OPPONENTS[opponent](*game.view())
    return move


def _weight(move: Move) -> int:
    return sum(move[0])


def _seed(hand: list[Tile], board: list[Tile]) -> int:
    return zlib.crc32(repr((hand, board)).encode("ascii"))


def _ends_after(move: Move, ends: Ends | None) -> Ends:
    tile, onright = move
    return (sum(tile) - ends[onright], ends[not onright]) if ends else tile
