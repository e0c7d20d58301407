"""The checks on `hand`: small hands first, then seeded ones of up to 28 tiles."""

from collections.abc import Callable, Iterable
from random import Random

from autograder.exercises._exercise import Exercise, source_of
from autograder.exercises._tiles import (
    FULL_SET,
    ORIENTED,
    PIPS,
    Pair,
    held,
    lines,
    same,
    shuffled_set,
    tile,
    turned,
)
from solutions import hand
from tabletop.verdicts.checks import Check, Trial

Tiles = list[Pair]
# A hand, and the tiles that are asked of it in turn.
Plays = tuple[Tiles, Tiles]

_chance = Random(2)
_THREE: Tiles = [(5, 2), (0, 0), (1, 3)]
_FOUR: Tiles = [(5, 2), (0, 0), (1, 3), (4, 0)]
_DOUBLE_TWO: Tiles = [(0, 0), (0, 1), (0, 2), (1, 1), (1, 2), (2, 2)]
_EXAMPLES: list[Tiles] = [[(1, 3)], [], _THREE, _DOUBLE_TWO]
_DEALT = [shuffled_set(_chance)[:size] for size in (2, 2, 3, 3, 4, 5, 6, 7, 7, 7, 8, 14, 28)]
_HANDS = [[pair] for pair in ORIENTED] + _DEALT

_EXAMPLE_PLAYS: list[Plays] = [
    (_THREE, [(5, 2)]),
    (_THREE, [(1, 3)]),
    (_THREE, [(3, 1)]),
    (_THREE, [(2, 2)]),
    (_FOUR, [(4, 0)]),
    (_FOUR, [(5, 2)]),
    (_FOUR, [(0, 0)]),
    (_DOUBLE_TWO, [(1, 2)]),
    (_DOUBLE_TWO, [(0, 5)]),
]
_PLAYS: list[Plays] = [
    ([], [(1, 3)]),
    *[([pair], [asked]) for pair in FULL_SET[::3] for asked in (pair, turned(pair), (2, 3))],
    *[(tiles, [asked]) for tiles in _DEALT[:8] for p in tiles for asked in (p, turned(p))],
    *[(_DEALT[7], [asked]) for asked in FULL_SET],
    *[(tiles, [tiles[0], tiles[0]]) for tiles in _DEALT[:4]],
    *[(tiles, _chance.sample(tiles, len(tiles) // 2)) for tiles in _DEALT[4:]],
    *[(tiles, _chance.sample(tiles, len(tiles))) for tiles in _DEALT[:9]],
]


def _each(hands: Iterable[Tiles], *endings: str) -> list[str]:
    return [lines(f"h = {held(tiles)}", ending) for tiles in hands for ending in endings]


def _trial(*endings: str) -> Trial:
    beside_another = _each(
        [[(1, 3)]], *(lines(f"other = {held([(2, 6), (4, 4)])}", e) for e in endings)
    )
    return Trial(beside_another + _each(_EXAMPLES, *endings), _each(_HANDS, *endings))


def _after_plays(
    *looks: Callable[[Tiles, Tiles], str], when: str = "", compare: str = "equal"
) -> Trial:
    """Each look is given the hand as dealt and the plays, and gives the scenario's ending."""

    def scenarios(all_plays: list[Plays]) -> list[str]:
        return [
            lines(f"h = {held(tiles)}", look(tiles, asked))
            for tiles, asked in all_plays
            for look in looks
        ]

    return Trial(scenarios(_EXAMPLE_PLAYS), scenarios(_PLAYS), compare, when)


def _played(asked: Tiles, ending: str) -> str:
    return lines(*(f"h.play({tile(pair)})" for pair in asked), ending)


def _then(ending: str) -> Callable[[Tiles, Tiles], str]:
    """Look before the plays too, which shows up an answer that is worked out only once."""
    return lambda tiles, asked: lines(ending, _played(asked, ending))


def _returned(tiles: Tiles, asked: Tiles) -> str:
    return _played(asked[:-1], f"repr(h.play({tile(asked[-1])}))")


def _still_held(tiles: Tiles, asked: Tiles) -> str:
    return _played(asked, ", ".join(f"{tile(pair)} in h" for pair in tiles or asked))


def _like_the_rest(tiles: Tiles, asked: Tiles) -> str:
    """Compares the hand's text with its own kind's, so that the text's format does not matter."""
    rest = [pair for pair in tiles if not any(same(pair, each) for each in asked)]
    decoys = [tiles, rest[::-1]]
    return _played(asked, ", ".join(f"str(h) == str({held(each)})" for each in [rest, *decoys]))


_HAS_A = "[num for num in range(7) if h.has_a(num)]"
EXERCISE = Exercise(
    "hand",
    source_of(hand),
    uses=["domino"],
    checks=[
        Check(
            "hand-length",
            "len counts the tiles in a hand",
            _trial("len(h)"),
            section="Objects that hold objects",
            extras=[_after_plays(_then("len(h)"), when="hand-play")],
        ),
        Check(
            "hand-repr",
            "A hand shows its tiles in order",
            _trial("repr(h)", "str(h)"),
            section="Showing a hand",
            needs=["hand-length"],
        ),
        Check(
            "hand-contains",
            "`in` finds a tile in a hand, either way round",
            Trial(
                _each(
                    [_THREE], *(f"{tile(p)} in h" for p in [(5, 2), (1, 3), (3, 1), (2, 2), (1, 5)])
                )
                + _each([[]], f"{tile((0, 0))} in h"),
                _each([*_DEALT[:10:3], _DOUBLE_TWO], *(f"{tile(p)} in h" for p in ORIENTED))
                + _each(_DEALT[-1:], *(f"{tile(p)} in h" for p in FULL_SET)),
            ),
            section="Searching for a tile",
            needs=["hand-length"],
            extras=[_after_plays(_still_held, when="hand-play")],
        ),
        Check(
            "hand-has_a",
            "hand.has_a finds a number on any tile",
            Trial(
                _each([_THREE, []], *(f"bool(h.has_a({num}))" for num in (5, 2, 3, 0, 6))),
                _each(_HANDS, *(f"bool(h.has_a({num}))" for num in PIPS)),
            ),
            section="Searching for a number",
            needs=["hand-length"],
            extras=[_after_plays(_then(_HAS_A), when="hand-play")],
        ),
        Check(
            "hand-points",
            "hand.points adds up all the pips",
            _trial("h.points()", "h.points()\nh.points()"),
            section="Adding up",
            needs=["hand-length"],
            extras=[_after_plays(_then("h.points()"), when="hand-play")],
        ),
        Check(
            "hand-play",
            "hand.play removes a tile and returns it, or returns None",
            _after_plays(_returned, _still_held, compare="tile"),
            section="Playing a tile",
            needs=["hand-length", "hand-contains"],
            fallbacks=[_after_plays(_returned, _like_the_rest, compare="tile")],
        ),
        Check(
            "hand-order",
            "A hand keeps the order of its other tiles",
            _after_plays(
                _then("repr(h)"),
            ),
            section="Playing a tile",
            needs=["hand-play", "hand-repr"],
            fallbacks=[_after_plays(_like_the_rest, when="hand-repr")],
            extras=[
                Trial(
                    _each([_FOUR], lines(call, "str(h) == str(" + held(_FOUR) + ")")),
                    when=check,
                )
                for check, call in [
                    ("hand-contains", f"{tile((3, 1))} in h"),
                    ("hand-has_a", "h.has_a(3)"),
                    ("hand-points", "h.points()"),
                ]
            ],
        ),
    ],
)
