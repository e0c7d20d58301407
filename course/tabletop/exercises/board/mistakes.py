"""Mistakes in `board`."""

from typing import Any

from tabletop.verdicts.diagnosis import Case, Guide


def _after(case: Case, *moves: tuple[tuple[int, int], bool], look: str = "str(b)") -> Any:
    plays = [f"said = b.play(domino({pair}), {onright})" for pair, onright in moves]
    return case.value("b = board()", *plays, look)


def _second(case: Case, pair: tuple[int, int], onright: bool, look: str = "str(b)") -> Any:
    """What a tile does to the line [1|2]."""
    return _after(case, ((1, 2), True), (pair, onright), look=look)


GUIDE = Guide()


@GUIDE.mistake("board-*", "All boards share one line", "State")
def line_shared(case: Case) -> object:
    """A list made in the class body, or as a default, exists once. Make one in `__init__`."""
    return _after(case, ((1, 2), True), look="str(board()) == str(b) and '|' in str(b)") is True


@GUIDE.mistake("board-*", "The first tile cannot be laid", "State")
def first_play_fails(case: Case) -> object:
    """An empty board has no end to match. Deal with that case first, and lay the tile as given."""
    if case.probe("b = board()", "b.empty").error:
        return False
    played = case.probe("b = board()", "b.play(domino((1, 2)), True), bool(b.empty)")
    return played.error == "IndexError" or played.value in ([False, True], [None, True])


@GUIDE.mistake("board-ends", "An empty board's ends are not `None`")
def empty_board_ends(case: Case) -> object:
    """With no tiles there is no end to read, and 0 is a real end. Return `None`."""
    return case.probe("b = board()", "b.left, b.right").value != [None, None] and _after(
        case, ((1, 2), True), look="b.left, b.right"
    ) == [1, 2]


@GUIDE.mistake("board-*", "A blank end is taken for an empty board", "None is not 0")
def blank_taken_for_empty(case: Case) -> object:
    """`if not end:` is true for 0 as well as for `None`. Ask `is None`, or use `empty`."""
    # A line that ends in a blank behaves otherwise than the same line with a 4.
    look = "bool(b.empty), b.left is None, b.right is None, bool(said), str(b).count('|')"

    def behaviour(pips: int) -> list[Any]:
        seconds = [(tile, side) for tile in ((5, 6), (pips, 5)) for side in (False, True)]
        return [
            _after(case, (first, True), *then, look=look)
            for first in ((pips, 3), (3, pips))
            for then in ([], *([second] for second in seconds))
        ]

    return behaviour(0) != behaviour(4)


@GUIDE.mistake("board-extend board-turn", "The tile goes on the wrong end", "Laying a tile")
def wrong_end(case: Case) -> object:
    """When `onright` is true the tile goes last in the line; otherwise it goes first."""
    return (
        _second(case, (2, 3), True) in ("[2|3][1|2]", "[3|2][1|2]")
        or _second(case, (0, 1), False) in ("[1|2][0|1]", "[1|2][1|0]")
        or _second(case, (0, 1), True) == "[0|1][1|2]" != _second(case, (0, 1), False)
    )


@GUIDE.mistake("board-turn", "The tile is laid without being turned")
def tile_not_turned(case: Case) -> object:
    """The touching ends must match. `invert()` gives a new tile: lay that one, and not `d`."""
    return (
        _second(case, (3, 2), True) == "[1|2][3|2]" or _second(case, (1, 0), False) == "[1|0][1|2]"
    )


@GUIDE.mistake("board-turn", "A tile that needs turning is refused")
def turned_tile_refused(case: Case) -> object:
    """A tile fits if either of its ends matches. Turn it when it is the far end that does."""
    return "[1|2]" in (_second(case, (3, 2), True), _second(case, (1, 0), False))


@GUIDE.mistake(
    "board-extend", "A tile on the left is turned the wrong way", "Turning a tile to fit"
)
def left_treated_as_right(case: Case) -> object:
    """On the left, it is the tile's right end that touches the line."""
    return _second(case, (0, 1), False) == "[1|0][1|2]"


@GUIDE.mistake("board-refuse", "A tile that fits only the other end is accepted")
def other_end_tried(case: Case) -> object:
    """Compare the tile with the end that was asked for, and with no other."""
    return _second(case, (5, 6), True) == _second(case, (5, 6), False) == "[1|2]" and (
        _second(case, (4, 1), True),
        _second(case, (2, 4), False),
    ) != ("[1|2]", "[1|2]")


@GUIDE.mistake("board-refuse", "A tile that does not match is laid")
def mismatch_accepted(case: Case) -> object:
    """There are three cases: it fits, it fits when turned, and it does not fit at all."""
    return any("5" in str(_second(case, (5, 6), side)) for side in (True, False))


@GUIDE.mistake("board-refuse", "`play` says True for a tile that it did not lay")
def refusal_says_true(case: Case) -> object:
    """Return `True` only on the paths where the tile joins the line."""
    return any(
        _second(case, (5, 6), side, "bool(said), str(b)") == [True, "[1|2]"]
        for side in (True, False)
    )


@GUIDE.mistake("board-extend board-turn", "`play` lays the tile but does not return True")
def laid_without_true(case: Case) -> object:
    """Every path that lays a tile must end in `return True`, the first tile's too."""
    return case.failure.should == "True" and case.failure.was in ("None", "False")


@GUIDE.mistake("board-ends", "An open end does not follow the line")
def ends_go_stale(case: Case) -> object:
    """Read the left end of the first tile and the right end of the last, each time."""
    return _after(case, ((1, 2), True), look="b.left, b.right") == [1, 2] and any(
        _second(case, pair, side, "str(b), b.left, b.right") == [text, 1, 2]
        for pair, side, text in [
            ((2, 3), True, "[1|2][2|3]"),
            ((0, 1), False, "[0|1][1|2]"),
        ]
    )
