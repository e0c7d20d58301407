"""The checks on `board`: every pair of open ends with every tile and side, then long lines."""

from collections.abc import Sequence
from itertools import pairwise
from random import Random

from autograder.exercises._exercise import Exercise, source_of
from autograder.exercises._tiles import ORIENTED, PIPS, Pair, lines, same, tile, turned
from solutions import board
from tabletop.verdicts.checks import Check, Trial

Move = tuple[Pair, bool]
Moves = Sequence[Move]
# The visible sequences of moves, and the hidden ones.
Sequences = tuple[list[Moves], list[Moves]]

_TEXT = "str(b)"
_ENDS = "b.left, b.right"
# The pips along a line that uses all 28 tiles.
_WHOLE_LINE = [int(pips) for pips in "00112233445566024613503625140"]


def _play(move: Move) -> str:
    return f"b.play({tile(move[0])}, {move[1]})"


def _state(moves: Moves, look: str) -> str:
    return lines("b = board()", *map(_play, moves), look)


def _result(moves: Moves, look: str = "{}") -> str:
    return _state(moves[:-1], look.format(_play(moves[-1])))


def _states(sequences: Sequences, look: str, when: str = "") -> Trial:
    visible, hidden = ([_state(moves, look) for moves in each] for each in sequences)
    return Trial(visible, hidden, when=when)


def _results(sequences: Sequences, look: str, when: str = "") -> Trial:
    visible, hidden = ([_result(moves, look) for moves in each] for each in sequences)
    return Trial(visible, hidden, when=when)


def _opening(ends: Pair, coming: Pair) -> list[Move]:
    """The shortest line with these open ends that leaves the coming tile free."""
    if not same(ends, coming):
        return [(ends, True)]
    first, second = [pips for pips in PIPS if pips not in ends][:2]
    return [((ends[0], first), True), ((first, second), True), ((second, ends[1]), True)]


def _one_more(kind: str) -> list[Moves]:
    """Every tile that "fits", "turns" or "misses", on each side of every pair of open ends."""
    found: list[Moves] = []
    for ends in ORIENTED:
        for pair in ORIENTED:
            for onright in (True, False):
                end, touching = (ends[1], pair[0]) if onright else (ends[0], pair[1])
                if kind == ("fits" if end == touching else "turns" if end in pair else "misses"):
                    found.append([*_opening(ends, pair), (pair, onright)])
    return sorted(found, key=len)


def _long_lines(turning: bool) -> list[Moves]:
    """Lines that grow at both ends, from 3 tiles up to all 28."""
    chance = Random(3)
    found: list[Moves] = []
    for length in (3, 3, 3, 4, 4, 5, 6, 7, 8, 10, 14, 20, 28, 28):
        names = chance.sample(PIPS, 7)
        line = [(names[a], names[b]) for a, b in pairwise(_WHOLE_LINE)][:length]
        start = chance.randrange(length)
        left, right = line[:start], line[start + 1 :]
        moves = [(line[start], True)]
        while left or right:
            onright = not left or (bool(right) and chance.random() < 0.5)
            pair = right.pop(0) if onright else left.pop()
            moves.append((turned(pair) if turning and chance.random() < 0.6 else pair, onright))
        found.append(moves)
    return found


_START: Move = ((1, 2), True)
_FIRST: Sequences = (
    [[], [_START], [((5, 3), False)], [((0, 4), True)], [((4, 0), True)]],
    [[(pair, onright)] for pair in ORIENTED for onright in (True, False)],
)
_FITS: Sequences = (
    [
        [_START, ((2, 3), True)],
        [_START, ((0, 1), False)],
        [_START, ((2, 2), True)],
        [_START, ((2, 0), True), ((0, 5), True)],
        [_START, ((0, 1), False), ((5, 0), False)],
        [((4, 4), True), ((3, 4), False), ((4, 6), True)],
    ],
    _one_more("fits") + _long_lines(turning=False),
)
_TURNS: Sequences = (
    [
        [_START, ((3, 2), True)],
        [_START, ((1, 0), False)],
        [_START, ((0, 2), True), ((5, 0), True)],
        [_START, ((2, 3), True), ((1, 0), False)],
        [_START, ((2, 3), True), ((1, 3), False)],
    ],
    _one_more("turns") + _long_lines(turning=True),
)
_MISSES: Sequences = (
    [
        [_START, ((5, 6), True)],
        [_START, ((5, 6), False)],
        [_START, ((4, 1), True)],
        [_START, ((2, 4), False)],
        [((0, 3), True), ((5, 6), False)],
        [((3, 0), True), ((5, 6), True)],
    ],
    _one_more("misses"),
)


