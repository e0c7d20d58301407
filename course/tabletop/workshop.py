"""What lessons 9 and 10 call. The names in `__all__` are public."""

from tabletop.display.html import show
from tabletop.exercises.house_pig.cards import card_for
from tabletop.exercises.house_pig.judging import kits_deck
from tabletop.exercises.test_fives.builds import WithList
from tabletop.lesson.checking import NotYet

__all__ = ["fives", "show_card"]


class fives(WithList):
    """A right `fives`, to try things on: `fives([(1, 2), (3, 4), (5, 6)]).draw()`."""


def show_card(student_id: object) -> None:
    """Show the house rules that an id gives: `show_card("a1234")`."""
    if not str(student_id).strip():
        raise NotYet("Type your student id between the quotes of `my_id`, and run that cell again.")
    card = card_for(student_id, kits_deck())
    show(str(card), "exercises/house_pig/card.html", card=card, student_id=student_id)
