"""The checks on the `pig` class: each looks only at what its rule changes."""

from autograder.exercises._exercise import Exercise, source_of
from autograder.exercises._pig_turns import BUSTING, FROM_88_TO_63, HOLDING, Games, seeded_games
from autograder.exercises._tiles import IS_A_TRUTH_VALUE, lines
from solutions import pig
from tabletop.players.pig_moves import as_calls
from tabletop.verdicts.checks import Check, Trial

_TURN = "g.player, list(g.scores), g.turn_total"
_ALL = f"{_TURN}, g.winner"


def _scenario(moves: str, look: str, target: int = 100, players: int = 2) -> str:
    options = [] if players == 2 else [f"players={players}"]
    if target != 100:
        options.append(f"target={target}")
    return lines(f"g = pig({', '.join(options)})", *as_calls(moves), look)


def _trial(visible: Games, hidden: Games, look: str, when: str = "", players: int = 2) -> Trial:
    def scenarios(games: Games) -> list[str]:
        return [_scenario(moves, look, target, players) for moves, target in games]

    return Trial(scenarios(visible), scenarios(hidden), when=when)


def _short(*games: str) -> Games:
    return [(moves, 100) for moves in games]


def _under_way(games: Games) -> Games:
    """Each position of these games in which nobody could yet bank the target."""
    positions = {moves[:count] for moves, _ in games for count in range(min(len(moves), 24))}
    return [(moves, 1000) for moves in sorted(positions, key=lambda moves: (len(moves), moves))]


_WINS = [("65h", 10), ("64h", 10), ("63h", 10), ("664", 10), ("h65h", 10), ("6h2h5h", 10)]
_PAST_100 = [("6" * 17 + "h", 120), ("6" * 20 + "h", 120)]
_DEFAULT_TARGET = _short("6" * 16 + "3h", "6" * 16 + "4h", FROM_88_TO_63)
_SINCE_THE_WIN = "before = {0}\n{1}\nafter = {0}\ng.winner, after == before".format


def _after_a_win(*calls: str) -> list[str]:
    return [
        _scenario(moves, _SINCE_THE_WIN(_ALL, call), target=10)
        for moves in ("65h", "2h66h")
        for call in calls
    ]


EXERCISE = Exercise(
    "pig",
    source_of(pig),
    [
        Check(
            "pig-start",
            "A new game has no points and no winner",
            Trial(
                [_scenario("", _ALL), _scenario("", _ALL, players=3)],
                [_scenario("", _ALL, target=20, players=count) for count in (2, 4, 5)],
            ),
            section="From variables to attributes",
            extras=[
                Trial(
                    [_scenario("6h4", f"{name} = pig()\n{_ALL}") for name in ("g", "other")],
                    when="pig-hold",
                )
            ],
        ),
        Check(
            "pig-roll",
            "pig.roll adds a 2 to 6 to the turn total",
            _trial(_short("6", "65", "2"), _short("3", "4", "5", "23456", "6666"), _TURN),
            section="One throw",
            needs=["pig-start"],
        ),
        Check(
            "pig-bust",
            "A 1 loses the turn total and ends the turn",
            _trial(_short("1", "651", "6513", "11"), _short("111", "412314", "2121"), _TURN),
            section="Going bust",
            needs=["pig-roll"],
            extras=[_trial(_short("6hh51", "651346h"), _under_way(BUSTING), _TURN, "pig-hold")],
        ),
        Check(
            "pig-hold",
            "pig.hold banks the turn total and ends the turn",
            _trial(_short("6h", "h", "6h4h", "65h43h2h"), _under_way(HOLDING), _TURN),
            section="Holding",
            needs=["pig-roll"],
        ),
        Check(
            "pig-winning",
            "Banking the target wins",
            _trial(
                [*_WINS, *_PAST_100, *_DEFAULT_TARGET[:2]],
                [("2h", 1), *HOLDING, _DEFAULT_TARGET[2]],
                _ALL,
            ),
            section="Winning",
            needs=["pig-hold"],
            extras=[
                _trial([("66165h", 10), ("661", 10)], BUSTING, _ALL, "pig-bust"),
                _trial([("65h", 10), ("h65h", 10)], [], IS_A_TRUTH_VALUE),
            ],
        ),
        Check(
            "pig-finished",
            "Nothing changes once the game is won",
            Trial(
                _after_a_win("g.roll(4)", "g.roll(1)", "g.hold()"),
                _after_a_win("g.roll(6)\ng.roll(6)\ng.hold()", "g.hold()\ng.hold()"),
            ),
            section="After the win",
            needs=["pig-winning"],
        ),
        Check(
            "pig-players",
            "Any number of players take their turns in order",
            _trial(
                _short("2h3h", "2h3h4h"), _under_way(seeded_games(3, False, 4)), _TURN, players=3
            ),
            section="More players",
            needs=["pig-hold"],
            extras=[
                _trial(
                    _short("111", "1111"),
                    _under_way(seeded_games(4, True, 4)),
                    _TURN,
                    "pig-bust",
                    4,
                ),
                _trial(_short("hhhhhh", "2h3h4h5h6h2h3h"), [], _TURN, players=7),
                _trial([("hh65h", 10)], seeded_games(3, False, 6), _ALL, "pig-winning", 3),
            ],
        ),
    ],
)
