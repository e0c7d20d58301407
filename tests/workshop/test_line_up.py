"""Lesson 9: a student's tests are graded both ways, and the faulty class is theirs to repair."""

from random import Random

import pytest

from solutions.fives import fives as reference
from tabletop import workshop
from tabletop.display.telling import as_text
from tabletop.exercises import new_panel, subject_in, visible_verdicts
from tests.accuracy.workshop import WORTHLESS_TESTS
from tests.support.answers import FAULTY_FIVES, MODELS, live_workshop

KINDS = ["ordinary", "boundary", "memory", "sharing"]
TOP = "def test_fives():\n    assert fives([(1, 2), (3, 4), (5, 6)]).draw() == (1, 2)\n"


def earned(examiner, code, name="test_fives"):
    verdicts = examiner.examine({name: (code,)}, [name]).verdicts.values()
    return {v.check.partition("-")[2]: 1 if v.passed else v.share for v in verdicts}


def test_the_model_tests_catch_every_suspect(examiner):
    assert earned(examiner, MODELS["test_fives"]) == dict.fromkeys(["right", *KINDS], 1)


def test_each_suspect_caught_earns_its_share(examiner):
    # It catches the one that draws from the bottom, and the one that keeps back three tiles.
    assert earned(examiner, TOP) == {
        "right": 1,
        "ordinary": 0.25,
        "boundary": 0.25,
        "memory": 0,
        "sharing": 0,
    }


@pytest.mark.parametrize("code", WORTHLESS_TESTS)
@pytest.mark.usefixtures("no_search")
def test_a_test_that_proves_nothing_earns_nothing(examiner, code):
    assert set(earned(examiner, code).values()) == {0}


def test_an_unsound_test_costs_one_check_and_leaves_the_others_their_catches(examiner):
    code = MODELS["test_fives"] + "\ndef test_wrong():\n    assert len(fives([])) == 1"
    assert earned(examiner, code) == dict.fromkeys(KINDS, 1) | {"right": 0}


@pytest.mark.parametrize(
    "style",
    [
        lambda code: code.replace("test_fives", "test_new"),
        lambda code: (
            "TILES = [(1, 2), (3, 4), (5, 6)]\n"
            + code.replace("fives([(1, 2), (3, 4), (5, 6)])", "fives(TILES)")
        ),
        lambda code: (
            code
            + "\ndef test_loop():\n    f = fives([(1, 1)] * 5)\n    while f.draw():\n        pass\n"
            + "    assert len(f) == 2"
        ),
        lambda code: f"{code}\ntest_fives()\nprint('done')",
    ],
    ids=["renamed", "one list for all", "a loop that a suspect makes endless", "called"],
)
def test_right_tests_in_other_styles_earn_everything(examiner, style):
    assert set(earned(examiner, style(MODELS["test_fives"])).values()) == {1}


DRAW_FOR = """
def test_draw_for():
    f = fives([(1, 2), (3, 4), (5, 6), (0, 0), (2, 2)])
    assert f.draw_for([4]) == [(1, 2), (3, 4)]
    assert f.draw_for([0]) == [(5, 6)] and len(f) == 2
"""


def test_a_test_of_draw_for_costs_nothing_unless_it_is_false(examiner):
    code = MODELS["test_fives"] + DRAW_FOR
    assert set(earned(examiner, code).values()) == {1}
    assert earned(examiner, code.replace("[4]", "[1]"))["right"] == 0
    found = visible_verdicts("test_fives", subject_in(live_workshop(test_fives=code), "test_fives"))
    assert all(each.passed for each in found) and "`test_draw_for` is judged" in found[0].note


def test_the_kits_fives_keeps_every_rule():
    chance = Random(9)
    for size in [*range(7)] * 5:
        tiles, target = [(n, 6) for n in range(size)], chance.choice([5, 12, 20])
        ours, theirs = workshop.fives(tiles, target), reference(tiles, target)
        for _ in range(12):
            call = chance.choice(["f.draw()", f"f.count({chance.choices([0, 1, 4, 5], k=2)})"])
            asked = f"repr([{call}, len(f), f.score, f.won, len(tiles)])"
            assert len({eval(asked, {"f": f, "tiles": tiles}) for f in (ours, theirs)}) == 1
        assert len(tiles) == size
    for name in ("score", "won"):
        with pytest.raises(AttributeError):
            setattr(ours, name, 5)


def test_the_line_up_shows_who_is_caught_and_hints_without_giving_a_test():
    table = new_panel("test_fives", live_workshop(test_fives=TOP))
    assert "Ash is caught" in table.html() and "Birch is free" in table.html()
    table.act("hint")
    assert "about Birch" in table.said and "assert" not in table.html()
    assert "caught 8 of 8" in new_panel("test_fives", live_workshop()).said


@pytest.mark.parametrize(
    ("old", "new", "check"),
    [
        ("", "", None),
        ("len(self) > 0", "len(self) > 2", "crash"),
        ("or self.score > self._target", "or self.won", "rules"),
        ("raise NotImplementedError()", "return [(1, 2), (0, 0), (6, 6)], [6]", "shrunk"),
        ("raise NotImplementedError()", "return [(1, 2), (0, 0), (6, 6)], [2]", None),
        ("raise NotImplementedError()", "return [(0, 0)] * 4, [2]", None),
        ("raise NotImplementedError()", "return [], [2]", None),
        ("left, right = drawn[-1]", "left, right = drawn[-1] or ends[:1] * 2", None),
    ],
)
@pytest.mark.usefixtures("no_search")
def test_each_step_of_the_repair_earns_its_own_check_alone(examiner, old, new, check):
    assert old in FAULTY_FIVES
    marks = earned(examiner, FAULTY_FIVES.replace(old, new), "fives")
    assert [name for name, mark in marks.items() if mark] == ([check] if check else [])


def test_the_checks_do_not_point_to_the_faulty_lines():
    verdicts = visible_verdicts("fives", subject_in(live_workshop(fives=FAULTY_FIVES), "fives"))
    told = "\n".join(map(as_text, verdicts))
    assert not any(verdict.passed or verdict.repairs for verdict in verdicts)
    assert "TypeError" in told and "while len" not in told and "total % 5" not in told