def _some(sequences: Sequences) -> Sequences:
    """Every fifth case and the long lines, for a second look at moves that are all tried once."""
    return sequences[0], [
        moves for n, moves in enumerate(sequences[1]) if n % 5 == 0 or len(moves) > 4
    ]


def _with_long_lines(sequences: Sequences) -> Sequences:
    """Lines of 7 and of 28 tiles among the visible ones."""
    lines_of = {len(moves): moves for moves in sequences[1]}
    return [*sequences[0], lines_of[7], lines_of[28]], sequences[1]


_RETURNS: Sequences = (_FIRST[0][1:] + _FITS[0], _FIRST[1] + _some(_FITS)[1])
# A board that does nothing refuses everything, so refusing is shown beside accepting.
_CARRIES_ON: list[Moves] = [
    [_START, ((5, 6), True), ((2, 3), True)],
    [_START, ((5, 6), False), ((0, 1), False)],
]


def _extends(look: str) -> Trial:
    states, results = _states(_FITS, look), _results(_RETURNS, "{}")
    return Trial([*states.visible, *results.visible], [*states.hidden, *results.hidden])


def _refuses(look: str, when: str = "") -> Trial:
    refusals = _results(_MISSES, f"bool({{}}), {look}")
    carries_on = [_state(_CARRIES_ON[0], look)]
    return Trial([*refusals.visible, *carries_on], refusals.hidden, when=when)


_A_FEW_MISSES: Sequences = (_MISSES[0], _MISSES[1][::23])
_TWO_TILES: Sequences = (_FITS[0][:2], [])
_NO_DOUBLES: Sequences = (_FITS[0][:2] + _FITS[0][3:5] + [[((2, 2), True)]], [])
_DOUBLES: Sequences = ([[_START, ((2, 2), True)], [_START, ((1, 1), False)]], [])
_EMPTY = _states(_FIRST, "bool(b.empty)")

EXERCISE = Exercise(
    "board",
    source_of(board),
    uses=["domino"],
    checks=[
        Check(
            "board-empty",
            "A board is empty until a tile is laid",
            Trial(
                [
                    _state([_START], "other = board()\nbool(b.empty), bool(other.empty)"),
                    *_EMPTY.visible,
                ],
                _EMPTY.hidden,
            ),
            section="State",
            extras=[_states((_FITS[0], _FITS[1][::9]), "bool(b.empty)", "board-extend")],
        ),
        Check(
            "board-ends",
            "board.left and board.right are the open ends",
            _states(_FIRST, _ENDS),
            section="None is not 0",
            needs=["board-empty"],
            extras=[
                _states(_some(_FITS), _ENDS, "board-extend"),
                _states(_some(_TURNS), _ENDS, "board-turn"),
                _states(_A_FEW_MISSES, _ENDS, "board-refuse"),
            ],
            # A wrong end breaks later plays, so it must be seen while the line is still right.
            follow_ups=[(_states(_TWO_TILES, _TEXT), _states(_TWO_TILES, _ENDS))],
        ),
        Check(
            "board-repr",
            "A board shows its whole line",
            _states(_FIRST, "repr(b), str(b)"),
            section="Showing the line",
            needs=["board-empty"],
            extras=[
                _states(_with_long_lines(_some(_FITS)), "repr(b)", "board-extend"),
                _states(_some(_TURNS), "repr(b)", "board-extend board-turn"),
            ],
        ),
        Check(
            "board-extend",
            "board.play lays a tile at either end and returns True",
            _extends(_TEXT),
            section="Laying a tile",
            needs=["board-empty", "board-ends"],
            fallbacks=[_extends(_ENDS)],
            # A double that is laid twice leaves the ends right.
            follow_ups=[(_states(_NO_DOUBLES, _TEXT), _states(_DOUBLES, _TEXT))],
        ),
        Check(
            "board-turn",
            "board.play turns a tile to fit",
            _states(_TURNS, _TEXT),
            section="Turning a tile to fit",
            needs=["board-empty", "board-extend"],
            fallbacks=[_states(_TURNS, _ENDS, "board-extend")],
            extras=[_results(_some(_TURNS), "{}", "board-extend")],
        ),
        Check(
            "board-refuse",
            "board.play refuses a tile that does not fit",
            _refuses(_TEXT),
            section="Keeping the invariant",
            needs=["board-empty"],
            fallbacks=[_refuses(_ENDS, "board-extend")],
            extras=[_states((_CARRIES_ON[1:], []), _TEXT, "board-extend board-repr")],
        ),
    ],
)
