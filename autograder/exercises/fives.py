"""The checks on the repaired `fives`. The faulty one that the lesson hands out fails each."""

from random import Random

from autograder.exercises._exercise import Exercise, source_of
from autograder.exercises._tiles import PIPS, Pair, lines, shuffled_set
from solutions import fives
from tabletop.verdicts.checks import Check, Procedure, Trial

_chance = Random(9)
_FIVE: list[Pair] = [(1, 2), (3, 4), (5, 6), (0, 0), (2, 2)]


def _drawing(tiles: list[Pair], ends: list[int]) -> str:
    return lines(f"f = fives({tiles})", f"f.draw_for({ends}), len(f)")


def _any_game() -> str:
    """Calls of every kind, with each one's result and the state that follows it."""
    tiles = shuffled_set(_chance)[: _chance.randrange(9)]
    calls = [
        _chance.choice(["f.draw()", f"f.draw_for({ends})", *[f"f.count({ends})"] * 4])
        for ends in (_chance.choices(PIPS, k=_chance.choice([2, 2, 3])) for _ in range(14))
    ]
    steps = [f"steps.append([{call}, len(f), f.score, bool(f.won)])" for call in calls]
    start = f"f = fives({tiles}, target={_chance.choice([5, 10, 15, 20])})"
    return lines(start, "steps = []", *steps, "steps")


def _counting(target: int, *counts: list[int]) -> str:
    calls = [f"f.count({ends})" for ends in counts]
    return lines(
        f"f = fives([], target={target})", *calls[:-1], f"{calls[-1]}, f.score, bool(f.won)"
    )


_SHARING = lines(
    f"tiles = {_FIVE}",
    "f, other = fives(tiles, target=5), fives(tiles[:1])",
    "f.draw(), f.count([1, 4]), bool(f.won), len(tiles), len(other), other.score",
)

EXERCISE = Exercise(
    "fives",
    source_of(fives),
    [
        Check(
            "fives-crash",
            "draw_for stops when no more tiles can be drawn",
            Trial(
                [_drawing(_FIVE, [4]), _drawing(_FIVE, [0, 0]), _drawing(_FIVE, [6])],
                [
                    _drawing(shuffled_set(_chance)[:size], _chance.choices(PIPS, k=2))
                    for size in [*range(8)] * 8
                ],
            ),
            section="Fixing the line",
        ),
        Check(
            "fives-shrunk",
            "shrunk_case is a small case that crashed",
            Procedure("tabletop.exercises.fives.shrinking:is_shrunk", {"most_tiles": 3}),
            section="Shrinking the case",
        ),
        Check(
            "fives-rules",
            "fives keeps all its rules",
            Trial(
                [
                    _counting(20, [2, 3], [4, 4], [6, 4]),
                    _counting(10, [5, 5], [2, 3]),
                    _counting(10, [6, 6, 3], [2, 3]),
                    lines(f"f = fives({_FIVE[:3]})", "f.draw(), f.draw(), len(f)"),
                    _drawing(_FIVE, [4]),
                    _SHARING,
                ],
                [_counting(50, *[[5, 5]] * n) for n in (4, 5, 6)],
            ),
            section="A fault that does not crash",
            extras=[Trial([], [_any_game() for _ in range(60)], when="fives-crash")],
        ),
    ],
)
