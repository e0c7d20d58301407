"""The panels that are games: what they say happened is what the student's code did."""

from collections import deque

import pytest

from tabletop.exercises import new_panel
from tests.support.answers import edited, live


def table_of(name, module="panel", faces=(), seed=1, **changed):
    table = new_panel(name, live(**changed), seed, module)
    table.faces = deque(faces)
    return table


def act(table, control, *values):
    for value in values:
        table.act(control, value)
    assert not table.trouble
    return table.said


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("return True", "return True", "laid all 28 tiles"),
        ("elif onright and", "elif False and", "said yes to 1, and the line shows 1"),
        ("return True", "pass", "said yes to 0, and the line shows 28"),
        ("self._line.append(d if", "str(d if", "and the line shows 1."),
        ("d if d.left == self.right else d.invert()", "d.invert()", "The cross marks"),
    ],
)
def test_lay_all_28_tells_what_happened(old, new, told):
    said = act(table_of("board", board=edited("board", old, new)), "fill", "")
    assert told in said and ("laid all 28" in said) == (old == new)


def test_a_bust_shows_the_1_and_what_was_lost_and_kept():
    table = table_of("pig", faces=[6, 1, 4, 5, 1, 1])
    act(table, "move", "roll", "hold", "roll", "roll", "roll")
    assert table.said.startswith("Player 0 threw 4, 5, 1: lost 9, still has 6.")
    assert "Dice showing 4, 5, 1" in table.html()


def test_a_bust_that_wipes_the_bank_is_not_said_to_have_kept_it():
    wipes = edited("pig", "if face == 1:", "if face == 1:\n            self.scores = [0, 0]")
    table = table_of("pig", faces=[6, 1], pig=wipes)
    table.act("seat", "1:a person")
    assert "had 6, now has 0" in act(table, "move", "roll", "hold", "hold", "roll")


@pytest.mark.parametrize(
    ("name", "control", "roll"), [("pig", "move", "roll"), ("play_pig", "reply", "y")]
)
def test_every_die_is_drawn_and_a_game_survives_a_new_target_and_an_undo(name, control, roll):
    table = table_of(name, faces=[2] * 15 + [3])
    start, target = table.html(), table.target
    act(table, control, *[roll] * 15)
    assert "next game will be to 20" in act(table, "target", "20") and table.target == target
    assert table.html().count("Die showing 2") == 15
    for _ in range(2):
        act(table, control, roll)
        assert "Die showing 3" in table.html()
        act(table, "undo", "")
        assert "Die showing 3" not in table.html()
    act(table, "reset", "")
    assert table.target == 20 and "Die" not in table.html() + start


@pytest.mark.parametrize(
    ("name", "control", "roll"), [("pig", "move", "roll"), ("play_pig", "reply", "y")]
)
def test_a_throw_that_raised_an_error_comes_again(name, control, roll):
    table = table_of(name, **{name: edited(name, "turn_total += face", "turn_total += {}[face]")})
    told = set()
    for _ in range(5):
        table.act(control, roll)
        told.add(table.trouble[0])
    assert told == {"Your code gave `KeyError: 2`"}


def test_the_number_of_players_waits_for_the_next_game():
    pig, block = table_of("pig", faces=[2]), table_of("game")
    act(pig, "move", "roll")
    act(block, "choose", "{}-{}".format(*block.values["now"].hands[0][0]))
    for table in (pig, block):
        before = table.values["now"]
        assert "next game" in act(table, "players", "4") and table.values["now"] == before
        act(table, "reset", "")
    assert len(pig.values["now"].scores) == len(block.values["now"].hands) == 4


def test_a_strategy_is_played_against_with_its_newest_code():
    table = table_of("pig_strategy", "against", faces=[6] * 40)
    assert "Player 1 threw 6, 6, 6, 6: banked 24" in act(table, "move", "hold")
    assert [frame.count("<svg") for frame in table.frames] == [0, 1, 2, 3, 4]
    table.namespace["pig_strategy"] = lambda mine, theirs, turn_total: 1 / 0
    table.act("move", "hold")
    assert "ZeroDivisionError" in table.html() and table.values["now"].scores == [0, 24]
    table.namespace["pig_strategy"] = lambda mine, theirs, turn_total: True
    assert act(table, "move", "hold") == "Game over: player 1 wins."
    assert "Player 1 wins with 102!" in table.html()


def play_out(table):
    while not (now := table.values["now"]).over:
        if now.moves:
            act(table, "choose", "{}-{}".format(*now.moves[0][0]))
            if table.chosen:
                act(table, "lay", "left")
        else:
            act(table, "pass", "")
    return now


@pytest.mark.parametrize(("name", "module"), [("game", "panel"), ("domino_player", "against")])
def test_a_game_is_said_to_be_blocked_exactly_when_it_is(name, module):
    endings = set()
    for seed in range(4):
        table = table_of(name, module, seed=seed)
        blocked = all(play_out(table).hands)
        endings.add(blocked)
        assert table.said.startswith("Game over") and ("blocked" in table.said) == blocked
    assert endings == {True, False}


def test_a_player_is_played_against_with_its_newest_code():
    table = table_of("domino_player", "against", seed=4)
    model, dealt = table.namespace["domino_player"], table.values["now"]
    table.namespace["domino_player"] = lambda hand, board, history: hand[0]
    first = "{}-{}".format(*dealt.hands[0][0])
    table.act("choose", first)
    assert "a move is a pair" in table.html() and table.values["now"] == dealt
    table.namespace["domino_player"] = model
    assert "Player 2 laid" in act(table, "choose", first)
    assert "face down" in table.html() and "only when no tile fits" in act(table, "pass", "")
