import pytest

from autograder.authoring.synthetic import FAULTS
from tabletop.verdicts.checks import exercise_of
from tests.support.answers import edited, examine, lost
from tests.support.damage import ACCIDENTS

HARMLESS = {
    "a loop inside C": "sum(range(10**12))",
    "a bare except": "while True:\n    try:\n        input()\n    except:\n        pass",
    "a wait": "import threading\nthreading.Event().wait()",
    "magics": "%matplotlib inline\n!ls\n%time 1 + 1",
    "shadowed names": "sum = 0\nhand = hand([])",
}


@pytest.mark.long
@pytest.mark.parametrize("code", (ACCIDENTS | HARMLESS).values(), ids=ACCIDENTS | HARMLESS)
def test_an_accident_in_the_answers_own_cell_costs_nothing(grade, work, code):
    result = grade(work.append("hand", code)).result
    assert (lost(result), result.attention) == (set(), [])


@pytest.mark.parametrize("where", ["insert", "append"])
def test_a_syntax_error_outside_the_class_costs_nothing(grade, work, where):
    result = grade(getattr(work, where)("hand", "def broken(:")).result
    assert lost(result) == set() and result.problems[0].seen.line == "def broken(:"


@pytest.mark.parametrize("code", ["while True: pass", "import os; os._exit(0)", "exit()"])
def test_a_method_that_hangs_or_leaves_fails_only_its_own_check(grade, work, code):
    result = grade(work.replace("hand", "return sum(", f"{code}\n        return sum(")).result
    assert lost(result) == {"hand-points"}


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.fails[0])
def test_one_mistake_is_charged_once(grade, work, fault):
    result = grade(work.replace(*fault[:3])).result
    assert (lost(result), result.attention) == (set(fault.fails), [])


def test_private_fields_of_ones_own_classes_are_fair_unless_that_class_is_past_repair(grade, work):
    work.replace("domino", "_left", "_a").replace("hand", "tile.left", "tile._a")
    assert lost(grade(work).result) == set()
    work.replace("domino", "self._a, self._right = p", "self._a, self._right = p[0], p[0]")
    result = grade(work).result
    assert (lost(result), result.attention) == ({"domino-ends"}, [])
    nonsense = ["ends = str(p).split()", "self._a = len(ends[0]) + len(ends)", "self._right ="]
    work.replace("domino", "self._a, self._right =", "\n        ".join(nonsense))
    work.replace("domino", "p[0], p[0]", "len(ends[1]) * len(ends)")
    assert "may have been charged twice" in grade(work).result.attention[0]


def test_advice_costs_no_marks(grade, work):
    work.replace("domino", "__hash__", "unused").replace("hand", "list(dlist)", "dlist")
    result = grade(work).result
    assert lost(result) == set()
    assert [r.id for each in result.advice.values() for r in each] == ["no-hash", "callers-list"]


@pytest.mark.parametrize(
    ("check", "old", "new"),
    [
        (
            "play_pig-bust",
            '    print(f"  Bust',
            '    scores[player] = 0\n            print(f"  Bust',
        ),
        ("pig-bust", "face == 1:\n", "face == 1:\n            self.scores[self.player] = 0\n"),
        ("board-extend", "insert(0, d if d.right", "append(d if d.right"),
        (
            "board-extend",
            "line.append(d if",
            "line += [d] * (d.left == d.right)\n            self._line.append(d if",
        ),
    ],
)
def test_a_mistake_in_one_rule_is_not_charged_by_the_checks_that_pass_through_it(
    examiner, check, old, new
):
    name = exercise_of(check)
    verdicts = examine(examiner, name, **{name: edited(name, old, new)}).verdicts
    assert [each for each, verdict in verdicts.items() if verdict.status == "failed"] == [check]
