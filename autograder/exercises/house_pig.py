"""The checks on `house_pig`. Each course folder has a deck of its own, which `release` draws."""

import inspect
from functools import cache, partial
from pathlib import Path

from autograder.course.folder import DECKS
from autograder.errors import BoneyardError
from autograder.exercises._deck import further_endings
from autograder.exercises._exercise import Exercise, source_of
from solutions import house_pig
from tabletop import turns
from tabletop.engine.loading import Source
from tabletop.exercises.house_pig.cards import DECK, Card, read_deck
from tabletop.exercises.house_pig.judging import Grading
from tabletop.verdicts.checks import Check, Procedure

NAME = "house_pig"
_JUDGING = "tabletop.exercises.house_pig.judging"
_TURNS = Source(turns.__name__, (inspect.getsource(turns),), True, ("turn_keeper",))
_PARTS = [
    *((f"rule{n}", f"house_pig keeps rule {n} of your card", f"Rule {n}") for n in (1, 2, 3)),
    ("together", "house_pig keeps all three rules in whole games", "All together"),
]


def deck_path(root: Path) -> Path:
    return root / DECKS / f"{NAME}.json"


def _deck(root: Path | None) -> list[Card]:
    try:
        return read_deck(deck_path(root) if root else DECK)
    except (OSError, ValueError, KeyError) as error:
        raise BoneyardError(
            f"The deck of house rules cannot be read ({error}). Restore decks/{NAME}.json, or run "
            "`boneyard release` on its assignment, which draws it again from the course's seed."
        ) from error


def for_course(root: Path | None) -> Exercise:
    hidden = {"grading": Grading(cache(partial(_deck, root)), further_endings)}
    extends = Check(
        f"{NAME}-extends",
        "house_pig adds to the text of dice_game",
        Procedure(f"{_JUDGING}:extends", hidden=hidden),
        section="Adding to a method",
    )
    keeps = [
        Check(f"{NAME}-{id_}", title, Procedure(f"{_JUDGING}:keeps", {"part": n}, hidden), section)
        for n, (id_, title, section) in enumerate(_PARTS)
    ]
    return Exercise(NAME, source_of(house_pig), [extends, *keeps], given=[_TURNS])
