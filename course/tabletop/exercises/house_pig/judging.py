"""Judges `house_pig` on its student's card. In grading, that is the card that they solved."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

from tabletop.engine.observation import STOPPED, Observation, as_data
from tabletop.exercises.house_pig.cards import Card, Ending, card_for, read_deck, tidied
from tabletop.verdicts.checks import Trial
from tabletop.verdicts.judge import run_part
from tabletop.verdicts.model import Failure, Finding, Subject

_REPR = "g = house_pig()\ng.scores = [12, 30]\nrepr(g)"
_WITH_ANOTHER_BASE = """base = [each for each in house_pig.__mro__ if "__repr__" in vars(each)][-2]
own, base.__repr__ = base.__repr__, lambda self: "the base's text"
try:
    text = repr(house_pig())
finally:
    base.__repr__ = own
text"""
_PREFIX = "House rules. "
kits_deck = cache(read_deck)


class Grading(NamedTuple):
    """The course's deck, and further games for one part of a card."""

    deck: Callable[[], list[Card]]
    more: Callable[[Card, int], Sequence[Ending]]


class Choice(NamedTuple):
    card: Card | None
    notice: str = ""


def extends(subject: Subject, grading: Grading | None = None) -> Finding:
    """Its `__repr__` adds to the base class's, by calling it. This check also shows the card."""
    should = f"{_PREFIX}Scores [12, 30], turn total 0"
    failure = _agrees(subject, {_REPR: should}).failure
    if (
        not failure
        and subject.observe([_WITH_ANOTHER_BASE])[0].value != f"{_PREFIX}the base's text"
    ):
        failure = Failure(_REPR, "a text built from `super().__repr__()`", "one written out again")
    if grading is None:
        return Finding(failure)
    card, notice = _choice(subject, grading)
    return Finding(failure, note=str(card), notice=notice)


def keeps(subject: Subject, part: int, grading: Grading | None = None) -> Finding:
    """Parts 0 to 2 are the card's rules, each by itself, and part 3 is all of them together."""
    card = _choice(subject, grading).card
    if card is None:
        (seen,) = subject.observe(["house_pig.my_id"])
        was = "" if seen.error else "empty"
        return Finding(Failure("house_pig.my_id", "your student id, in quotes", was, observed=seen))
    found = plays(subject, card.endings[part])
    if grading and not found.failure:
        found = plays(subject, grading.more(card, part))
    if found.failure and part < len(card.rules):
        return Finding(found.failure, note=f"Your rule {part + 1} is: {card.rules[part].words}")
    return found


def typed_id(subject: Subject) -> str:
    (seen,) = subject.observe(["str(house_pig.my_id or '').strip()[:100]"])
    return seen.value if isinstance(seen.value, str) else ""


def _choice(subject: Subject, grading: Grading | None) -> Choice:
    found: Choice = subject.once("card", partial(_choose, subject, grading))
    return found


def _choose(subject: Subject, grading: Grading | None) -> Choice:
    typed = typed_id(subject)
    if grading is None:
        return Choice(card_for(typed, kits_deck()) if typed else None)
    deck = grading.deck()
    given = card_for(typed or subject.student, deck)
    solved = _best_solved(subject, given, deck)
    owner = subject.student or typed
    if solved is not given:
        source = f"the id typed, {typed!r}," if typed else "their id"
        why = f"{source} gives card {given.number}"
    elif solved is not card_for(owner, deck) and tidied(typed) != tidied(owner):
        why = f"that is the card of the id typed, {typed!r}, and not of {owner!r}"
    else:
        return Choice(solved)
    return Choice(solved, f"house_pig was marked on card {solved.number}, which it follows; {why}.")


def _best_solved(subject: Subject, given: Card, deck: list[Card]) -> Card:
    """Another card counts if more of its rules are kept, and at least two, which is no accident."""

    def failures(card: Card) -> list[Failure]:
        found = (plays(subject, endings).failure for endings in card.endings[: len(card.rules)])
        return [failure for failure in found if failure]

    best, faults = given, failures(given)
    # Trying every card on code that hangs would cost a time limit for each.
    for card in deck if all(each.observed.error != STOPPED for each in faults) else ():
        if faults and len(theirs := failures(card)) < min(len(faults), 2):
            best, faults = card, theirs
    return best


def plays(subject: Subject, endings: Sequence[Ending]) -> Finding:
    return _agrees(subject, {game.scenario: tuple(state) for game, state in endings})


def _agrees(subject: Subject, values: dict[str, object]) -> Finding:
    trial = Trial([*values][:2], [*values][2:])
    return run_part(trial, subject, lambda asked: [_observed(values[each]) for each in asked])


def _observed(value: object) -> Observation:
    data, kinds = as_data(value)
    return Observation(data, kinds=kinds)
