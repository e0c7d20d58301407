import random
from itertools import islice

import numpy as np
import pytest

from benchmarks.solver import value_iteration
from solutions.pig_strategy import pig_strategy
from tabletop import players
from tabletop.players.opponents import possible_hands
from tabletop.players.pig_exact import hold_at, optimal, seat_chances, turn_scores, win_chance


def test_the_published_figures():
    turn = turn_scores(hold_at(20))
    assert optimal().chance(0, 0) == pytest.approx(0.530593, abs=5e-7)
    assert seat_chances(hold_at(20), hold_at(20))[0] == pytest.approx(0.534698, abs=5e-7)
    assert turn[0] == pytest.approx(0.624541, abs=5e-7)
    assert sum(score * p for score, p in turn.items()) == pytest.approx(8.141795, abs=5e-7)
    assert seat_chances(optimal(), hold_at(20))[0] == pytest.approx(0.5715, abs=5e-5)


@pytest.mark.parametrize(
    ("strategy", "chance"),
    [(hold_at(20), 0.46008), (hold_at(25), 0.47893), (pig_strategy, 0.49534)],
)
def test_chances_against_optimal_play(strategy, chance):
    assert win_chance(strategy) == pytest.approx(chance, abs=5e-6)


def test_the_solver_agrees_with_value_iteration():
    plain, solved = value_iteration(20), optimal(20)
    ours = [[solved.chance(mine, theirs) for theirs in range(20)] for mine in range(20)]
    assert np.allclose(ours, [[each[0] for each in row] for row in plain], atol=1e-6)


@pytest.mark.wide
@pytest.mark.parametrize("weaker", [players.random_player, players.heaviest_player])
def test_the_strong_player_wins_beyond_its_margin(weaker):
    played = players.match(players.strong_player, weaker, deals=60)
    assert played.rate - played.margin > 0.5


def test_a_match_repeats_and_gives_each_player_both_hands():
    first, again = (players.match(players.strong_player, players.random_player, 3) for _ in "12")
    assert first.games == again.games
    assert first.games[0].replay()[0] == first.games[1].replay()[0]


def test_guesses_at_the_other_hand_respect_its_passes():
    history = [(0, None, ((1, 4), True)), (1, (1, 4), None)]
    for (guess,) in islice(possible_hands([(1, 4), (0, 0)], history, [7], random.Random(0)), 50):
        assert len(set(guess)) == 7 and (0, 0) not in guess
        assert not {1, 4} & {pips for tile in guess for pips in tile}


def test_an_illegal_move_is_explained():
    with pytest.raises(ValueError, match=r"returned None .* a move is a pair"):
        players.match(lambda hand, board, history: None, players.random_player, 1)
