"""Guesses at the other players' hands that agree with all that has been seen."""

import random
from collections.abc import Iterator, Sequence
from functools import cache

from tabletop.players.block import FULL_SET, Tile, Turn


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
