"""Mistakes in `board`."""

from typing import Any

from tabletop.verdicts.diagnosis import Case, Guide, Mistake


def _after(case: Case, *moves: tuple[tuple[int, int], bool], look: str = "str(b)") -> Any:
    plays = [f"said = b.play(domino({pair}), {onright})" for pair, onright in moves]
    return case.value("b = board()", *plays, look)


def _second(case: Case, pair: tuple[int, int], onright: bool, look: str = "str(b)") -> Any:
    """What a tile does to the line [1|2]."""
    return _after(case, ((1, 2), True), (pair, onright), look=look)


def _blank_is_empty(case: Case) -> bool:
    """A line that ends in a blank behaves otherwise than the same line with a 4."""
    look = "bool(b.empty), b.left is None, b.right is None, bool(said), str(b).count('|')"

    def behaviour(pips: int) -> list[Any]:
        seconds = [(tile, side) for tile in ((5, 6), (pips, 5)) for side in (False, True)]
        return [
            _after(case, (first, True), *then, look=look)
            for first in ((pips, 3), (3, pips))
            for then in ([], *([second] for second in seconds))
        ]

    return behaviour(0) != behaviour(4)


def _first_play_fails(case: Case) -> bool:
    if case.probe("b = board()", "b.empty").error:
        return False
    played = case.probe("b = board()", "b.play(domino((1, 2)), True), bool(b.empty)")
    return played.error == "IndexError" or played.value in ([False, True], [None, True])


MISTAKES = [
    Mistake(
        "line-shared",
        "board-*",
        "All boards share one line",
        "A list made in the class body, or as a default, exists once. Make one in `__init__`.",
        lambda case: (
            _after(case, ((1, 2), True), look="str(board()) == str(b) and '|' in str(b)") is True
        ),
        "State",
    ),
    Mistake(
        "first-play-fails",
        "board-*",
        "The first tile cannot be laid",
        "An empty board has no end to match. Deal with that case first, and lay the tile as given.",
        _first_play_fails,
        "State",
    ),
    Mistake(
        "empty-board-ends",
        "board-ends",
        "An empty board's ends are not `None`",
        "With no tiles there is no end to read, and 0 is a real end. Return `None`.",
        lambda case: (
            case.probe("b = board()", "b.left, b.right").value != [None, None]
            and _after(case, ((1, 2), True), look="b.left, b.right") == [1, 2]
        ),
    ),
    Mistake(
        "blank-taken-for-empty",
        "board-*",
        "A blank end is taken for an empty board",
        "`if not end:` is true for 0 as well as for `None`. Ask `is None`, or use `empty`.",
        _blank_is_empty,
        "None is not 0",
    ),
    Mistake(
        "wrong-end",
        "board-extend board-turn",
        "The tile goes on the wrong end",
        "When `onright` is true the tile goes last in the line; otherwise it goes first.",
        lambda case: (
            _second(case, (2, 3), True) in ("[2|3][1|2]", "[3|2][1|2]")
            or _second(case, (0, 1), False) in ("[1|2][0|1]", "[1|2][1|0]")
            or _second(case, (0, 1), True) == "[0|1][1|2]" != _second(case, (0, 1), False)
        ),
        "Laying a tile",
    ),
    Mistake(
        "tile-not-turned",
        "board-turn",
        "The tile is laid without being turned",
        "The touching ends must match. `invert()` gives a new tile: lay that one, and not `d`.",
        lambda case: (
            _second(case, (3, 2), True) == "[1|2][3|2]"
            or _second(case, (1, 0), False) == "[1|0][1|2]"
        ),
    ),
    Mistake(
        "turned-tile-refused",
        "board-turn",
        "A tile that needs turning is refused",
        "A tile fits if either of its ends matches. Turn it when it is the far end that does.",
        lambda case: "[1|2]" in (_second(case, (3, 2), True), _second(case, (1, 0), False)),
    ),
    Mistake(
        "left-treated-as-right",
        "board-extend",
        "A tile on the left is turned the wrong way",
        "On the left, it is the tile's right end that touches the line.",
        lambda case: _second(case, (0, 1), False) == "[1|0][1|2]",
        "Turning a tile to fit",
    ),
    Mistake(
        "other-end-tried",
        "board-refuse",
        "A tile that fits only the other end is accepted",
        "Compare the tile with the end that was asked for, and with no other.",
        lambda case: (
            _second(case, (5, 6), True) == _second(case, (5, 6), False) == "[1|2]"
            and (_second(case, (4, 1), True), _second(case, (2, 4), False)) != ("[1|2]", "[1|2]")
        ),
    ),
    Mistake(
        "mismatch-accepted",
        "board-refuse",
        "A tile that does not match is laid",
        "There are three cases: it fits, it fits when turned, and it does not fit at all.",
        lambda case: any("5" in str(_second(case, (5, 6), side)) for side in (True, False)),
    ),
    Mistake(
        "refusal-says-true",
        "board-refuse",
        "`play` says True for a tile that it did not lay",
        "Return `True` only on the paths where the tile joins the line.",
        lambda case: any(
            _second(case, (5, 6), side, "bool(said), str(b)") == [True, "[1|2]"]
            for side in (True, False)
        ),
    ),
    Mistake(
        "laid-without-true",
        "board-extend board-turn",
        "`play` lays the tile but does not return True",
        "Every path that lays a tile must end in `return True`, the first tile's too.",
        lambda case: case.failure.should == "True" and case.failure.was in ("None", "False"),
    ),
    Mistake(
        "ends-go-stale",
        "board-ends",
        "An open end does not follow the line",
        "Read the left end of the first tile and the right end of the last, each time.",
        lambda case: (
            _after(case, ((1, 2), True), look="b.left, b.right") == [1, 2]
            and any(
                _second(case, pair, side, "str(b), b.left, b.right") == [text, 1, 2]
                for pair, side, text in [
                    ((2, 3), True, "[1|2][2|3]"),
                    ((0, 1), False, "[0|1][1|2]"),
                ]
            )
        ),
    ),
]
GUIDE = Guide(
    MISTAKES,
    "board()",
    {
        "board-empty": "@empty play",
        "board-ends": "@left @right",
        "board-repr": "__repr__",
        "board-extend": "play",
    },
)
