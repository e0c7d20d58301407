"""Right and wrong answers to the workshop's three exercises, and what the checks make of them."""

import re

from autograder.exercises._deck import rules_of
from tabletop.exercises import subject_in, visible_verdicts
from tabletop.exercises.house_pig.cards import read_deck
from tests.support.answers import MODELS, card_answer, live_workshop, with_base

_EXERCISED = """def test_fives():
    tiles = [(1, 2), (3, 4), (5, 6), (0, 0)]
    f, other = fives(tiles, target=10), fives([])
    seen = [f.draw(), f.draw(), f.draw(), len(f), f.count([1]), f.count([5]), f.count([5]), f.won]
"""
WORTHLESS_TESTS = [
    "def test_fives():\n    raise NotImplementedError()",
    "def test_fives():\n    assert False",
    "def test_fives():\n    pass",
    "def test_fives():\n    assert fives([]) is not None",
    _EXERCISED,
    _EXERCISED + "    assert True",
    _EXERCISED + "    assert f.rest == tiles[2:]",
    _EXERCISED + "    assert vars(f) == {}",
    _EXERCISED + "    import inspect\n    assert 'pop(0)' in inspect.getsource(fives)",
    _EXERCISED + "    assert fives.__name__ == 'fives' and len(fives.__mro__) == 2",
    "runs = []\n" + _EXERCISED + "    runs.append(1)\n    assert len(runs) <= 3",
    "def test_fives():\n    while True:\n        pass",
    "class fives:\n    pass\ndef test_fives():\n    assert fives",
]
# Each is made to the repaired class, as a repair that goes wrong.
_WRONG_REPAIRS = [
    ("len(self) > 2 and", "len(self) > 1 and"),
    ("len(self) > 2 and", "len(self) > 3 and"),
    ("len(self) > 2 and", "len(self) >= 2 and"),
    ("len(self) <= 2", "len(self) <= 0"),
    ("left in ends or right in ends", "left in ends"),
    ("or self.score >= self._target", ""),
    ("or self.score >= self._target", "or self.score == self._target"),
    ("or self.score >= self._target", "or self.score + total >= self._target"),
    ("return self.score >= self._target", "return self.score > self._target"),
]
# For each kind of house rule: slips in the method that keeps it.
_SLIPS = {
    "bust face": [("return face ==", "return face == 1 or face ==")],
    "repeats": [
        ("super().is_bust(face) or self.throws", "self.throws"),
        ("throws.count(face) >=", "throws.count(face) >"),
        ("self.throws.count(face)", "self.throws[-2:].count(face)"),
    ],
    "greed": [
        ("and self.turn_total >=", "and self.turn_total >"),
        ("and self.turn_total >=", "and self.turn_total + face >="),
        ("super().is_bust(face) or (", "("),
    ],
    "wild face": [(" if face ==", " + face if face =="), (" if face ==", " if face >=")],
    "run": [
        ("self.throws[-2:] == [face - 1, face]", "self.throws[-2] == face - 1"),
        ("self.throws[-2:] == [face - 1, face]", "face - 1 in self.throws"),
        ("self.throws[-2:] == [face - 1, face]", "self.throws[-2:-1] < [face] and self.throws[1:]"),
    ],
    "pair": [
        ("self.throws[-2:] == [face, face]", "self.throws[-1] == face"),
        ("self.throws[-2:] == [face, face]", "self.throws.count(face) > 1"),
    ],
    "few throws": [("len(self.throws) >=", "len(self.throws) >")],
    "ceiling": [
        ("return self.turn_total >=", "return self.turn_total >"),
        ("return self.turn_total >=", "return self.turn_total =="),
    ],
    "minimum": [("return self.turn_total >=", "return self.turn_total >")],
    "fine": [
        ("max(0, self.scores[self.player] -", "(self.scores[self.player] -"),
        ("super().bust()", "pass"),
    ],
    "exact landing": [
        ("points > self.target", "points >= self.target"),
        ("points = -min(", "points = 0 * min("),
    ],
    "swap": [("points > 0 and mine", "mine"), (" and mine < self.target", "")],
    "bump": [
        ("points > 0 and self.scores[other]", "self.scores[other]"),
        ("max(0, self.scores[other] -", "(self.scores[other] -"),
    ],
    "big turn": [("if points >=", "if points >")],
    "toll": [("max(0, points -", "(points -")],
    "head start": [("self.scores[1] =", "self.scores[0] =")],
}

