"""The checks on `domino_player`: the lesson's deals, then others that it has not seen."""

from autograder.exercises._exercise import Exercise, source_of
from solutions import domino_player
from tabletop.verdicts.checks import Check, Procedure

_UNSEEN = 8128
_STEPS = [("random", 55, "Measuring a player"), ("heaviest", 52, "Scoring each move")]

EXERCISE = Exercise(
    "domino_player",
    source_of(domino_player),
    [
        Check(
            "domino_player-legal",
            "domino_player always makes a legal move",
            Procedure(
                "tabletop.exercises.domino_player.strength:plays_legally",
                {"deals": 500, "seed": 0},
                {"deals": 1000, "seed": _UNSEEN},
            ),
            section="A legal move",
        ),
        *(
            Check(
                f"domino_player-{opponent}",
                f"domino_player wins {percent}% against {opponent}_player",
                Procedure(
                    "tabletop.exercises.domino_player.strength:beats",
                    {"opponent": opponent, "percent": percent},
                    {"unseen": _UNSEEN},
                ),
                section=section,
                needs=["domino_player-legal"],
            )
            for opponent, percent, section in _STEPS
        ),
    ],
)
