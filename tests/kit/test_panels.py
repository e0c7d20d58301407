import pytest

from tabletop import panel
from tabletop.exercises import new_panel
from tabletop.exercises.pig_strategy.panel import slider_chances
from tests.support.answers import EXERCISES, edited, live


def table_of(name, seed=1, **changed):
    return new_panel(name, live(**changed), seed)


@pytest.mark.parametrize("name", EXERCISES)
def test_each_panel_works_on_the_model_answer_and_has_a_picture(name):
    table = table_of(name)
    assert not table.trouble and "<button" in table.html()
    assert table.picture.startswith("<svg") and table.how


@pytest.mark.parametrize("name", EXERCISES)
def test_a_panel_waits_for_its_answer_and_then_picks_it_up(name):
    namespace = {}
    table = new_panel(name, namespace)
    assert "is not defined yet" in table.html()
    namespace.update(live())
    table.act("again")
    assert not table.trouble and table.values


def test_no_panel_is_built_while_nbgrader_runs_the_notebook(monkeypatch, capsys):
    monkeypatch.setenv("NBGRADER_EXECUTION", "validate")
    panel("domino")
    assert capsys.readouterr().out == ""


def test_a_tile_turns():
    table = table_of("domino")
    table.act("turn")
    assert table.values["drawn"][0] == ("d", [3, 1])


def test_a_half_finished_class_shows_what_it_can():
    stub = edited("domino", "return pips == self._left or", "raise NotImplementedError()  #")
    table = table_of("domino", domino=stub)
    assert "not written yet" in table.html() and "[1|3]" in table.html() and not table.trouble


def test_a_played_tile_leaves_the_hand():
    table = table_of("hand")
    first, *rest = table.values["held"]
    table.act("play", "{}-{}".format(*first))
    table.act("stranger")
    assert table.values["held"] == rest and "gave `None`" in table.said


def test_the_board_takes_28_tiles_and_marks_a_bad_joint():
    right, wrong = table_of("board"), table_of("board", board=edited("board", "d.invert()", "d"))
    for table in (right, wrong):
        table.act("fill")
    assert len(right.values["laid"]) == 28 and "do not match" not in right.html()
    assert "do not match" in wrong.html()


def test_an_error_shows_the_students_line_as_text():
    table = table_of("hand", hand=edited("hand", "return None", "return self.x < '<b>'"))
    table.act("stranger")
    assert "AttributeError" in table.html() and "self.x &lt; &#39;&lt;b&gt;&#39;" in table.html()


@pytest.mark.parametrize(
    ("loop", "told"),
    [
        ("while True: pass", "ran for too long"),
        ("while True: print('x' * 999)", "kept on printing"),
        ("while True: roll()", "without calling"),
    ],
)
def test_an_endless_loop_is_stopped(loop, told):
    table = table_of("play_pig", play_pig=edited("play_pig", "player = 0", loop))
    assert told in table.html()


@pytest.mark.parametrize("opponent", ["random", "strong", "a friend"])
@pytest.mark.parametrize("players", ["2", "4"])
def test_a_block_game_is_played_to_its_end_and_undone(opponent, players):
    table = table_of("game")
    table.act("opponent", opponent)
    table.act("players", players)
    dealt = table.values["now"]
    assert "7 face down" in table.html()
    for _ in range(60):
        now = table.values["now"]
        if now.over:
            break
        table.act("uncover")
        if now.moves:
            table.act("choose", "{}-{}".format(*now.moves[0][0]))
            table.act("lay", "left")
        else:
            table.act("pass")
    assert table.said.startswith("Game over") and not table.trouble
    for _ in list(table.undo_points):
        table.act("undo")
    assert table.values["now"] == dealt and not table.log


def test_a_friends_tiles_stay_hidden_until_they_ask():
    table = table_of("game")
    table.act("opponent", "a friend")
    table.act("choose", "{}-{}".format(*table.values["now"].hands[0][0]))
    assert 'name="choose"' not in table.html() and "Show my tiles" in table.html()


@pytest.mark.parametrize(
    ("name", "control", "turn"),
    [("play_pig", "reply", ["y", "y", "y", "n"]), ("pig", "move", ["roll", "roll", "hold"])],
)
def test_pig_is_played_to_a_win(name, control, turn):
    table = table_of(name)
    table.act("target", "20")
    for value in turn * 50:
        if "Game over" not in table.said:
            table.act(control, value)
    assert "Game over" in table.said and not table.trouble


def test_the_pig_table_gives_the_exact_chance_and_seats_four_strategies():
    table = table_of("pig")
    table.act("advise")
    assert "wins 53.1% of games" in table.html() and "would roll" in table.said
    table.act("players", "4")
    assert "With best play" not in table.html()
    table.act("seat", "0:best player")
    assert not table.moves and "Let the computer play" in table.html()
    table.act("move")
    assert max(table.values["now"].scores) >= 100


def test_the_slider_and_the_maps():
    table = table_of("pig_strategy")
    table.act("limit", "25")
    assert "47.89%" in table.html() and "49.53%" in table.html()
    assert [points[0][0] for _, points in table.values["maps"]] == [21, 21]
    assert table.chances == pytest.approx(slider_chances(), abs=1e-7), "Run `make notebooks`."


def test_any_game_of_a_match_can_be_stepped_through():
    table = table_of("domino_player")
    table.act("game", "4: won")
    table.act("step", "1")
    assert len(table.values["board"]) == 1 and table.said.startswith("The opponent laid")
    table.act("step", "99")
    assert table.values["board"] == table.match.games[3].board
