import pytest

from autograder.exercises import BUILT_IN
from autograder.grader.reference import References
from tabletop.display.telling import as_html, as_text
from tabletop.exercises import FOLDER, RECORDED, subject_in, visible_verdicts
from tabletop.lesson import checking
from tests.support.answers import edited, live


def verdicts(name, **changed):
    found = visible_verdicts(name, subject_in(live(**changed), name))
    return {verdict.check: verdict for verdict in found}


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_recorded_checks_are_true_to_the_reference(name):
    recorded = (FOLDER / name / RECORDED).read_text(encoding="utf-8")
    assert recorded == References().reference(name).recording().as_json(), "run `make notebooks`"


def test_a_failure_gives_lines_to_run_both_values_the_mistake_and_a_picture():
    wrong = edited("board", "d if d.right == self.left else d.invert()", "d")
    verdict = verdicts("board", board=wrong)["board-turn"]
    assert as_text(verdict).splitlines()[:7] == [
        "✗ board.play turns a tile to fit",
        "    b = board()",
        "    b.play(domino((1, 2)), True)",
        "    b.play(domino((1, 0)), False)",
        "    str(b)",
        "  should be  '[0|1][1|2]'",
        "  but was    '[1|0][1|2]'",
    ]
    assert verdict.mistake.id == "tile-not-turned" and "Turning a tile to fit" in as_text(verdict)
    assert "1-0 and 1-2 do not match" in as_html(verdict)


def test_an_exception_names_the_students_line_and_none_of_ours():
    text = as_text(verdicts("hand", hand=edited("hand", "tile.right", "tile.rite"))["hand-points"])
    assert "in `hand.points" in text and "tile.left + tile.rite" in text
    assert "Check the spelling" in text and "tabletop" not in text


def test_a_game_is_reported_at_the_first_turn_that_differs():
    text = as_text(
        verdicts("game", game=edited("game", "played {laid}", "played {d}"))["game-trace"]
    )
    assert "turn 2" in text and "Player 2 played [2|0] on right" in text


def test_a_check_that_cannot_run_names_its_cause():
    found = verdicts("domino", domino=edited("domino", "__init__", "_init_"))
    assert found["domino-ends"].status == "failed"
    assert "It depends on “A domino has a left end" in as_text(found["domino-repr"])


@pytest.mark.parametrize(
    ("body", "told"),
    [
        ("return True", "never holds"),
        ("return False", "never rolls"),
        ("return 1 / (theirs - 40) and turn_total < 20", "pig_strategy(0, 40, 0)"),
        ("import random; return random.random() < 0.8", "as if at random"),
        (
            "from tabletop.players.pig_exact import optimal; return optimal()(mine, theirs, 0)",
            "the kit",
        ),
    ],
)
def test_an_unusable_strategy_gets_a_clear_message(body, told):
    answer = f"def pig_strategy(mine, theirs, turn_total):\n    {body}"
    found = verdicts("pig_strategy", pig_strategy=answer)
    assert told in as_text(found["pig_strategy-usable"])
    assert not any(verdict.passed for verdict in found.values())


def test_check_raises_one_line_and_stands_aside_in_autograding(monkeypatch):
    namespace = live(domino=edited("domino", "sorted(", "sum("))
    monkeypatch.setattr(checking, "live_namespace", lambda: namespace)
    with pytest.raises(AssertionError) as raised:
        checking.check("domino-equality")
    assert raised.value._render_traceback_() == ["✗ A domino equals the same tile either way round"]
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    assert checking.check("domino-equality") is None


def test_python_can_still_be_traced_after_a_loop_was_stopped():
    endless = edited("pig", "self.turn_total += face", "while True: pass")
    assert verdicts("pig", pig=endless)["pig-roll"].mistake.id == "endless-loop"
    assert verdicts("pig_strategy")["pig_strategy-usable"].passed
