import pytest
from hypothesis import given
from hypothesis import strategies as st

from solutions.pig import pig, play_pig
from tabletop import rehearse


def played(moves, **options):
    faces = [int(move) for move in moves if move != "h"]
    return rehearse(play_pig, faces, ["n" if move == "h" else "" for move in moves], **options)


def printed(events):
    return "".join(event[1] for event in events if event[0] in ("print", "ask"))


def test_a_bust_then_a_hold():
    text = printed(played("651346h"))
    assert "Player 0: (0, 11) Rolling? (Y)   Rolled 1\n" in text
    assert "  Bust! you lose 11 but still keep your previous 0\n" in text
    assert "Player 1: (0, 13) Rolling? (Y)   Sticking with 13\n" in text


def test_a_win_from_88_to_63():
    events = played("6" * 14 + "4h" + "6" * 10 + "3h" + "hh643h")
    assert events[-1] == ["return", (0, 101)]
    assert printed(events).endswith("\nPlayer 0 wins with a score of 101\n")


@pytest.mark.parametrize(
    ("reply", "rolls"), [("", True), (" YeS ", True), ("Y", True), ("n", False), ("yep", False)]
)
def test_replies(reply, rolls):
    assert (["roll", 4] in rehearse(play_pig, [4], [reply])) == rolls


@given(st.text("123456hh", max_size=80), st.integers(2, 4), st.integers(1, 30))
def test_the_object_and_the_loop_play_the_same_game(moves, players, target):
    g = pig(players, target)
    for move in moves:
        g.hold() if move == "h" else g.roll(int(move))
    last = played(moves, players=players, target=target)[-1]
    if g.winner is None:
        assert last[1].startswith(f"Player {g.player}: ({g.scores[g.player]}, {g.turn_total})")
    else:
        assert last == ["return", (g.winner, g.scores[g.winner])]
        assert (g.player, g.turn_total) == (g.winner, 0)
