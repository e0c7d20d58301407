"""Measures both kinds of error in the marks, and both kinds in the naming of mistakes."""

from dataclasses import dataclass, field
from unittest.mock import patch

from tabletop.repairs.kinds import Kind
from tests.accuracy.catalogue import catalogue
from tests.accuracy.mutants import MUTATED, is_caught, mutants

_KINDS = {kind.remark("", "").id for kind in Kind}


@dataclass
class Wrong:
    """Lists of a catalogue's wrong answers. Only a name on the check concerned is counted.

    `elsewhere` lost a mark, but not on the check that its entry gives.
    """

    answers: list = field(default_factory=list)
    missed: list = field(default_factory=list)
    elsewhere: list = field(default_factory=list)
    named_rightly: list = field(default_factory=list)
    named_wrongly: list = field(default_factory=list)
    only_proved: list = field(default_factory=list)
    unexplained: list = field(default_factory=list)


def measure_wrong(name, examiner, quick=False):
    """Repairs are looked for where no rule gives a right name; if `quick`, only a wrong one."""
    found = Wrong([answer for answer in catalogue(name) if answer.fails])
    for answer in found.answers:
        with patch("autograder.grader.examiner.search", return_value=None):
            verdicts = answer.verdicts(examiner)
        rule = _rule_of(verdicts[answer.fails])
        if rule not in answer.mistakes and (rule or not quick):
            verdicts = answer.verdicts(examiner)
        verdict = verdicts[answer.fails]
        if all(each.passed for each in verdicts.values()):
            found.missed.append(str(answer))
        elif verdict.passed:
            found.elsewhere.append(str(answer))
        elif (rule := _rule_of(verdict)) in answer.mistakes:
            found.named_rightly.append(rule)
        elif rule:
            found.named_wrongly.append(f"{answer} (named {rule})")
        else:
            (found.only_proved if verdict.proved else found.unexplained).append(str(answer))
    return found


def _rule_of(verdict):
    """The name that a rule gave, and not a repair."""
    is_a_rule = verdict.mistake and verdict.mistake.id not in _KINDS
    return verdict.mistake.id if is_a_rule else None


def measure_visible():
    """The held-out answers, and those whose fault a student would first hear of in their mark."""
    answers = catalogue("held_out")
    return answers, [str(answer) for answer in answers if answer.passes_visible_checks()]


def measure_right(examiner):
    """All the right answers, and those that lost a mark."""
    answers = catalogue("right")
    refused = [
        f"{answer} ({', '.join(lost)})"
        for answer in answers
        if (lost := [c for c, verdict in answer.verdicts(examiner).items() if not verdict.passed])
    ]
    return answers, refused


def measure_mutants(examiner):
    """All the mutants, and the survivors."""
    made = [mutant for exercise in MUTATED for mutant in mutants(exercise)]
    return made, [mutant for mutant in made if not is_caught(mutant, examiner)]
