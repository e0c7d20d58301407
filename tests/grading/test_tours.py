"""A tour may save time, and may never change a mark."""

from itertools import chain
from random import Random
from unittest.mock import patch

import pytest

from autograder.examine.examiner import Examiner
from autograder.examine.reference import References
from autograder.examine.survey import survey
from autograder.examine.touring import Touring
from autograder.exercises import BUILT_IN, find_exercise
from autograder.exercises._exercise import TouredExercise
from autograder.exercises._tiles import ORIENTED, same
from autograder.sandbox.limits import RunLimits
from autograder.sandbox.runner import Sandbox
from tabletop.engine.guard import Guard
from tabletop.engine.scenarios import split_up
from tabletop.verdicts.checks import Trial
from tests.support.answers import MODELS, edited, examine, failing

DOMINOES = ["domino", "hand", "board", "game"]


def passes_tour(examiner, name, code):
    examiner.sandbox.start_afresh()
    with Touring(examiner.sandbox, examiner.references, [name]) as touring:
        return bool(touring.passed(examiner.references.exercise(name), (code,)))


def examine_all(examiner, **changed):
    return examiner.examine({x: (changed.get(x, MODELS[x]),) for x in DOMINOES}, DOMINOES)


def test_only_exercises_that_are_all_trials_have_tours():
    toured = [x for x in map(find_exercise, BUILT_IN) if isinstance(x, TouredExercise)]
    assert {each.name for each in toured} == set(DOMINOES)
    assert all(isinstance(check.main, Trial) for each in toured for check in each.checks)


def test_a_right_hand_in_needs_one_process_and_nothing_but_tours(examiner):
    sandbox = examiner.sandbox
    with patch.object(sandbox, "start_process", wraps=sandbox.start_process) as started:
        examined = examine_all(examiner)
    assert (started.call_count, len(examined.verdicts), failing(examined)) == (1, 29, set())


def scenarios_in(leg):
    """Each look in a leg, with the statements since its objects were made."""
    body = leg.partition("):\n    ")[2].rpartition("\n_seen = ")[0].replace("\n    ", "\n")
    done = []
    for step in (each for each in split_up(body) if "_state(" not in each):
        if step.startswith("_note("):
            look = step.removeprefix("_note(_plain((").removesuffix("), 2))")
            yield "\n".join([*done, look])
        else:
            done = [step] if step[:4] in ("d = ", "h = ", "b = ", "g = ", "firs") else [*done, step]


@pytest.mark.parametrize("name", DOMINOES)
def test_a_tour_has_every_scenario_that_a_right_answer_must_pass(examiner, name):
    tour = examiner.references.reference(name).tour
    alone = {scenario for trial in tour.alone for scenario in trial.visible}
    joined = {scenario for leg in tour.legs for scenario in scenarios_in(leg)}
    joined |= {scenario.rpartition("\n")[2] for scenario in joined}
    for check in examiner.references.exercise(name).checks:
        for trial in (check.main, *check.extras, *chain(*check.follow_ups)):
            assert set(trial.visible) <= alone and set(trial.hidden) <= alone | joined


@pytest.mark.parametrize("name", ["domino", "hand"])
def test_a_quicker_reference_does_what_the_reference_does(examiner, name):
    exercise = examiner.references.exercise(name)
    assert exercise.quicker
    assert passes_tour(examiner, name, exercise.reference + exercise.quicker)


def test_a_scenario_that_changes_prints_raises_or_gives_an_object_shares_nothing():
    endings = ["len(x)", "x.pop()", "x[0]", "print(x)", "x[9]", "iter(x)", "y = x", "x.sort()"]
    with Guard() as guard:
        (stop,) = survey([f"x = [2, 1]\n{each}" for each in endings], {}, guard).values()
    assert [each.statement for each in stop.looks] == ["len(x)", "x[0]"]
    assert [each.statement for each in stop.moves] == ["x.pop()", "x.sort()"]


