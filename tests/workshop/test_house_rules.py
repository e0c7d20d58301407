"""Lesson 10: the deck, the marks on each card, and a course's own seed."""

import html
import inspect
import re
import subprocess
import sys
import zipfile
from random import Random

import pytest

from autograder.authoring.decks import MODEL_ID, new_deck, require_fair
from autograder.authoring.synthetic import Work
from autograder.exercises._deck import rules_of
from autograder.exercises._house_rules import KINDS, class_for
from autograder.exercises.house_pig import deck_path
from solutions import house_pig as reference
from tabletop import turns
from tabletop.display.telling import as_text
from tabletop.exercises import new_panel, recording, subject_in, visible_verdicts
from tabletop.exercises.house_pig.cards import DECK, card_for, read_deck
from tabletop.lesson.faulty_line import explained
from tests.accuracy.workshop import slipped_cards, slipped_inheritance
from tests.support.answers import BASE, MODELS, card_answer, id_for, live_workshop, with_base
from tests.support.commands import boneyard, exported, feedback_page, hand_in

CARDS = read_deck()
# Worked out from each rule's words, and not from its code: scores, moves, and the state after.
BY_HAND = [
    (("bust face", (4,)), None, "164", (1, [0, 0], 0, None)),
    (("bust face", (4,)), None, "16", (0, [0, 0], 7, None)),
    (("repeats", (2,)), None, "353", (1, [0, 0], 0, None)),
    (("greed", (2, 8)), None, "622", (1, [0, 0], 0, None)),
    (("wild face", (3, 9)), None, "34", (0, [0, 0], 13, None)),
    (("run", (5,)), None, "23h4", (1, [10, 0], 4, None)),
    (("pair", (5,)), None, "333", (0, [0, 0], 19, None)),
    (("few throws", (3,)), None, "222", (1, [6, 0], 0, None)),
    (("ceiling", (11,)), [40, 0], "65", (0, [51, 0], 0, 0)),
    (("minimum", (7,)), None, "6h2h", (1, [8, 0], 0, None)),
    (("fine", (5,)), [3, 9], "11", (0, [0, 4], 0, None)),
    (("exact landing", (4,)), [46, 44], "5h6h", (1, [42, 50], 0, 1)),
    (("swap", (5,)), [6, 30], "4hh", (0, [30, 10], 0, None)),
    (("bump", (9,)), [2, 6], "4h", (1, [6, 0], 0, None)),
    (("big turn", (10, 3)), None, "55h54h", (0, [13, 9], 0, None)),
    (("toll", (3,)), [5, 5], "2h6h", (0, [5, 8], 0, None)),
    (("head start", (7,)), None, "h2h", (0, [0, 9], 0, None)),
]


def verdicts(examiner, code, student=""):
    answers = {"house_pig": with_base(code)}
    return list(examiner.examine(answers, ["house_pig"], student=student).verdicts.values())


@pytest.mark.parametrize(("rule", "scores", "moves", "state"), BY_HAND)
def test_each_kind_of_rule_does_what_its_words_say(rule, scores, moves, state):
    g = class_for((rule,))()
    g.scores = list(scores or g.scores)
    for move in moves:
        g.hold() if move == "h" else g.roll(int(move))
    assert (g.player, g.scores, g.turn_total, g.winner) == state


def test_the_bundled_deck_is_that_of_its_seed_and_is_fair():
    assert DECK.read_text(encoding="utf-8") == new_deck(0)
    assert len(CARDS) >= 32 and len({rule.kind for card in CARDS for rule in card.rules}) >= 10
    assert {rule[0] for rule, *_ in BY_HAND} == set(KINDS)
    require_fair(CARDS)


def test_a_deck_with_a_card_twice_is_not_fair():
    with pytest.raises(Exception, match="passes card 33"):
        require_fair([CARDS[0], CARDS[0]._replace(number=33)])


