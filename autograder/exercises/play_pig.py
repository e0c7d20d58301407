"""The checks on `play_pig`: scripted games, each leaning on as few rules as it can."""

from collections.abc import Iterable

from autograder.exercises._exercise import Exercise, source_of
from autograder.exercises._pig_turns import BUSTING, FROM_88_TO_63, HOLDING, Games, seeded_games
from solutions import pig
from tabletop.players.pig_moves import as_script
from tabletop.verdicts.checks import Check, Trial


def _rehearsal(faces: list[int], replies: list[str], players: int = 2, target: int = 100) -> str:
    script = f"faces={faces}, replies={replies}"
    return f"rehearse(play_pig, {script},\n         players={players}, target={target})"


def _script(moves: str, target: int, players: int = 2) -> str:
    return _rehearsal(*as_script(moves), players, target)


def _trial(visible: Games, hidden: Games, rule: str, when: str = "", players: int = 2) -> Trial:
    def scripts(games: Games) -> list[str]:
        return [_script(moves, target, players) for moves, target in games]

    return Trial(scripts(visible), scripts(hidden), f"pig {rule}", when)


def _unfinished(games: Games) -> Games:
    return [(moves[:-1], 1000) for moves, _ in games]


def _replies(replies: Iterable[str]) -> list[str]:
    return [_rehearsal([4, 2], ["y", reply]) for reply in replies]


_ODD_REPLIES = ["Yes", "yEs", "  yes  ", "  ", "N", "ye", "e", "s", "yy", "y es", "yes!", "1"]
_ODD_REPLIES += ["roll", "q"]
_ROLLS = ([("", 100), ("6", 100), ("65", 100)], [("23456", 100), ("4444", 100), ("62626", 100)])
_HOLDS = ([("6h", 100), ("h", 100), ("6h4h", 100), ("65h43h2h5h", 100)], _unfinished(HOLDING))
_BUSTS = ([("1", 100), ("651", 100), ("65131", 100)], [("111", 100), ("412314", 100)])
_BANK_AND_BUST = ([("6hh51h", 100), ("651346h", 100)], _unfinished(BUSTING))
_WINS = (
    [
        ("65h", 10),
        ("64h", 10),
        ("63h", 10),
        ("h65h", 10),
        ("664", 10),
        ("6h2h5h", 10),
        ("6" * 17 + "hhh", 120),
        ("6" * 20 + "h", 120),
    ],
    [
        *HOLDING,
        ("5h5h5h", 10),
        ("2h6h2h4h", 10),
        ("2h", 1),
        (FROM_88_TO_63, 100),
        ("6" * 16 + "3hh", 100),
    ],
)
_BUST_THEN_WIN = ([("66165h", 10), ("6hh31h5h", 10)], BUSTING)
_THREE = ([("2h3h4h5h", 100)], _unfinished(seeded_games(3, busts=False, count=4)))
_FOUR_BUSTING = ([("1111", 100)], _unfinished(seeded_games(4, busts=True, count=4)))
_THREE_WINS = ([("2h3h65h", 10), ("6hhh5h", 10)], seeded_games(3, busts=False, count=6))

EXERCISE = Exercise(
    "play_pig",
    source_of(pig),
    [
        Check(
            "play_pig-prompt",
            "play_pig asks, rolls, and shows the numbers in its prompt",
            _trial(*_ROLLS, "prompts"),
            section="Asking and rolling",
            extras=[
                _trial(*_HOLDS, "prompts", "play_pig-hold"),
                _trial(*_BUSTS, "prompts", "play_pig-bust"),
                _trial(*_BANK_AND_BUST, "prompts", "play_pig-hold play_pig-bust"),
                _trial(*_WINS, "prompts", "play_pig-hold play_pig-winning"),
                _trial(*_THREE, "prompts", "play_pig-hold play_pig-players", players=3),
                _trial(
                    *_FOUR_BUSTING, "prompts", "play_pig-hold play_pig-bust play_pig-players", 4
                ),
            ],
        ),
        Check(
            "play_pig-hold",
            "Holding banks the turn total and ends the turn",
            _trial(*_HOLDS, "prompts"),
            section="Holding",
            needs=["play_pig-prompt"],
            fallbacks=[_trial([("6h2h5h", 10), ("2h6h2h5h", 10)], HOLDING, "calls")],
        ),
        Check(
            "play_pig-bust",
            "A 1 loses the turn total and ends the turn",
            _trial(*_BUSTS, "prompts"),
            section="Going bust",
            needs=["play_pig-prompt"],
            fallbacks=[_trial(*_BUST_THEN_WIN, "calls")],
            extras=[
                _trial(*_BUST_THEN_WIN, "calls", "play_pig-hold play_pig-winning"),
            ],
        ),
        Check(
            "play_pig-replies",
            "An empty reply, y or yes rolls, and any other holds",
            Trial(
                _replies(["", "yes", "Y", " y ", "YES", " ", "n", "no", "hold", "yep", "es"]),
                _replies(_ODD_REPLIES),
                "pig calls",
            ),
            section="Reading a reply",
            needs=["play_pig-prompt"],
        ),
        Check(
            "play_pig-winning",
            "The first to bank the target wins at once",
            _trial(*_WINS, "calls"),
            section="Winning",
            needs=["play_pig-hold"],
        ),
        Check(
            "play_pig-players",
            "Any number of players take their turns in order",
            _trial(*_THREE, "prompts", players=3),
            section="More players",
            needs=["play_pig-hold"],
            fallbacks=[_trial(*_THREE_WINS, "calls", players=3)],
            extras=[
                _trial(*_THREE_WINS, "calls", "play_pig-winning", players=3),
                _trial([("hhhhhh65h", 10)], [], "calls", "play_pig-winning", players=7),
                _trial(
                    [("11165h", 10)],
                    seeded_games(4, busts=True, count=6),
                    "calls",
                    "play_pig-bust play_pig-winning",
                    4,
                ),
            ],
        ),
        Check(
            "play_pig-announcements",
            "play_pig announces each throw, bust, hold and win",
            _trial(*_ROLLS, "announcements"),
            section="Telling the players",
            needs=["play_pig-prompt"],
            extras=[
                _trial(*_HOLDS, "announcements", "play_pig-hold"),
                _trial(*_BUSTS, "announcements", "play_pig-bust"),
                _trial(*_BANK_AND_BUST, "announcements", "play_pig-hold play_pig-bust"),
                _trial(*_WINS, "announcements", "play_pig-hold play_pig-winning"),
            ],
        ),
    ],
)