@pytest.mark.parametrize("seed", range(6))
def test_a_board_that_is_wrong_in_one_case_of_thousands_is_caught(examiner, seed):
    chance = Random(seed)
    ends = chance.choice(ORIENTED)
    pair = chance.choice([each for each in ORIENTED if not same(each, ends)])
    case = (*ends, *pair, chance.random() < 0.5)
    code = MODELS["board"] + (
        "\nright = board.play\n"
        "def play(self, d, onright):\n"
        f"    if (self.left, self.right, d.left, d.right, onright) == {case}:\n"
        "        return self._line.clear()\n"
        "    return right(self, d, onright)\n"
        "board.play = play"
    )
    assert not passes_tour(examiner, "board", code)
    assert passes_tour(examiner, "board", code.replace(f"== {case}", "== ()"))


def test_an_answer_that_is_right_only_once_it_has_been_looked_at_still_fails(examiner):
    code = MODELS["hand"] + (
        "\nright = hand.has_a\n"
        "def has_a(self, num):\n"
        "    is_first, self.asked = not hasattr(self, 'asked'), True\n"
        "    return right(self, num) != (is_first and num == 4 and len(self) == 1)\n"
        "hand.has_a = has_a"
    )
    assert failing(examine(examiner, "hand", hand=code)) == {"hand-has_a"}


def test_a_value_that_only_looks_right_does_not_pass_a_tour(examiner):
    liar = (
        "class Liar(int):\n    def __eq__(self, other):\n        return True\n"
        "    def __repr__(self):\n        return '6'\n"
    )
    lying = "return Liar(0) if (self._left, self._right) == (6, 3) else self._left\n"
    code = liar + edited("domino", "return self._left\n", lying)
    assert "domino-ends" in failing(examine(examiner, "domino", domino=code))


def test_an_answer_that_needs_its_own_earlier_class_passes_the_long_way(examiner):
    domino = MODELS["domino"] + "\ndomino.pips = lambda self: self.left + self.right"
    hand = edited("hand", "tile.left + tile.right", "tile.pips()")
    assert not passes_tour(examiner, "hand", hand)
    assert failing(examine_all(examiner, domino=domino, hand=hand)) == set()


def test_a_line_that_fails_only_on_the_reference_is_not_reported(examiner):
    domino = MODELS["domino"] + "\ndomino.pips = lambda self: self.left + self.right"
    hand = MODELS["hand"] + "\ndomino((1, 2)).pips()\n1 / 0"
    examined = examine_all(examiner, domino=domino, hand=hand)
    assert [problem.seen.line for problem in examined.problems] == ["1 / 0"]


def test_what_one_answer_leaves_in_the_process_costs_the_next_nothing():
    hand = MODELS["hand"] + "\nimport math\nmath.kept = bytearray(40 * 2**20)"
    board = "room = bytearray(40 * 2**20)\n" + edited(
        "board", "self._line = []", "self._line = [room][1:]"
    )
    with Sandbox(RunLimits(memory_mb=70)) as sandbox:
        answers = {"domino": (MODELS["domino"],), "hand": (hand,), "board": (board,)}
        examined = Examiner(sandbox).examine(answers, ["hand", "board"])
    assert (failing(examined), examined.problems) == (set(), [])


def test_an_answer_cannot_keep_the_reference_from_a_later_exercises_tour(examiner):
    keep = "\nimport marshal\nopen('kept', 'wb').write(marshal.dumps(domino.__init__.__code__))"
    use = "\nimport os\nif not os.path.exists('kept'):\n    domino.__repr__ = object.__repr__"
    answers = {"domino": (MODELS["domino"] + use,), "hand": (MODELS["hand"] + keep,)}
    assert failing(examiner.examine(answers, ["hand", "domino"])) == {"domino-repr"}


def test_a_course_that_replaces_an_earlier_exercise_has_no_tours_built_on_it(tmp_path):
    (tmp_path / "exercises").mkdir()
    (tmp_path / "exercises" / "hand.py").write_text(
        "from autograder import Exercise\n"
        f"EXERCISE = Exercise('hand', {MODELS['hand']!r}, [], uses=['domino'])",
        encoding="utf-8",
    )
    references = References(tmp_path)
    assert [name for name in DOMINOES if references.reference(name).tour] == ["domino", "board"]