@pytest.mark.usefixtures("no_search")
def test_the_right_answer_to_every_card_earns_everything_and_the_base_class_nothing(examiner):
    for card in CARDS:
        found = verdicts(examiner, card_answer(card))
        assert all(each.passed and not each.notice for each in found), card.number
        bare = f"class house_pig(dice_game):\n    my_id = {id_for(card)!r}"
        assert not any(each.passed for each in verdicts(examiner, bare)), card.number


def test_each_rule_is_marked_apart_from_the_others():
    for card in CARDS:
        for number, rule in enumerate(rules_of(card)):
            namespace = live_workshop(house_pig=card_answer(card, [rule]))
            found = visible_verdicts("house_pig", subject_in(namespace, "house_pig"))
            assert [each.passed for each in found[1:]] == [n == number for n in range(4)]


def test_the_visible_checks_reach_the_special_cases_that_a_rule_names():
    kinds = ("bump", "swap", "greed", "exact landing")
    slips = [(name, code) for name, code in slipped_cards() if any(k in name for k in kinds)]
    subjects = ((n, subject_in(live_workshop(house_pig=code), "house_pig")) for n, code in slips)
    missed = [
        n for n, each in subjects if all(v.passed for v in visible_verdicts("house_pig", each))
    ]
    # Nobody can bank 0 on these two cards, so there the slip changes nothing.
    assert len(slips) > 40 and missed == ["card 10, swap: mine", "card 11, swap: mine"]


def test_the_text_must_come_from_super(examiner):
    copied = 'f"Scores {self.scores}, turn total {self.turn_total}"'
    code = card_answer(CARDS[0]).replace("super().__repr__()", copied)
    assert [each.passed for each in verdicts(examiner, code)] == [False, *[True] * 4]


@pytest.mark.parametrize(("code", "name"), [*slipped_inheritance()])
def test_each_slip_of_inheritance_is_named_and_the_given_class_never_blamed(code, name):
    found = visible_verdicts("house_pig", subject_in(live_workshop(house_pig=code), "house_pig"))
    assert {each.mistake.id for each in found if each.mistake} == {name}
    assert "in `dice_game" not in "".join(map(as_text, found))


@pytest.mark.parametrize("slip", ["super().points(face)", "return super().point(face)"])
def test_the_line_that_is_found_is_the_students_own(examiner, slip):
    card = next(card for card in CARDS if "wild face" in dict(rules_of(card)))
    code = re.sub(r"(return \d+) (if .*) else .*", rf"\2: \1\n        {slip}", card_answer(card))
    live = explained(recording("house_pig").checks[-1], live_workshop(house_pig=code))
    graded = verdicts(examiner, code)[-1]
    assert live.lines == graded.lines == [slip]
    assert graded.repairs[0].change.id in ("no-return", "misspelt")


def test_the_lessons_base_class_plays_as_the_one_that_decks_are_drawn_with():
    chance, base = Random(10), live_workshop()["dice_game"]
    for card in CARDS:
        ours = live_workshop(house_pig=card_answer(card))["house_pig"](30)
        theirs = class_for(rules_of(card))(30)
        for move in chance.choices("1234566hh", k=80):
            for g in (ours, theirs):
                g.hold() if move == "h" else g.roll(int(move))
            assert vars(ours) == vars(theirs)
    # An answer that was begun on an earlier edition may use any of them.
    assert set(dir(reference.dice_game)) <= set(dir(base))


@pytest.mark.parametrize(
    "code",
    [BASE + "\nclass pig(dice_game): pass", inspect.getsource(turns) + "\npig = turn_keeper"],
    ids=["the lesson's class", "the kit's"],
)
@pytest.mark.usefixtures("no_search")
def test_lesson_10_gives_no_answer_to_lesson_6(examiner, code):
    found = examiner.examine({"pig": (code,)}, ["pig"]).verdicts
    assert not any(each.passed for each in found.values())


