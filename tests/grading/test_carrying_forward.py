"""One mistake costs one check, and nothing earns marks without being seen to work."""

import re

import pytest

from autograder.grader.saved_work import reports
from tabletop.verdicts import subjects
from tests.support import bank
from tests.support.answers import MODELS, edited, examine, failing, with_base
from tests.support.downloads import write_files

_NO_COLON = edited("hand", "def has_a(self, num):", "def has_a(self, num)")
_OUTSIDE = MODELS["board"].replace("\n    def play", "\n#\n    def play").split("#")
_REPLY = 'reply.strip().lower() in ("", "y", "yes")'


@pytest.fixture
def carrying(examiner):
    examiner.carry_forward = True
    yield examiner
    examiner.carry_forward = False


def changed(name, *pairs):
    text = MODELS[name]
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


CASES = {
    "one missing colon": (_NO_COLON, "hand-has_a"),
    "a method outside its class": (
        _OUTSIDE[0] + _OUTSIDE[1].replace("\n    ", "\n"),
        "board-extend",
    ),
    "a leftover raise": (
        edited("domino", "_right = p", "_right = p\n        raise NotImplementedError()"),
        "domino-ends",
    ),
    "sorted ends": (edited("domino", "_right = p", "_right = sorted(p)"), "domino-ends"),
    "only yes rolls": (edited("play_pig", _REPLY, 'reply == "yes"'), "play_pig-replies"),
    "the first throw is not asked for": (
        changed(
            "play_pig",
            "reply = ask(",
            'reply = "y" if turn_total == 0 else ask(',
        ),
        "play_pig-hold",
    ),
    "the total is kept after a win": (
        edited("pig", "self.player\n            self.turn_total = 0", "self.player"),
        "pig-winning",
    ),
    "three mistakes": (
        changed("hand", "__init__", "_init_", "return sum(", "sum(", "num):", "num)"),
        "hand-length hand-has_a hand-points",
    ),
}


@pytest.mark.parametrize(("code", "lost"), CASES.values(), ids=CASES)
def test_each_mistake_costs_the_check_that_it_belongs_to(carrying, code, lost):
    name = lost.partition("-")[0]
    examined = examine(carrying, name, **{name: code})
    assert (failing(examined), examined.attention) == (set(lost.split()), [])
    assert all(examined.verdicts[check].proved for check in lost.split())


def test_without_the_setting_the_line_is_proved_and_the_marks_stay(examiner):
    verdicts = examine(examiner, "hand", hand=_NO_COLON).verdicts
    assert not any(verdict.passed for verdict in verdicts.values())
    assert verdicts["hand-has_a"].lines == ["def has_a(self, num)"]


def test_a_method_that_no_edit_makes_readable_is_the_only_loss(carrying):
    code = edited("hand", "return any(num in tile for tile in self._tiles)", "look at each ?? tile")
    verdicts = (examined := examine(carrying, "hand", hand=code)).verdicts
    assert failing(examined) == {"hand-has_a"} and verdicts["hand-play"].carried
    assert not verdicts["hand-has_a"].proved and "??" in verdicts["hand-has_a"].lines[0]


@pytest.mark.parametrize("stub", ["pass", "raise NotImplementedError()", "return 0"])
def test_an_unwritten_method_earns_nothing(carrying, stub):
    code = _NO_COLON.replace("return sum(tile.left + tile.right for tile in self._tiles)", stub)
    assert failing(examine(carrying, "hand", hand=code)) == {"hand-has_a", "hand-points"}


def test_broken_scratch_work_is_no_mistake(carrying):
    code = edited("pig", "__init__", "_init_") + "\n\ng = pig(\nprint 'done'"
    assert failing(examine(carrying, "pig", pig=code)) == {"pig-start"}


def test_no_advice_rests_on_an_earlier_class_that_is_broken(carrying):
    examined = examine(carrying, "hand", domino=edited("domino", "__init__", "_init_"))
    assert (failing(examined), examined.advice) == (set(), {"hand": []})


def test_a_constructor_that_hangs_is_waited_for_once(examiner, monkeypatch):
    waits, observe = [], subjects.HangMemory.observe

    def noting(self, observer, scenarios):
        return observe(
            self, lambda each, share: waits.append(share) or observer(each, share), scenarios
        )

    monkeypatch.setattr(subjects.HangMemory, "observe", noting)
    monkeypatch.setattr("autograder.grader.examiner.search", lambda *given: None)
    code = edited("pig", "self._target = target", "while True:\n            pass")
    assert len(failing(examine(examiner, "pig", pig=code))) == 7
    assert waits.count(1.0) == 1 < len(waits)


def test_stock_autograde_carries_forward_by_the_same_setting(course, work):
    files = work.replace("hand", "def has_a(self, num):", "def has_a(self, num)").files()
    folder = write_files(course.autograded("ada", "dominoes"), files)
    lost = [check for check, report in reports("hand", folder).items() if not report["passed"]]
    assert lost == ["hand-has_a"]


def test_a_mistake_that_only_our_own_edit_made_is_not_named(carrying):
    start = MODELS["board"].partition("    def play")[0]
    no_first_case = start + (
        "    def play(self, d, onright):\n"
        "        end = self.right if onright else self.left\n"
        "        if end is not None and end not in d:\n"
        "            return False\n"
        "        if onright:\n"
        "            self._line.append(d if d.left == end else d.invert())\n"
        "        else:\n"
        "            self._line.insert(0, d.invert() if d.left == end else d)\n"
        "        return True\n"
    )
    verdicts = examine(carrying, "board", board=no_first_case).verdicts.values()
    assert not all(each.passed for each in verdicts)
    assert "tile-not-turned" not in [each.mistake.id for each in verdicts if each.mistake]


def charged(verdicts):
    return {check: verdict.lines for check, verdict in verdicts.items() if not verdict.passed}


def test_printing_in_place_of_raising_is_one_mistake(examiner, tmp_path):
    answer = re.sub(r"raise (ValueError|Locked)", "print", bank.REFERENCE)
    (lines,) = charged(bank.examine(examiner.sandbox, tmp_path, answer)).values()
    assert len(lines) == 3 and all(line.startswith("print(") for line in lines)


@pytest.mark.parametrize(
    ("name", "old", "new", "check"),
    [
        ("house_pig", "def bank(self, points):", "def bank(self, points)", "house_pig-extends"),
        ("pig_strategy", "turn_total):", "turn_total)", "pig_strategy-usable"),
        ("pig_strategy", "return turn_total <", "return turn_totl <", "pig_strategy-usable"),
        ("fives", "def draw(self):", "def draw(self)", "fives-rules"),
    ],
)
def test_a_slip_costs_one_check_in_the_workshop_and_the_strategies(carrying, name, old, new, check):
    answer = new.join(MODELS[name].rsplit(old, 1))
    assert answer != MODELS[name]
    cells = with_base(answer) if name == "house_pig" else (answer,)
    verdicts = carrying.examine({name: cells}, [name]).verdicts
    ((failed, (line,)),) = charged(verdicts).items()
    assert failed == check and new in line and not any(v.figure for v in verdicts.values())
