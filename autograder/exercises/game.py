"""The checks on `game`: small made-up positions first, then seeded games turn by turn."""

from collections.abc import Iterable

from autograder.exercises._exercise import Exercise, source_of
from autograder.exercises._playouts import Move, Playout, call, playouts
from autograder.exercises._tiles import IS_A_TRUTH_VALUE, lines, tile
from solutions import game
from tabletop.verdicts.checks import Check, Trial

_TABLE = "g.player, str(g.board), [str(h) for h in g.hands]"
_MOVES = "sorted((sorted([d.left, d.right]), bool(onright)) for d, onright in g.legal_moves())"
_OUTCOME = "bool(g.over), g.winner, g.score"
_ALL_TILES = "tiles = [domino((a, b)) for a in range(7) for b in range(a, 7)]"

_SMALL = Playout(
    [[(1, 2), (0, 5), (3, 1), (6, 6)], [(2, 0), (4, 4), (1, 6), (5, 3)]],
    [((1, 2), True), ((0, 2), True), ((1, 3), False), ((5, 3), False)],
)
_PASSES = Playout(
    [[(1, 2), (2, 3), (3, 6)], [(4, 4), (5, 6)]], [((1, 2), True), None, ((2, 3), True)]
)
_FIRST_OUT = Playout(
    [[(1, 2), (3, 4)], [(2, 3), (6, 5)]], [((1, 2), True), ((2, 3), True), ((3, 4), True)]
)
_SECOND_OUT = Playout([[(1, 2), (3, 0), (0, 1)], [(2, 3)]], [((1, 2), True), ((2, 3), True)])
_OUT_FOR_NOTHING = Playout([[(1, 2)], [(0, 0)]], [((1, 2), True)])
_BLOCKED = [
    Playout([[(1, 1), (0, 3)], [(5, 6), (0, 4)]], [((1, 1), True)]),
    Playout([[(1, 1), (6, 6)], [(0, 2), (0, 3)]], [((1, 1), True)]),
    Playout([[(1, 1), (2, 4)], [(0, 6)]], [((1, 1), True)]),
]
_PARTNERS = [
    Playout(
        [[(1, 2), (6, 6)], [(2, 3), (0, 5)], [(3, 4)], [(4, 5), (0, 1)]],
        [((1, 2), True), ((2, 3), True), ((3, 4), True)],
    ),
    Playout([[(1, 1), (0, 2)], [(0, 4)], [(6, 6)], [(2, 3)]], [((1, 1), True)]),
    Playout([[(1, 1), (0, 2)], [(0, 4)], [(3, 4)], [(2, 3)]], [((1, 1), True)]),
]
_CONTRACT = Playout(
    [
        [(4, 5), (5, 6), (1, 5), (1, 4), (4, 4), (0, 1), (0, 5), (6, 6)],
        [(3, 4), (2, 2), (1, 3), (2, 6), (2, 5), (0, 0), (1, 1), (3, 6)],
    ],
    [((4, 5), True), ((2, 5), True), ((1, 4), False), ((1, 3), False)],
)

_TWO = playouts(2, [1, 1, 2, 2, 3, 3] * 6 + [4, 5] * 6 + [7] * 6 + [14])
_FOUR = playouts(4, [1, 2] * 6 + [3] * 4 + [7] * 3)
_PLAIN = [played for played in _TWO if not played.has_pass]
_PASSING = [played for played in _TWO if played.has_pass]
_SOME_PLAIN = [_CONTRACT, *_PLAIN[::3]]
_SOME_PASSING = _PASSING[::4] + _PASSING[-1:]


def _under_way(games: Iterable[Playout], start: int = 0) -> list[Playout]:
    """Each position from which a move was still to be made, the shortest first."""
    found = [played.first(n) for played in games for n in range(start, len(played.moves))]
    return sorted(found, key=lambda played: len(played.moves))


def _then(games: Iterable[Playout], *endings: str) -> list[str]:
    return [played.then(ending) for played in games for ending in endings]


def _tries(position: Playout, *moves: Move) -> list[str]:
    return [position.then(f"bool({call(move)}), {_TABLE}") for move in moves]


def _laid_directly(played: Playout) -> str:
    """The first player's moves on a line that is built without `game.play`."""
    laid = [f"g.board.play({tile(move[0])}, {move[1]})" for move in played.moves if move]
    return Playout([played.hands[1], played.hands[0]], []).then(lines(*laid, _MOVES))


def _any_play(position: Playout) -> list[str]:
    """Each player's last two tiles at each end: most do not fit, or are not the mover's."""
    tried = [
        (pair, side) for tiles in position.hands for pair in tiles[-2:] for side in (True, False)
    ]
    return [
        position.then(f"bool({call(move)}), {_TABLE}") for move in tried if _goes_on(position, move)
    ]


