"""The three domino opponents, and the strong one's search. Each always repeats itself."""

import random
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice

from tabletop.players.block import (
    FULL_SET,
    Ends,
    Game,
    Move,
    Player,
    Tile,
    Turn,
    legal_moves,
    open_ends,
)

SAMPLES = 60

# A whole two-player game. With more tiles than this in hand, each player lays their heaviest.
SEARCHED_TILES = 14

# The lowest bit is the heaviest tile, so the likeliest best move is tried first.
_TILES = sorted(FULL_SET, key=sum, reverse=True)
_BIT = {either: 1 << at for at, tile in enumerate(_TILES) for either in (tile, tile[::-1])}
_PIPS = {_BIT[tile]: sum(tile) for tile in _TILES}
_SUIT = [sum(_BIT[tile] for tile in _TILES if end in tile) for end in range(7)]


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


def possible_hands(
    known: Sequence[Tile], history: Sequence[Turn], sizes: Sequence[int], chance: random.Random
) -> Iterator[list[list[Tile]]]:
    """Hands without end for players 1, 2, ..., who hold `sizes` tiles, none of them `known`.

    Whoever passed holds neither of the ends that they faced. Every deal that agrees with that
    is as likely as any other: each tile goes to a holder in proportion to the number of ways
    of dealing the rest, so nothing is ever drawn and thrown away.
    """
    unseen = [tile for tile in FULL_SET if tile not in known and tile[::-1] not in known]
    # The tiles out of play are one more holder, who never passes.
    space = (*sizes, len(unseen) - sum(sizes))
    lacks = [_passed_on(history, who) for who in range(1, len(space) + 1)]

    @cache
    def options(room: tuple[int, ...]) -> list[tuple[int, int, tuple[int, ...]]]:
        """For the next tile: the ways to finish, the holder, and the room that is then left."""
        tile = unseen[-sum(room)]
        holders = [h for h, free in enumerate(room) if free and lacks[h].isdisjoint(tile)]
        rests = [(*room[:h], room[h] - 1, *room[h + 1 :]) for h in holders]
        return [(ways(rest), holder, rest) for holder, rest in zip(holders, rests, strict=True)]

    @cache
    def ways(room: tuple[int, ...]) -> int:
        return sum(count for count, _, _ in options(room)) if any(room) else 1

    if min(space) < 0 or not ways(space):
        raise ValueError("no deal agrees with this hand, board and history")
    while True:
        hands: list[list[Tile]] = [[] for _ in space]
        room, pick = space, chance.randrange(ways(space))
        for tile in unseen:
            for count, holder, rest in options(room):
                if pick < count:
                    hands[holder].append(tile)
                    room = rest
                    break
                pick -= count
        yield hands[:-1]


def _passed_on(history: Sequence[Turn], player: int) -> set[int]:
    return {end for who, ends, move in history if who == player and not move for end in ends or ()}


def bits(tiles: Iterable[Tile]) -> int:
    return sum(_BIT[tile] for tile in tiles)


def outcome(hands: Sequence[int], left: int, right: int) -> int:
    """1, 0 or -1 as the side to move wins, draws or loses. `hands` start with the mover's."""
    if not hands[-1]:
        return -1
    pips = [sum(pips for bit, pips in _PIPS.items() if hand & bit) for hand in hands]
    lead, held = sum(pips[1::2]) - sum(pips[::2]), sum(hands)
    return _negamax(tuple(hands), held, left, right, lead, -1, 1)


def _negamax(
    hands: tuple[int, ...], held: int, left: int, right: int, lead: int, floor: int, ceiling: int
) -> int:
    """Alpha-beta search. `held` is every hand together; `lead`, the mover's side's lightness."""
    mine, others = hands[0], hands[1:]
    fitting = _SUIT[left] | _SUIT[right]
    if not held & fitting:
        return (lead > 0) - (lead < 0)
    if not mine & fitting:
        return -_negamax((*others, mine), held, left, right, -lead, -ceiling, -floor)
    if mine.bit_count() == 1:
        return 1
    choices = mine & fitting
    if held.bit_count() > SEARCHED_TILES:
        choices &= -choices
    while choices:
        bit = choices & -choices
        choices ^= bit
        after, pips = (*others, mine ^ bit), _PIPS[bit]
        for end, far in ((left, right), (right, left))[: 1 + (left != right)]:
            if bit & _SUIT[end]:
                value = -_negamax(
                    after, held ^ bit, pips - end, far, -lead - pips, -ceiling, -floor
                )
                if value >= ceiling:
                    return value
                floor = max(floor, value)
    return floor
