"""Mistakes in `hand`."""

from typing import Any

from tabletop.verdicts.diagnosis import Advice, Case, Guide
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


GUIDE = Guide(_ADVICE)


@GUIDE.mistake("hand-*", "All hands share one list", "Two names, one list")
def tiles_shared(case: Case) -> object:
    """A list made in the class body, or as a default, exists once. Make one in `__init__`."""
    return case.holds(
        "h = hand([domino((1, 3))])",
        "before = len(h)",
        "hand([domino((2, 6)), domino((4, 4))])",
        "len(h) != before",
    )


@GUIDE.mistake("hand-length hand-points", "A total is worked out once, and goes stale")
def stale_total(case: Case) -> object:
    """The hand changes when a tile is played. Count the tiles that it holds now, at each call."""
    look = {"hand-length": "len(h)", "hand-points": "h.points()"}[case.check]
    before, after = _with_hand(case, f"before = {look}", _PLAY, f"before, {look}")
    return bool(before == after == {"hand-length": 4, "hand-points": 21}[case.check])


@GUIDE.mistake("hand-points", "The total grows with every call")
def total_keeps_growing(case: Case) -> object:
    """Start from 0 inside `points`, in a local variable."""
    return _with_hand(case, "h.points(), h.points()") == [21, 42]


@GUIDE.mistake("hand-points", "Only one tile is counted")
def total_of_one_tile(case: Case) -> object:
    """Add each tile to the total with `+=`, and return after the loop has finished."""
    return _with_hand(case, "h.points()") in (7, 10)


@GUIDE.mistake("hand-repr", "The hand shows the list's own text")
def list_text(case: Case) -> object:
    """A list puts a space after each comma. Join the tiles' texts with a comma alone."""
    return _with_hand(case, "repr(h) == repr(tiles)") is True


@GUIDE.mistake("hand-repr", "There is a comma after the last tile")
def comma_left_over(case: Case) -> object:
    """`join` puts its separator only between the pieces."""
    return _with_hand(case, "repr(h).endswith('],]')") is True


@GUIDE.mistake("hand-repr", "An empty hand is shown wrongly")
def empty_hand_text(case: Case) -> object:
    """With no tiles, the two brackets are still there: `[]`."""
    return (
        _with_hand(case, "repr(h)") == "[[5|2],[0|0],[1|3],[6|4]]"
        and "hand([])" in case.failure.scenario
    )


@GUIDE.mistake("hand-contains hand-has_a hand-play", "The search gives its answer after one tile")
def search_ends_early(case: Case) -> object:
    """One tile that does not match proves nothing. Say no only when the loop has ended."""
    return _only_one(
        _with_hand(
            case,
            {
                "hand-contains": "[d in h for d in tiles]",
                "hand-has_a": "[bool(h.has_a(a)) for a, b in pairs]",
                "hand-play": "[hand(list(tiles)).play(d) is not None for d in tiles]",
            }[case.check],
        )
    )


@GUIDE.mistake("hand-contains hand-play", "A tile is found only one way round")
def search_minds_direction(case: Case) -> object:
    """`[3|1]` is the same tile as `[1|3]`. Compare whole tiles, with `==`."""
    return _with_hand(
        case,
        {
            "hand-contains": "[domino(p) in h for p in [(1, 3), (3, 1)]]",
            "hand-play": "[h.play(domino(p)) is not None for p in [(1, 3), (3, 1)]]",
        }[case.check],
    ) == [True, False]


@GUIDE.mistake("hand-has_a", "`has_a` looks at only one end of each tile")
def has_a_one_end(case: Case) -> object:
    """The number may be on either end. `num in tile` looks at both."""
    return _with_hand(case, "[n for n in range(7) if h.has_a(n)]") in ([0, 1, 5, 6], [0, 2, 3, 4])


@GUIDE.mistake("hand-play", "`play` does not remove the tile")
def play_keeps_tile(case: Case) -> object:
    """Take the tile out of the hand's own list before you return it."""
    return _with_hand(case, f"repr({_PLAY}), len(h)") == ["[5|2]", 4]


@GUIDE.mistake("hand-play", "`play` answers True or False")
def play_returns_flag(case: Case) -> object:
    """Return the tile itself when it is held, and `None` when it is not."""
    return case.failure.was in ("'True'", "'False'")


@GUIDE.mistake("hand-play", "`play` removes the tile but returns `None`")
def play_returns_none(case: Case) -> object:
    """A list's `remove` gives back nothing. Return the tile in a step of its own."""
    return _with_hand(case, f"{_PLAY} is None, len(h)") == [True, 3]


@GUIDE.mistake("hand-play", "`play` raises an error for a tile that is not held")
def play_raises(case: Case) -> object:
    """Ask whether the tile is there before you remove it, and return `None` if not."""
    return case.raised("ValueError") and _with_hand(case, _PLAY, "len(h)") == 3


@GUIDE.mistake("hand-order hand-repr", "The tiles lose their order")
def order_lost(case: Case) -> object:
    """Keep the tiles as they were given: no sorting, no set, and no swapping to fill a gap."""
    return (
        _with_hand(
            case,
            _PLAY,
            "at = [repr(h).index(repr(d)) for d in tiles[1:]]",
            "at != sorted(at)",
        )
        is True
    )