def _goes_on(position: Playout, move: Move) -> bool:
    """Whose turn it is once a game is over is left open, so such moves are not looked at."""
    return not Playout(position.hands, [*position.moves, move]).replayed().over


def _ended(games: Iterable[Playout], *endings: str) -> list[Playout]:
    return [played for played in games if played.ending in endings]


def _traces(games: Iterable[Playout]) -> list[str]:
    return [played.then("", trace=True) for played in games]


def _before_the_end(games: Iterable[Playout]) -> list[Playout]:
    return [played.first(-1) for played in games]


_OPENINGS = [played.first(1) for played in _TWO[::2] if len(played.moves) > 1]
_BOTH_ENDS = Playout([[(1, 2), (2, 3), (5, 5)], [(3, 1), (6, 6)]], [((1, 2), True), ((2, 3), True)])
_TWO_WAYS = Playout([[(1, 2), (3, 1), (5, 5)], [(2, 3), (6, 6)]], _BOTH_ENDS.moves)

EXERCISE = Exercise(
    "game",
    source_of(game),
    uses=["domino", "hand", "board"],
    checks=[
        Check(
            "game-set",
            "game.full_set gives the 28 tiles",
            Trial(
                [
                    "len(game.full_set())",
                    "sorted(sorted([d.left, d.right]) for d in game.full_set())",
                ]
            ),
            section="The set",
        ),
        Check(
            "game-deal",
            "game.deal gives seven tiles each, repeatably",
            Trial(
                [
                    "[len(h) for h in game.deal(2, 1)]",
                    "[isinstance(h, hand) for h in game.deal(2, 1)]",
                    lines(
                        "hands = game.deal(2, 1)",
                        _ALL_TILES,
                        "sum(any(d in h for h in hands) for d in tiles)",
                    ),
                    "str(game.deal(2, 5)) == str(game.deal(2, 5))",
                    "str(game.deal(2, 0)) == str(game.deal(2, 0))",
                    "str(game.deal(2, 1)) == str(game.deal(2, 2))",
                    "str(game.deal()) == str(game.deal())",
                    "[len(h) for h in game.deal()]",
                    lines(
                        "hands = game.deal(4, 1)",
                        _ALL_TILES,
                        "sum(any(d in h for h in hands) for d in tiles)",
                    ),
                    "[len(h) for h in game.deal(4, 1)]",
                ],
                [
                    "len({str(game.deal(2, seed)) for seed in range(20)})",
                    lines(
                        "firsts = [game.deal(2, seed)[0] for seed in range(80)]",
                        _ALL_TILES,
                        "sum(any(d in h for h in firsts) for d in tiles)",
                    ),
                ],
            ),
            section="The deal",
            needs=["game-set"],
        ),
        Check(
            "game-start",
            "A game starts with its hands, an empty board and player 0",
            Trial(
                _then([_SMALL.first(0), _FIRST_OUT.first(0)], _TABLE),
                _then([played.first(0) for played in [_CONTRACT, *_TWO[::8]]], _TABLE),
            ),
            section="A game holds it all",
        ),
        Check(
            "game-moves",
            "game.legal_moves lists every tile and end that fits",
            Trial(
                [
                    _laid_directly(p)
                    for p in (_SMALL.first(1), _SMALL.first(0), _PASSES.first(1), _BOTH_ENDS)
                ],
                [_laid_directly(played) for played in _OPENINGS],
            ),
            section="Legal moves",
            needs=["game-start", "game-set"],
            fallbacks=[
                Trial(
                    _then([*_under_way([_SMALL]), _TWO_WAYS], _MOVES),
                    _then(_under_way(_SOME_PLAIN), _MOVES),
                )
            ],
            extras=[
                Trial(
                    _then(_under_way([_SMALL]), _MOVES),
                    _then(_under_way(_SOME_PLAIN)[::2], _MOVES),
                    when="game-play",
                ),
                Trial([], _then(_under_way(_SOME_PASSING[:-1]), _MOVES), when="game-pass"),
            ],
        ),
        Check(
            "game-play",
            "game.play lays a legal tile and moves the turn on",
            Trial(
                [
                    *_tries(_SMALL.first(0), ((1, 2), True), ((4, 4), True)),
                    *_tries(_SMALL.first(1), ((0, 2), True), ((1, 6), False), ((4, 4), True)),
                    *_tries(_SMALL.first(1), ((1, 6), True), ((3, 1), False)),
                ],
                _then(_under_way(_SOME_PLAIN, start=1), _TABLE)
                + [s for position in _under_way([_SMALL, _CONTRACT]) for s in _any_play(position)],
            ),
            section="Making a move",
            needs=["game-start"],
        ),
        Check(
            "game-pass",
            "game.pass_turn is allowed only when no tile fits",
            Trial(
                [
                    *_tries(_PASSES.first(1), None),
                    *_tries(_SMALL.first(1), None),
                    *_tries(_SMALL.first(0), None),
                ],
                [s for position in _under_way(_SOME_PASSING[:-1]) for s in _tries(position, None)],
            ),
            section="Passing",
            needs=["game-play", "game-moves"],
        ),
        Check(
            "game-out",
            "Laying the last tile wins, and scores the loser's pips",
            Trial(
                _then(
                    [
                        _FIRST_OUT.first(0),
                        _FIRST_OUT.first(2),
                        _FIRST_OUT,
                        _SECOND_OUT,
                        _OUT_FOR_NOTHING,
                    ],
                    _OUTCOME,
                )
                + _then([_SECOND_OUT], f"bool({call(((3, 0), True))}), str(g.board)")
                + _then([_FIRST_OUT, _SECOND_OUT], IS_A_TRUTH_VALUE),
                _then(_ended(_PLAIN, "out"), _OUTCOME, "bool(g.pass_turn())")
                + _then(_under_way(_SOME_PLAIN), _OUTCOME),
            ),
            section="Going out",
            needs=["game-play"],
            extras=[Trial([], _then(_ended(_PASSING, "out"), _OUTCOME), when="game-pass")],
        ),
        Check(
            "game-blocked",
            "A blocked game goes to the lighter hand",
            Trial(
                _then([*_BLOCKED, _PASSES.first(1)], _OUTCOME)
                + _then(_BLOCKED[:1], "bool(g.pass_turn())")
                + _then(_BLOCKED[:2], IS_A_TRUTH_VALUE),
                _then(_ended(_PLAIN, "blocked", "draw"), _OUTCOME),
            ),
            section="A blocked game",
            needs=["game-play"],
            extras=[
                Trial(
                    [],
                    _then(_under_way(_SOME_PASSING), _OUTCOME)
                    + _then(_ended(_PASSING, "blocked", "draw"), _OUTCOME),
                    when="game-pass",
                )
            ],
        ),
        Check(
            "game-trace",
            "A game prints its trace",
            Trial(
                _traces([_SMALL.first(0), _SMALL.first(1), _SMALL.first(3), _CONTRACT]),
                compare="printed",
            ),
            section="The trace",
            needs=["game-play"],
            extras=[
                Trial(
                    _traces([_PASSES]),
                    _traces(_before_the_end(_SOME_PASSING)),
                    "printed",
                    "game-pass game-out game-blocked",
                ),
                Trial(
                    [],
                    _traces(_before_the_end(_SOME_PLAIN[1:])),
                    "printed",
                    "game-out game-blocked",
                ),
                Trial(
                    _traces([_FIRST_OUT, _SECOND_OUT]),
                    _traces(_ended(_PLAIN, "out")),
                    "printed",
                    "game-out",
                ),
                Trial(_traces(_BLOCKED), [], "printed", "game-blocked"),
                Trial(
                    _traces(_PARTNERS[:1]),
                    _traces([p for p in _ended(_FOUR, "out") if not p.has_pass]),
                    "printed",
                    "game-partners game-out",
                ),
            ],
        ),
        Check(
            "game-partners",
            "Four players play as two partnerships",
            Trial(
                _then(_under_way(_PARTNERS[:1]), _TABLE) + _then(_PARTNERS[:1], _OUTCOME),
                _then([p for p in _under_way(_FOUR[-5:]) if not p.has_pass], _TABLE),
            ),
            section="Four players",
            needs=["game-play", "game-out"],
            fallbacks=[
                Trial(
                    _then(_under_way(_PARTNERS[:1]), _TABLE) + _then(_PARTNERS[1:], _OUTCOME),
                    when="game-out",
                )
            ],
            extras=[
                Trial(_then(_PARTNERS[1:], _OUTCOME), when="game-blocked"),
                Trial([], _then(_under_way(_FOUR[-5:-2])[::3], "g.player"), when="game-pass"),
                Trial([], _then(_ended(_FOUR, "out"), _OUTCOME), when="game-out game-pass"),
                Trial(
                    [],
                    _then(_before_the_end(_FOUR), "bool(g.over)")
                    + _then(_ended(_FOUR, "blocked", "draw"), _OUTCOME),
                    when="game-blocked game-pass",
                ),
            ],
        ),
    ],
)
