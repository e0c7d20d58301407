"""Tests of `fives`: an ordinary case, the boundaries, what stays the same, and what is shared."""

from solutions.fives import fives


def test_fives() -> None:
    f = fives([(1, 2), (3, 4), (5, 6)])
    assert len(f) == 3
    assert f.score == 0
    assert not f.won


def test_tiles_are_drawn_from_the_top() -> None:
    f = fives([(6, 2), (3, 4), (5, 6), (0, 0), (1, 1)])
    assert f.draw() == (6, 2)
    assert f.draw() == (3, 4)
    assert len(f) == 3


def test_a_multiple_of_five_scores() -> None:
    f = fives([])
    assert f.count([4, 1]) == 5
    assert f.count([6, 6, 3]) == 15
    assert f.count([4, 3]) == 0
    assert f.score == 20


def test_the_last_two_tiles_stay() -> None:
    f = fives([(1, 2), (3, 4), (5, 6)])
    assert f.draw() == (1, 2)
    assert f.draw() is None
    assert len(f) == 2


def test_reaching_the_target_wins() -> None:
    f = fives([], target=15)
    f.count([5, 5])
    assert not f.won
    f.count([5, 0])
    assert f.won
    assert f.count([5, 5]) == 0
    assert f.score == 15


def test_passing_the_target_wins() -> None:
    f = fives([], target=5)
    f.count([5, 5])
    assert f.won


def test_drawing_and_scoring_leave_each_other_alone() -> None:
    f = fives([(1, 2), (3, 4), (5, 6), (0, 0)])
    f.count([2, 3])
    assert len(f) == 4
    f.draw()
    assert f.score == 5


def test_the_callers_list_is_left_alone() -> None:
    tiles = [(1, 2), (3, 4), (5, 6)]
    f = fives(tiles)
    f.draw()
    assert tiles == [(1, 2), (3, 4), (5, 6)]


def test_two_players_share_nothing() -> None:
    one = fives([(1, 2), (3, 4), (5, 6)], target=5)
    other = fives([(0, 0)], target=20)
    one.count([5, 0])
    assert (len(one), one.score, one.won) == (3, 5, True)
    assert (len(other), other.score, other.won) == (1, 0, False)
