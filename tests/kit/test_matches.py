"""`match` and `win_chance` give the figure that is marked, and tell of an accident briefly."""

import random

import pytest

from tabletop.engine.guard import Stopped
from tabletop.engine.observation import STOPPED, Observation
from tabletop.exercises import subject_in
from tabletop.exercises.domino_player.strength import match_or_failure
from tabletop.exercises.pig_strategy.strength import wins_at_least
from tabletop.players import heaviest_player, match, random_player, win_chance
from tabletop.players.block import deal
from tabletop.players.opponents import choose
from tabletop.players.pig_probe import choices
from tabletop.verdicts.model import Subject
from tests.support.answers import edited, live

BEST = "return max(fitting_moves(hand, board), key=worth)"
RANDOM = "import random; return random.choice(fitting_moves(hand, board))"


def with_player(line):
    return live(domino_player="import numpy as np\n" + edited("domino_player", BEST, line))


def checked(namespace, deals):
    return match_or_failure(subject_in(namespace, "domino_player"), "random", deals, 0)


def test_a_match_plays_the_games_that_the_plain_rules_give():
    for number, played in enumerate(match(heaviest_player, random_player, 100, seed=3).games):
        game = deal(2, f"3/{number // 2}")
        while not game.over:
            game = game.play(choose("heaviest" if game.player == number % 2 else "random", game))
        assert played == game


@pytest.mark.parametrize(
    "line",
    [
        RANDOM,
        "moves = fitting_moves(hand, board); return moves[np.random.randint(len(moves))]",
        "tile, end = fitting_moves(hand, board)[0]; hand.clear(); return [list(tile), int(end)]",
    ],
)
def test_a_match_is_the_one_that_is_marked_and_leaves_others_luck_alone(line):
    namespace, before = with_player(line), random.getstate()
    first, again = (match(namespace["domino_player"], random_player, 210) for _ in range(2))
    assert first.games == again.games == checked(namespace, 210).games
    assert random.getstate() == before


def test_no_game_depends_on_who_was_judged_before_or_on_room_in_the_book(monkeypatch):
    monkeypatch.setattr("tabletop.players.book._KEPT_FOR_A_GAME", 7)
    for line in (BEST, RANDOM, "return hand[0], True", BEST.replace("max", "min"), BEST):
        namespace = with_player(line)
        if "hand[0]" in line:
            assert "does not fit the right end" in checked(namespace, 40).was
            continue
        played, owed = checked(namespace, 40), match(namespace["domino_player"], random_player, 40)
        assert (played.points, played.games) == (owed.points, owed.games)


def test_a_player_too_slow_for_a_batch_is_asked_move_by_move_with_the_same_result():
    namespace = with_player(RANDOM)
    quick = subject_in(namespace, "domino_player")

    def slow(scenarios):
        return (
            [Observation(error=STOPPED)] if "views_in" in scenarios[0] else quick.observe(scenarios)
        )

    assert match_or_failure(Subject(slow), "random", 30, 0).games == checked(namespace, 30).games


def test_an_error_that_comes_only_once_still_fails():
    namespace = with_player(f"if len(board) == 3 and once: 1 / once.pop()\n    {BEST}")
    namespace["once"] = [0]
    assert checked(namespace, 5).observed.error == "ZeroDivisionError"


@pytest.mark.parametrize(("line", "told"), [("1 / 0", "ZeroDiv"), ("while 1: pass", "too long")])
def test_an_accident_shows_what_led_to_it_and_the_students_line(line, told):
    namespace = live(
        domino_player=edited("domino_player", BEST, f"if board[1:]:\n        {line}\n    {BEST}"),
        pig_strategy=edited("pig_strategy", "return True", line).replace("71", "3"),
    )
    player, strategy = namespace["domino_player"], namespace["pig_strategy"]
    for work, before in [
        (lambda: match(player, random_player, 2), "The other player laid"),
        (lambda: win_chance(strategy), "pig_strategy(0, 3, 0)"),
    ]:
        with pytest.raises((ZeroDivisionError, Stopped)) as caught:
            work()
        report = "\n".join(caught.value._render_traceback_())
        assert before in report and told in report and report.endswith(line)


def test_a_strategy_is_asked_about_just_the_totals_that_can_come_about():
    chance = random.Random(0)
    for _ in range(300):
        odds, mine = chance.choice([0.3, 0.6, 0.9]), chance.randrange(100)
        rolls, reached = [chance.random() < odds for _ in range(100)], {0}
        for total in range(100):
            if total in reached and rolls[total]:
                reached |= set(range(total + 2, total + 7))
        owed = ["hr"[rolls[n]] if n in reached else "-" for n in range(100 - mine)]
        found = choices(lambda m, t, total, rolls=rolls: rolls[total], mine, 0, 100, [])
        assert found.rstrip("-") == "".join(owed).rstrip("-")


def test_the_check_gives_win_chances_figure_and_a_near_miss_never_reads_as_enough():
    subject = subject_in({"pig_strategy": lambda mine, theirs, total: total < 20}, "pig_strategy")
    assert "46.01%" in wins_at_least(subject, 46).note
    assert wins_at_least(subject, 46.01).failure.was == "46.008%"
