"""Mistakes in `hand`."""

from typing import Any

from tabletop.verdicts.diagnosis import Advice, Case, Guide, Mistake
from tabletop.verdicts.model import Remark

_HAND = (
    "pairs = [(5, 2), (0, 0), (1, 3), (6, 4)]\n"
    "tiles = [domino(p) for p in pairs]\nh = hand(list(tiles))"
)
_PLAY = "h.play(domino((5, 2)))"


def _with_hand(case: Case, *lines: str) -> Any:
    return case.value(_HAND, *lines)


def _only_one(found: Any) -> bool:
    return found in ([True, False, False, False], [False, False, False, True])


def _stale(case: Case) -> bool:
    look = {"hand-length": "len(h)", "hand-points": "h.points()"}[case.check]
    before, after = _with_hand(case, f"before = {look}", _PLAY, f"before, {look}")
    return bool(before == after == {"hand-length": 4, "hand-points": 21}[case.check])


MISTAKES = [
    Mistake(
        "tiles-shared",
        "hand-*",
        "All hands share one list",
        "A list made in the class body, or as a default, exists once. Make one in `__init__`.",
        lambda case: case.holds(
            "h = hand([domino((1, 3))])",
            "before = len(h)",
            "hand([domino((2, 6)), domino((4, 4))])",
            "len(h) != before",
        ),
        "Two names, one list",
    ),
    Mistake(
        "stale-total",
        "hand-length hand-points",
        "A total is worked out once, and goes stale",
        "The hand changes when a tile is played. Count the tiles that it holds now, at each call.",
        _stale,
    ),
    Mistake(
        "total-keeps-growing",
        "hand-points",
        "The total grows with every call",
        "Start from 0 inside `points`, in a local variable.",
        lambda case: _with_hand(case, "h.points(), h.points()") == [21, 42],
    ),
    Mistake(
        "total-of-one-tile",
        "hand-points",
        "Only one tile is counted",
        "Add each tile to the total with `+=`, and return after the loop has finished.",
        lambda case: _with_hand(case, "h.points()") in (7, 10),
    ),
    Mistake(
        "list-text",
        "hand-repr",
        "The hand shows the list's own text",
        "A list puts a space after each comma. Join the tiles' texts with a comma alone.",
        lambda case: _with_hand(case, "repr(h) == repr(tiles)") is True,
    ),
    Mistake(
        "comma-left-over",
        "hand-repr",
        "There is a comma after the last tile",
        "`join` puts its separator only between the pieces.",
        lambda case: _with_hand(case, "repr(h).endswith('],]')") is True,
    ),
    Mistake(
        "empty-hand-text",
        "hand-repr",
        "An empty hand is shown wrongly",
        "With no tiles, the two brackets are still there: `[]`.",
        lambda case: (
            _with_hand(case, "repr(h)") == "[[5|2],[0|0],[1|3],[6|4]]"
            and "hand([])" in case.failure.scenario
        ),
    ),
    Mistake(
        "search-ends-early",
        "hand-contains hand-has_a hand-play",
        "The search gives its answer after one tile",
        "One tile that does not match proves nothing. Say no only when the loop has ended.",
        lambda case: _only_one(
            _with_hand(
                case,
                {
                    "hand-contains": "[d in h for d in tiles]",
                    "hand-has_a": "[bool(h.has_a(a)) for a, b in pairs]",
                    "hand-play": "[hand(list(tiles)).play(d) is not None for d in tiles]",
                }[case.check],
            )
        ),
    ),
    Mistake(
        "search-minds-direction",
        "hand-contains hand-play",
        "A tile is found only one way round",
        "`[2|5]` is the same tile as `[5|2]`. Your domino's `==` knows that already.",
        lambda case: (
            _with_hand(
                case,
                {
                    "hand-contains": "[domino(p) in h for p in [(1, 3), (2, 5)]]",
                    "hand-play": "[h.play(domino(p)) is not None for p in [(1, 3), (2, 5)]]",
                }[case.check],
            )
            == [True, False]
        ),
    ),
    Mistake(
        "has_a-one-end",
        "hand-has_a",
        "`has_a` looks at only one end of each tile",
        "The number may be on either end. `num in tile` looks at both.",
        lambda case: (
            _with_hand(case, "[n for n in range(7) if h.has_a(n)]") in ([0, 1, 5, 6], [0, 2, 3, 4])
        ),
    ),
    Mistake(
        "play-keeps-tile",
        "hand-play",
        "`play` does not remove the tile",
        "Take the tile out of the hand's own list before you return it.",
        lambda case: _with_hand(case, f"repr({_PLAY}), len(h)") == ["[5|2]", 4],
    ),
    Mistake(
        "play-returns-flag",
        "hand-play",
        "`play` answers True or False",
        "Return the tile itself when it is held, and `None` when it is not.",
        lambda case: case.failure.was in ("'True'", "'False'"),
    ),
    Mistake(
        "play-returns-none",
        "hand-play",
        "`play` removes the tile but returns `None`",
        "A list's `remove` gives back nothing. Return the tile in a step of its own.",
        lambda case: _with_hand(case, f"{_PLAY} is None, len(h)") == [True, 3],
    ),
    Mistake(
        "play-raises",
        "hand-play",
        "`play` raises an error for a tile that is not held",
        "Ask whether the tile is there before you remove it, and return `None` if not.",
        lambda case: case.raised("ValueError") and _with_hand(case, _PLAY, "len(h)") == 3,
    ),
    Mistake(
        "order-lost",
        "hand-order hand-repr",
        "The tiles lose their order",
        "Keep the tiles as they were given: no sorting, no set, and no swapping to fill a gap.",
        lambda case: (
            _with_hand(
                case,
                _PLAY,
                "at = [repr(h).index(repr(d)) for d in tiles[1:]]",
                "at != sorted(at)",
            )
            is True
        ),
    ),
]
_ADVICE = [
    Advice(
        "hand-play",
        "tiles = [domino((1, 3))]\nhand(tiles).play(domino((1, 3)))\nlen(tiles) == 0",
        Remark(
            "callers-list",
            "Your hand keeps the caller's list",
            "Playing a tile changes that list too. Store a copy, with `list(dlist)`.",
            "Two names, one list",
        ),
    ),
]
GUIDE = Guide(
    MISTAKES,
    "hand([domino((1, 3))])",
    {
        "hand-length": "__len__",
        "hand-repr": "__repr__",
        "hand-contains": "__contains__",
        "hand-has_a": "has_a",
        "hand-points": "points",
        "hand-play": "play",
    },
    _ADVICE,
)
