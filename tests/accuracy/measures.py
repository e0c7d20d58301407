"""Measures both kinds of error in the marks, and both kinds in the naming of mistakes."""

from dataclasses import dataclass, field

from tests.accuracy.catalogue import catalogue
from tests.accuracy.mutants import MUTATED, is_caught, mutants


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
    unnamed: list = field(default_factory=list)


def measure_wrong(name, examiner):
    found = Wrong([answer for answer in catalogue(name) if answer.fails])
    for answer in found.answers:
        verdicts = answer.verdicts(examiner)
        verdict = verdicts[answer.fails]
        if all(each.passed for each in verdicts.values()):
            found.missed.append(str(answer))
        elif verdict.passed:
            found.elsewhere.append(str(answer))
        elif verdict.mistake is None:
            found.unnamed.append(f"{answer} ({verdict.status}, {answer.mistakes})")
        elif verdict.mistake.id in answer.mistakes:
            found.named_rightly.append(verdict.mistake.id)
        else:
            found.named_wrongly.append(f"{answer} (named {verdict.mistake.id})")
    return found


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
