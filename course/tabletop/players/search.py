"""Who wins a game of Block when every hand is face up. A hand is a set of bits, for speed."""

from collections.abc import Iterable, Sequence

from tabletop.players.block import FULL_SET, Tile

# A whole two-player game. With more tiles than this in hand, each player lays their heaviest.
SEARCHED_TILES = 14

# The lowest bit is the heaviest tile, so the likeliest best move is tried first.
_TILES = sorted(FULL_SET, key=sum, reverse=True)
_BIT = {either: 1 << at for at, tile in enumerate(_TILES) for either in (tile, tile[::-1])}
_PIPS = {_BIT[tile]: sum(tile) for tile in _TILES}
_SUIT = [sum(_BIT[tile] for tile in _TILES if end in tile) for end in range(7)]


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
