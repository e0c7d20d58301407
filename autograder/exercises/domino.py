"""The checks on `domino`: every oriented tile, and every pair of them."""

from collections.abc import Iterable

from autograder.exercises._exercise import Exercise, source_of
from autograder.exercises._tiles import ORIENTED, PIPS, Pair, lines, tile
from solutions import domino
from tabletop.verdicts.checks import Check, Trial

_EXAMPLES = [(1, 3), (5, 2), (0, 4), (6, 0), (6, 6)]


def _each(pairs: Iterable[Pair], *endings: str) -> list[str]:
    return [lines(f"d = {tile(pair)}", ending) for pair in pairs for ending in endings]


def _trial(*endings: str, when: str = "") -> Trial:
    return Trial(_each(_EXAMPLES, *endings), _each(ORIENTED, *endings), when=when)


def _equal(one: Pair, other: Pair) -> str:
    return f"bool({tile(one)} == {tile(other)})"


_ENDS = "d.left, d.right"
_ASSIGNMENTS = ["d.left\nd.left = 5", "d.right\nd.right = 5"]
_COMPARED = [(1, 3), (3, 1), (2, 2), (1, 5), (5, 3), (0, 4), (1, 1), (3, 3)]
_NEAR_MISSES = [((1, 1), (1, 3)), ((2, 2), (1, 4)), ((0, 4), (0, 5))]
_LARGER_END_FIRST = [((5, 2), (5, 2)), ((5, 2), (2, 5))]
EXERCISE = Exercise(
    "domino",
    source_of(domino),
    checks=[
        Check(
            "domino-ends",
            "A domino has a left end and a right end",
            _trial(_ENDS, lines(f"other = {tile((2, 4))}", _ENDS)),
            section="Two ends",
        ),
        Check(
            "domino-readonly",
            "The ends of a domino cannot be changed",
            Trial(_each(_EXAMPLES[:1], *_ASSIGNMENTS), _each(ORIENTED, *_ASSIGNMENTS)),
            section="Read-only properties",
            needs=["domino-ends"],
        ),
        Check(
            "domino-repr",
            "A domino shows itself as [1|3]",
            _trial("repr(d)", "str(d)"),
            section="Showing a tile",
            needs=["domino-ends"],
        ),
        Check(
            "domino-invert",
            "domino.invert gives a new tile with the ends swapped",
            _trial(
                "d.invert()\nd.left, d.right",
                "isinstance(d.invert(), domino)",
                "e = d.invert()\ne.left, e.right",
                "e = d.invert().invert()\ne.left, e.right",
            ),
            section="A copy or a change",
            needs=["domino-ends"],
            fallbacks=[_trial("repr(d.invert()), repr(d)", when="domino-ends")],
            extras=[_trial("repr(d.invert()), repr(d)", when="domino-repr")],
        ),
        Check(
            "domino-equality",
            "A domino equals the same tile either way round",
            Trial(
                [_equal((1, 3), other) for other in _COMPARED]
                + [_equal(*each) for each in _NEAR_MISSES + _LARGER_END_FIRST],
                [_equal(one, other) for one in ORIENTED for other in ORIENTED],
            ),
            section="Equal tiles",
            needs=["domino-ends"],
            extras=[
                _trial(
                    lines(f"d == {tile((3, 1))}", f"{tile((2, 5))} == d", _ENDS), when="domino-ends"
                )
            ],
        ),
        Check(
            "domino-contains",
            "`in` finds a value on either end of a domino",
            Trial(
                [
                    f"{pips} in {tile(pair)}"
                    for pair in [(1, 3), (5, 0)]
                    for pips in (1, 3, 4, 2, 0)
                ],
                [f"{pips} in {tile(pair)}" for pair in ORIENTED for pips in PIPS],
            ),
            section="Looking for a number",
            needs=["domino-ends"],
        ),
    ],
)