def test_an_id_is_the_same_however_it_is_typed():
    assert {card_for(each, CARDS).number for each in ("00412", 412, " 412 ", "４１２")} == {
        card_for("412", CARDS).number
    }
    assert card_for("AExample", CARDS) is card_for("aexample", CARDS)


@pytest.mark.parametrize("typed", [0, 5, None], ids=["their own id", "a friend's id", "none"])
def test_an_answer_to_another_card_is_marked_on_it_and_the_instructor_is_told(examiner, typed):
    code = card_answer(CARDS[5], typed="" if typed is None else id_for(CARDS[typed]))
    first, *rest = verdicts(examiner, code, student=id_for(CARDS[0]))
    assert all(each.passed for each in rest)
    assert "marked on card 6" in first.notice and CARDS[5].rules[0].words in first.note


def test_the_panel_plays_by_the_students_rules():
    table = new_panel("house_pig", live_workshop(), seed=1)
    table.act("move", "hold")
    assert table.said == "Player 0 may not hold yet."
    for value in ["roll", "roll", "roll", "hold"] * 40:
        table.act("move", value)
    assert "Game over" in table.said and "7 or more" in table.html()
    table.act("undo")
    assert "Game over" not in table.said


def test_undo_keeps_the_face():
    table = new_panel("house_pig", live_workshop(), seed=2)
    for _ in range(8):
        table.act("move", "roll")
        moves = table.moves
        table.act("undo")
        table.act("move", "roll")
        assert table.moves == moves
    assert len(set(moves)) > 2


@pytest.mark.wide
def test_a_course_has_a_deck_of_its_own_from_release_to_feedback(course):
    marker = course.root / "boneyard.toml"
    reseeded = re.sub(r"seed = \d+", "seed = 77", marker.read_text(encoding="utf-8"))
    marker.write_text(reseeded, encoding="utf-8")
    boneyard(course, "release", "workshop")
    assert deck_path(course.root).read_text(encoding="utf-8") == new_deck(77) != new_deck(0)
    with zipfile.ZipFile(course.handout("workshop")) as packed:
        text = "".join(packed.read(name).decode() for name in packed.namelist())
    assert '"seed": 77' in text and "is_pair =" not in text and "NeverShrinks" not in text
    assert not (course.release("pig") / "tabletop" / "turns.py").exists()
    nbval = [sys.executable, "-m", "pytest", "--nbval", "source/workshop/10-house-rules.ipynb"]
    ran = subprocess.run(nbval, cwd=course.root, capture_output=True, encoding="utf-8")
    assert ran.returncode == 0, ran.stdout
    hand_in(course, MODEL_ID, Work(course, "workshop").solved(written=False), "workshop")
    hand_in(course, "blank", Work(course, "workshop"), "workshop")
    copier = Work(course, "workshop")
    copier.cell("house_pig")["source"] = MODELS["house_pig"]
    copier.cell("test_fives")["source"] = "def test_fives():\n    assert fives([]).count([1]) == 0"
    hand_in(course, "copier", copier, "workshop")
    hand_in(course, "friend", Work(course, "workshop").solved(written=False), "workshop")
    assert "marked on card" in boneyard(course, "grade", "workshop")
    rows = exported(course, "workshop")
    assert {student: row["total"] for student, row in rows.items()} == {
        MODEL_ID: "26",
        "blank": "0",
        "copier": "",
        "friend": "26",
    }
    assert "a card of the public deck" in rows["copier"]["notes"]
    assert "marked on card" in rows["friend"]["notes"] and not rows[MODEL_ID]["notes"]
    card = card_for(MODEL_ID, read_deck(deck_path(course.root)))
    assert card.rules[2].words in html.unescape(feedback_page(course, MODEL_ID, "workshop"))
    marker.write_text(reseeded.replace("77", "78"), encoding="utf-8")
    assert "Put `seed = 77` back" in boneyard(course, "release", "workshop", fails=True)
