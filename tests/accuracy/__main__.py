"""Prints the accuracy table: python -m tests.accuracy [--details]"""

import sys
from unittest.mock import patch

from autograder.grader.examiner import Examiner
from autograder.sandbox.runner import Sandbox
from tests.accuracy import workshop
from tests.accuracy.fairness import entries, marked
from tests.accuracy.measures import measure_mutants, measure_right, measure_visible, measure_wrong
from tests.accuracy.small_functions import measure_small_functions


def slips(examiner):
    carrying = Examiner(examiner.sandbox, carry_forward=True)
    found = [marked(carrying, *each) for each in entries()]
    rows = [
        ("Slips: a proved line that is labelled", lambda x: x.has_line, False),
        ("  that, or a name", lambda x: x.has_line or x.names, False),
        ("  a proved line that is not labelled", lambda x: x.astray, True),
        ("  within one mark of fair", lambda x: x.is_fair, False),
        ("  full marks", lambda x: x.has_full_marks, True),
        ("  marks for unearned work", lambda x: x.has_unearned_marks, True),
    ]
    for label, holds, is_bad in rows:
        cases = [each.label for each in found if bool(holds(each)) == is_bad]
        yield label, sum(bool(holds(each)) for each in found), len(found), cases
    every, unproved = measure_small_functions(carrying)
    yield "Small functions with a proved line", len(every) - len(unproved), len(every), unproved


def table(examiner):
    """Each row's label, count, total, and the cases behind any shortfall."""
    yield from slips(examiner)
    # These rows are of marks and names alone, and the search would take a quarter of an hour.
    with patch("autograder.grader.examiner.search", return_value=None):
        yield from workshop.rows(examiner)
    for label, name in (("catalogue", "wrong"), ("held-out", "held_out")):
        wrong = measure_wrong(name, examiner)
        total = len(wrong.answers)
        yield f"Faults caught, {label}", total - len(wrong.missed), total, wrong.missed
        astray = wrong.missed + wrong.elsewhere
        yield "  on the check concerned", total - len(astray), total, astray
        yield f"Mistakes named rightly, {label}", len(wrong.named_rightly), total, []
        yield (
            "  a proved line, with no rule's name",
            len(wrong.only_proved),
            total,
            wrong.unexplained,
        )
        yield (
            f"Mistakes named wrongly, {label}",
            len(wrong.named_wrongly),
            total,
            wrong.named_wrongly,
        )
    answers, unseen = measure_visible()
    seen = len(answers) - len(unseen)
    yield "Faults caught by visible checks, held-out", seen, len(answers), unseen
    answers, refused = measure_right(examiner)
    yield "Right answers accepted", len(answers) - len(refused), len(answers), refused
    made, survivors = measure_mutants(examiner)
    escaped = [f"{each.exercise}: {each.line}" for each in survivors if not each.reason]
    caught = len(made) - len(survivors)
    yield "Mutants caught, of those that break the contract", caught, caught + len(escaped), escaped
    yield "Mutants that keep the contract", len(survivors) - len(escaped), len(made), []


if __name__ == "__main__":
    with Sandbox() as sandbox:
        for label, count, total, cases in table(Examiner(sandbox)):
            print(f"{label:<50}{count:>5} of {total}", flush=True)
            for case in cases if "--details" in sys.argv else ():
                print(f"    {case}")
