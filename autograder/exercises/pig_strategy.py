"""The checks on `pig_strategy`. Its chance is exact, so nothing about it is hidden."""

from autograder.exercises._exercise import Exercise, source_of
from solutions import pig_strategy
from tabletop.verdicts.checks import Check, Procedure

_STEPS = [
    ("fair", 46, "Why 20"),
    ("good", 47.5, "The exact chance"),
    ("best", 49, "Looking at the scores"),
]

EXERCISE = Exercise(
    "pig_strategy",
    source_of(pig_strategy),
    [
        Check(
            "pig_strategy-usable",
            "pig_strategy both rolls and holds, and never changes its mind",
            Procedure("tabletop.exercises.pig_strategy.strength:is_usable"),
            section="Functions as values",
        ),
        *(
            Check(
                f"pig_strategy-{name}",
                f"pig_strategy wins {percent}% against the best player",
                Procedure(
                    "tabletop.exercises.pig_strategy.strength:wins_at_least", {"percent": percent}
                ),
                section=section,
                needs=["pig_strategy-usable"],
            )
            for name, percent, section in _STEPS
        ),
    ],
)
