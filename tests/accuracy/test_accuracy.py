"""The figures of docs/accuracy.md may get better, and never worse."""

import pytest

from autograder.grader.examiner import Examiner
from tests.accuracy.fairness import entries, marked
from tests.accuracy.measures import measure_mutants, measure_right, measure_visible, measure_wrong
from tests.accuracy.mutants import EQUIVALENT
from tests.accuracy.small_functions import measure_small_functions

pytestmark = pytest.mark.long


@pytest.mark.wide
def test_every_fault_in_the_catalogue_loses_its_mark_and_none_is_misnamed(examiner):
    wrong = measure_wrong("wrong", examiner, quick=True)
    assert (wrong.missed, wrong.elsewhere, wrong.named_wrongly) == ([], [], [])
    assert len(wrong.answers) >= 151 and len(wrong.named_rightly) >= 108
    assert len(set(wrong.named_rightly)) >= 92


def test_the_held_out_faults(examiner):
    wrong = measure_wrong("held_out", examiner, quick=True)
    assert wrong.missed == [] and len(wrong.elsewhere) <= 3
    assert len(wrong.named_rightly) >= 47 and wrong.named_wrongly == []


def test_a_fifth_of_the_slips_get_their_lines_and_fair_marks(examiner):
    carrying = Examiner(examiner.sandbox, carry_forward=True)
    found = [marked(carrying, *each) for each in list(entries())[::5]]
    assert not any(each.has_full_marks or each.has_unearned_marks for each in found)
    assert sum(each.has_line for each in found) >= 23
    assert sum(bool(each.astray) for each in found) <= 1
    assert sum(each.is_fair for each in found) >= 25


def test_an_instructors_own_exercises_get_proved_lines_with_no_rules(examiner):
    every, unproved = measure_small_functions(Examiner(examiner.sandbox), most=2)
    assert len(every) == 10 and unproved == []


def test_the_visible_checks_catch_the_held_out_faults():
    assert measure_visible()[1] == []


def test_every_right_answer_earns_every_mark(examiner):
    answers, refused = measure_right(examiner)
    assert len(answers) >= 37 and refused == []


@pytest.mark.wide
def test_the_only_surviving_mutants_are_those_listed_as_keeping_the_contract(examiner):
    made, survivors = measure_mutants(examiner)
    listed = [
        (name, line) for name, groups in EQUIVALENT.items() for g in groups for line in g["lines"]
    ]
    assert len(made) >= 374
    assert sorted((each.exercise, each.line) for each in survivors) == sorted(listed)
