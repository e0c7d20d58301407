"""What lessons 9 and 10 call. The names in `__all__` are public."""

from tabletop.display.html import render, styled
from tabletop.exercises.house_pig.cards import Card, card_for
from tabletop.exercises.house_pig.judging import kits_deck
from tabletop.exercises.test_fives.builds import right
from tabletop.exercises.test_fives.probe import front
from tabletop.lesson.checking import NotYet

__all__ = ["fives", "show_card"]

fives = front(right)
fives.__module__ = __name__


def show_card(student_id: object) -> None:
    """Show the house rules that an id gives: `show_card("a1234")`."""
    from IPython.display import display

    if not str(student_id).strip():
        raise NotYet("Type your student id between the quotes of `my_id`, and run that cell again.")
    display(card_output(card_for(student_id, kits_deck()), student_id), raw=True)


def card_output(card: Card, student_id: object) -> dict[str, str]:
    body = render("exercises/house_pig/card.html", card=card, student_id=student_id)
    return {"text/plain": str(card), "text/html": styled(body)}
