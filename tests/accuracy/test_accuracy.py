"""The figures of docs/accuracy.md may get better, and never worse."""

import pytest

from tests.accuracy.measures import measure_mutants, measure_right, measure_visible, measure_wrong
from tests.accuracy.mutants import EQUIVALENT

pytestmark = pytest.mark.long


def test_every_fault_in_the_catalogue_loses_its_mark_and_none_is_misnamed(examiner):
    wrong = measure_wrong("wrong", examiner)
    assert (wrong.missed, wrong.elsewhere, wrong.named_wrongly) == ([], [], [])
    assert len(wrong.answers) >= 151 and len(wrong.named_rightly) >= 127
    assert len(set(wrong.named_rightly)) >= 100


def test_the_held_out_faults(examiner):
    wrong = measure_wrong("held_out", examiner)
    assert wrong.missed == [] and len(wrong.elsewhere) <= 3
    assert len(wrong.named_rightly) >= 51 and len(wrong.named_wrongly) <= 1


def test_the_visible_checks_catch_the_held_out_faults():
    assert measure_visible()[1] == []


def test_every_right_answer_earns_every_mark(examiner):
    answers, refused = measure_right(examiner)
    assert len(answers) >= 37 and refused == []


def test_the_only_surviving_mutants_are_those_listed_as_keeping_the_contract(examiner):
    made, survivors = measure_mutants(examiner)
    listed = [
        (name, line) for name, groups in EQUIVALENT.items() for g in groups for line in g["lines"]
    ]
    assert len(made) >= 374
    assert sorted((each.exercise, each.line) for each in survivors) == sorted(listed)
