"""Gives a course its own deck of house rules, and a model answer that solves one of its cards."""

import json
import re
from pathlib import Path

from autograder.course.files import read_notebook, write_notebook, write_whole
from autograder.course.folder import KIT, Course
from autograder.errors import BoneyardError
from autograder.exercises._deck import draw_deck, rules_of
from autograder.exercises._house_rules import class_for, methods_for
from autograder.exercises.house_pig import NAME, deck_path
from tabletop.exercises.house_pig.cards import (
    DECK,
    Card,
    card_for,
    card_output,
    deck_text,
    read_deck,
)
from tabletop.exercises.house_pig.judging import plays
from tabletop.notebooks import id_of, notebook_with, text_of
from tabletop.verdicts.subjects import live_subject

# The seed of the deck in the project's own kit, which is public, as is its model answer.
BUNDLED_SEED = 0
MODEL_ID = "teacher"
_SHOW_CARD = "show_card(house_pig.my_id)"
_CARDS_OWN = re.compile(rf'(?s)(    my_id = "{MODEL_ID}"[^\n]*\n).*?(?= *### END SOLUTION)')


def deal(course: Course, assignment: str, prove: bool) -> None:
    """Put the course's deck into the source's kit. One without lesson 10 is left alone."""
    lesson = notebook_with(NAME, course.source(assignment))
    if lesson is None:
        return
    stored = deck_path(course.root)
    _keep_deck_of_seed(course, assignment, stored)
    deck = read_deck(stored)
    if prove:
        require_fair(deck)
    write_whole(lesson.parent / KIT / "exercises" / NAME / DECK.name, stored.read_bytes())
    write_model_answer(lesson, card_for(MODEL_ID, deck))


def new_deck(seed: int) -> str:
    """No other deck shares a rule with the public model answer, so a copy of that keeps none."""
    public = () if seed == BUNDLED_SEED else rules_of(card_for(MODEL_ID, read_deck()))
    return deck_text(seed, draw_deck(seed, unlike=public))


def require_fair(deck: list[Card]) -> None:
    """Each card's right answer passes that card's visible checks, and fails every other card's."""
    for own in deck:
        subject = live_subject([NAME], {NAME: class_for(rules_of(own))})
        for card in deck:
            if all(not plays(subject, part).failure for part in card.endings) != (card is own):
                raise BoneyardError(
                    f"The answer to card {own.number} {'fails' if card is own else 'passes'} card "
                    f"{card.number}. Delete decks/{NAME}.json, and release again."
                )


def write_model_answer(lesson: Path, card: Card) -> None:
    """The lesson's saved picture of the card follows, since nbval compares it."""
    notebook = read_notebook(lesson)
    before = json.dumps(notebook)
    cell = next(cell for cell in notebook["cells"] if id_of(cell) == NAME)
    text = _CARDS_OWN.sub(lambda old: f"{old[1]}{methods_for(rules_of(card))}\n\n", text_of(cell))
    cell["source"] = text.splitlines(keepends=True)
    for each in notebook["cells"]:
        for output in each.get("outputs", ()) if text_of(each) == _SHOW_CARD else ():
            shown = card_output(card, MODEL_ID).items()
            if output["output_type"] == "display_data":
                output["data"] = {kind: data.splitlines(keepends=True) for kind, data in shown}
    if json.dumps(notebook) != before:
        write_notebook(lesson, notebook)


def without_card(text: str) -> str:
    """A cell's text, less the part of the model answer that each course writes for itself."""
    return _CARDS_OWN.sub(r"\1", text)


def _keep_deck_of_seed(course: Course, assignment: str, stored: Path) -> None:
    """A deck is drawn once and stored, so that no later version can change a student's card."""
    seed, drawn = course.seed, _seed_of(stored)
    if seed == drawn:
        return
    if drawn is not None and course.students_with_work(assignment):
        raise BoneyardError(
            f"The seed is now {seed}, but {assignment} has been handed in on the cards of seed "
            f"{drawn}. Put `seed = {drawn}` back in boneyard.toml."
        )
    write_whole(stored, DECK.read_bytes() if seed == BUNDLED_SEED else new_deck(seed).encode())


def _seed_of(stored: Path) -> int | None:
    try:
        return int(json.loads(stored.read_bytes())["seed"])
    except (OSError, ValueError, KeyError, TypeError):
        return None
