"""The checks on a student's tests of `fives`: the lesson's suspects, and as many more."""

import inspect
import re

from autograder.exercises import _further_suspects
from autograder.exercises._exercise import Exercise, source_of
from solutions import test_fives
from tabletop.verdicts.checks import Check, Procedure

_LINE_UP = "tabletop.exercises.test_fives.line_up"
_KINDS = {
    "ordinary": ("get an ordinary case wrong", "An ordinary case"),
    "boundary": ("go wrong at a boundary", "Boundaries"),
    "memory": ("remember wrongly", "What comes after"),
    "sharing": ("share what they should not", "Sharing"),
}
_OTHERS = [name for names in _further_suspects.BY_KIND.values() for name in names]
# It runs after the text of `builds`, and so needs no import of the kit.
_MORE = re.sub(r"(?m)^from tabletop\..*$", "", inspect.getsource(_further_suspects))
_FURTHER = {"more": _MORE, "others": _OTHERS}

EXERCISE = Exercise(
    "test_fives",
    source_of(test_fives),
    [
        Check(
            "test_fives-right",
            "Your tests pass on every right fives, and can fail",
            Procedure(f"{_LINE_UP}:pass_on_right_versions", hidden=_FURTHER),
            section="A first test",
        ),
        *(
            Check(
                f"test_fives-{kind}",
                f"Your tests catch the suspects that {fault}",
                Procedure(
                    f"{_LINE_UP}:catch",
                    {"kind": kind},
                    {**_FURTHER, "wanted": _further_suspects.BY_KIND[kind]},
                ),
                section=section,
            )
            for kind, (fault, section) in _KINDS.items()
        ),
    ],
)