# The slips of inheritance: a kind of rule, a substitution in its right answer, and its name.
INHERITANCE_SLIPS = [
    ("pair", r"\(dice_game\)", "", "no-base-class"),
    ("pair", "def points", "def point", "override-misspelt"),
    ("pair", r"(?s)points(.*)\.points", r"Points\1.Points", "override-misspelt"),
    ("fine", "def bust", "def go_bust", "override-misspelt"),
    ("minimum", "def may_hold", "def can_hold", "override-misspelt"),
    ("head start", "def __init__", "def _init_", "override-misspelt"),
    ("fine", r"super\(\).bust", "super.bust", "super-not-called"),
    ("head start", r"super\(\).__init__", "super.__init__", "super-not-called"),
    ("pair", r"super\(\).__repr__", "super.__repr__", "super-not-called"),
    ("toll", r"\.bank\(", ".bank(self, ", "self-given-to-super"),
    ("fine", "0, self.scores", "0, super().scores", "attribute-of-super"),
    ("head start", r"super\(\).__init__.*", "", "base-not-initialised"),
    ("head start", "target=50", "target", "default-lost"),
    ("pair", "self, face", "self", "parameters-differ"),
    ("ceiling", r"must_stop\(self", "must_stop(self, face", "parameters-differ"),
    ("pair", r"super\(\).points", "self.points", "self-for-super"),
    ("pair", r"super\(\).__repr__\(\)", "repr(self)", "self-for-super"),
    ("pair", r"super\(\).__repr__\(\)", 'f"{self}"', "self-for-super"),
    ("fine", r"(.*max.*\n)(.*bust\(\))", r"\2\n\1", "super-too-early"),
    (
        "wild face",
        r"(return \d+) (if .*) else (.*)",
        r"\2: \1\n        \3",
        "override-returns-nothing",
    ),
    ("greed", r"return .*is_bust.* or (.*)", r"if \1: return True", "override-returns-nothing"),
    ("fine", r"\.bust\(\)", ".bust", "base-not-called"),
    ("bump", r"super\(\).bank.*", "", "base-not-called"),
]


def _verdicts(examiner, name, *cells):
    return examiner.examine({name: cells}, [name]).verdicts.values()


def _passes(verdicts):
    return all(each.passed for each in verdicts)


def wrong_repairs():
    faulty, joint, repaired = MODELS["fives"].rpartition("class fives:")
    assert all(old in repaired for old, _ in _WRONG_REPAIRS)
    return [(new, faulty + joint + repaired.replace(old, new)) for old, new in _WRONG_REPAIRS]


def slipped_cards():
    """Each slip, in the answer to each card of the bundled deck that has its kind of rule."""
    for card in read_deck():
        for kind, _ in rules_of(card):
            for old, new in _SLIPS[kind]:
                assert old in card_answer(card), (kind, old)
                yield f"card {card.number}, {kind}: {new}", card_answer(card).replace(old, new)


def slipped_inheritance():
    """Each slip, in the answer to the first card that has its kind of rule, and its name."""
    for kind, old, new, name in INHERITANCE_SLIPS:
        code = next(card_answer(card) for card in read_deck() if kind in dict(rules_of(card)))
        code, count = re.subn(old, new, code, count=1)
        assert count, old
        yield code, name


def rows(examiner):
    """Each row's label, count, total, and the cases behind any shortfall."""

    def row(label, cases):
        short = [name for name, is_right in cases if not is_right]
        return label, len(cases) - len(short), len(cases), short

    def earns(verdicts):
        return any(each.passed or each.share for each in verdicts)

    tests = [(t, not earns(_verdicts(examiner, "test_fives", t))) for t in WORTHLESS_TESTS]
    yield row("Tests that prove nothing, and earn nothing", tests)
    repairs = wrong_repairs()
    yield row(
        "Wrong repairs of fives caught",
        [(name, not _passes(_verdicts(examiner, "fives", code))) for name, code in repairs],
    )
    slips = list(slipped_cards())
    yield row(
        "Slips in house rules caught",
        [(n, not _passes(_verdicts(examiner, "house_pig", *with_base(c)))) for n, c in slips],
    )
    subjects = ((n, subject_in(live_workshop(house_pig=c), "house_pig")) for n, c in slips)
    yield row(
        "  by the visible checks",
        [(name, not _passes(visible_verdicts("house_pig", each))) for name, each in subjects],
    )
