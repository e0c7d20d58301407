"""The model answers, as text and as live classes."""

import linecache
from itertools import count

from autograder.authoring.synthetic import model_answers
from autograder.course.folder import bundled
from autograder.exercises._deck import rules_of
from autograder.exercises._house_rules import methods_for
from tabletop.exercises.house_pig.cards import card_for
from tabletop.exercises.house_pig.judging import kits_deck
from tabletop.notebooks import cells_of, id_of, text_of

MODELS = {
    name: text
    for folder in bundled("source").iterdir()
    for name, text in model_answers(folder).items()
}
# The workshop's exercises have no single reference, so they have tests of their own.
WORKSHOP = ["test_fives", "fives", "house_pig"]
EXERCISES = [name for name in MODELS if not name.endswith("_why") and name not in WORKSHOP]
_LESSON_10 = cells_of(bundled("source") / "workshop" / "10-house-rules.ipynb")
BASE = next(text_of(cell) for cell in _LESSON_10 if id_of(cell) == "dice_game")
# The cell as students get it.
FAULTY_FIVES = MODELS["fives"].partition("return [(1, 1)], [2]")[0] + "raise NotImplementedError()"


def edited(name, old, new):
    assert old in MODELS[name], f"{name} has no {old!r}"
    return MODELS[name].replace(old, new)


def live(**changed):
    """A notebook's globals, once every answer cell has been run."""
    return _run({name: changed.get(name, MODELS[name]) for name in EXERCISES})


def live_workshop(**changed):
    return _run({"dice_game": BASE} | {name: changed.get(name, MODELS[name]) for name in WORKSHOP})


def _run(cells):
    namespace = {"__name__": "__main__"}
    for name, text in cells.items():
        file = f"<your {name}>"
        linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)
        exec(compile(text, file, "exec"), namespace)
    return namespace


def with_base(code):
    """The cells that are loaded for an answer to lesson 10."""
    return BASE, code


def id_for(card):
    """A synthetic id that gives this card of the bundled deck."""
    return next(f"s{n}" for n in count() if card_for(f"s{n}", kits_deck()).number == card.number)


def card_answer(card, rules=None, typed=None):
    """A right answer to a card, or to some of its `rules`."""
    return (
        f"class house_pig(dice_game):\n    my_id = {id_for(card) if typed is None else typed!r}\n"
        '    def __repr__(self):\n        return "House rules. " + super().__repr__()\n'
        + methods_for(rules or rules_of(card))
    )


def examine(examiner, name, **changed):
    """The hidden checks' verdicts on one exercise, with model answers wherever none is given."""
    answers = {each: (changed.get(each, MODELS[each]),) for each in EXERCISES}
    return examiner.examine(answers, [name])


def failing(examination):
    return {check for check, verdict in examination.verdicts.items() if not verdict.passed}


def lost(result):
    """The cells of a graded hand-in that scored 0."""
    return {cell for cells in result.scores.values() for cell, score in cells.items() if score == 0}
