"""What lessons 9 and 10 call. The names in `__all__` are public."""

from IPython.display import display

from tabletop.exercises.house_pig.cards import card_for, card_output
from tabletop.exercises.house_pig.judging import kits_deck
from tabletop.exercises.test_fives.builds import right
from tabletop.exercises.test_fives.probe import front
from tabletop.lesson.checking import NotYet
from tabletop.lesson.handouts import carry_work_over
from tabletop.lesson.report import begin_lesson

__all__ = ["fives", "show_card"]

# The first cell of these lessons may import nothing else.
begin_lesson()
carry_work_over()

fives = front(right)
fives.__module__ = __name__


def show_card(student_id: object) -> None:
    """Show the house rules that an id gives: `show_card("a1234")`."""
    if not str(student_id).strip():
        raise NotYet("Type your student id between the quotes of `my_id`, and run that cell again.")
    display(card_output(card_for(student_id, kits_deck()), student_id), raw=True)
