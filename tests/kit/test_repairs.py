"""What a student sees in the notebook when a check fails."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from tabletop.display.telling import as_html, as_text
from tabletop.engine.bench import UNCHANGED, Bench, Job
from tabletop.engine.guard import Guard
from tabletop.exercises import recording
from tabletop.lesson import checking, faulty_line
from tabletop.repairs import donors
from tabletop.repairs.code import Clues, Code
from tabletop.verdicts.checks import exercise_of
from tests.support.answers import MODELS, edited, live


def check_called(check_id):
    return next(each for each in recording(exercise_of(check_id)).checks if each.id == check_id)


def explained(check_id, **changed):
    return faulty_line.explained(check_called(check_id), live(**changed))


def moved(name, first, last, by):
    """The model answer, with the lines from one text up to another shifted sideways."""
    text = MODELS[name]
    start = text.rindex("\n", 0, text.index(first)) + 1
    end = text.rindex("\n", 0, text.index(last, start)) if last else len(text)
    lines = [" " * by + x if by > 0 else x[-by:] for x in text[start:end].split("\n")]
    return text[:start] + "\n".join(lines) + text[end:]


SLIPS = [
    (
        "domino-ends",
        moved("domino", "@property", "def __repr__", 4),
        "def left(self):",
        "inside `__init__`",
    ),
    (
        "domino-invert",
        moved("domino", "def invert", "def __eq__", -4),
        "def invert(self):",
        "outside the class",
    ),
    (
        "domino-contains",
        moved("domino", "def __contains__", "", -4),
        "def __contains__(self, pips):",
        "outside the class",
    ),
    ("domino-ends", ("def left(self)", "def left()"), "def left():", "has no `self`"),
    (
        "domino-ends",
        ("return self._right", "print(self._right)"),
        "print(self._right)",
        "Only `return`",
    ),
    (
        "domino-ends",
        ("self._right = p", "self._rihgt = p"),
        "self._left, self._rihgt = p",
        "`_rihgt` should be spelt",
    ),
    ("domino-ends", ("__init__", "_init_"), "def _init_(self, p):", "spelt `__init__`"),
    (
        "hand-has_a",
        (
            "return any(num in tile for tile in self._tiles)",
            "for t in self._tiles:\n            if num in t:\n                return True\n"
            "            return False",
        ),
        "return False",
        "inside the loop",
    ),
    (
        "game-moves",
        ("else self.board.left", "else board.left"),
        "return self.board.right if onright else board.left",
        "`board` needs `self.`",
    ),
    (
        "game-deal",
        ("= game.full_set()", "= self.full_set()"),
        "tiles = self.full_set()",
        "`game.full_set`",
    ),
    ("game-deal", ("= game.full_set()", "= full_set()"), "tiles = full_set()", "`game.full_set`"),
    (
        "play_pig-prompt",
        ("= roll()", "= fair_die()"),
        "face = fair_die()",
        "`fair_die` is not the right",
    ),
]


@pytest.mark.parametrize(("check", "wrong", "line", "told"), SLIPS, ids=[x[2] for x in SLIPS])
def test_a_slip_gets_its_line_and_its_cause(check, wrong, line, told):
    name = exercise_of(check)
    code = wrong if isinstance(wrong, str) else edited(name, *wrong)
    verdict = explained(check, **{name: code})
    assert verdict.proved and verdict.lines[0] == line and told in as_text(verdict)
    (shown,) = [x for x in verdict.repairs[0].lines if x.marked][:1]
    assert code.split("\n")[shown.number - 1] == shown.text


def test_corrected_logic_is_for_the_feedback_page_alone():
    verdict = explained("pig-winning", pig=edited("pig", ">= self._target", "> self._target"))
    assert verdict.cause == "Reaching the target exactly does not win"
    assert "→  25          if self.scores[self.player] > self._target:" in as_text(verdict)
    assert "&gt;= self._target" not in as_html(verdict)
    assert "&gt;= self._target" in as_html(verdict, corrected=True)


def test_separate_faults_are_both_shown():
    code = edited("hand", "len(self._tiles)", "len(self._tiles) + 1").replace("any(", "all(")
    assert explained("hand-length", hand=code).lines == ["return len(self._tiles) + 1"]
    verdict = explained("hand-has_a", hand=code)
    assert verdict.status == "failed" and verdict.lines[0].startswith("return all(")


def test_no_edit_goes_round_a_method_that_is_unwritten():
    code = edited("board", "return len(self._line) == 0", "pass")
    assert not explained("board-empty", board=code).proved
    assert not explained("board-extend", board=code).proved


def test_a_fault_in_an_earlier_class_names_its_notebook(tmp_path, monkeypatch):
    cell = {"cell_type": "code", "source": "", "metadata": {"nbgrader": {"grade_id": "domino"}}}
    (tmp_path / "01-domino.ipynb").write_text(json.dumps({"cells": [cell]}), encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    verdict = explained("hand-contains", domino=edited("domino", "sorted(", "list("))
    assert "The fault is in 01-domino.ipynb" in as_text(verdict)
    assert verdict.lines[0].startswith("return list([self.left")


def test_an_edit_that_doubles_a_list_for_ever_is_stopped():
    loop = "row = [1]\n        while len(row) < 2:\n            row += row\n        return 0"
    assert not explained("hand-length", hand=edited("hand", "return len(self._tiles)", loop)).passed


@pytest.mark.parametrize(
    ("ran", "told"),
    [
        (edited("domino", "        return self._left", "       return self._left"), "→  10"),
        (edited("domino", "@property", "@Property"), "last run of the answer cell failed"),
        (edited("domino", "domino", "Domino"), "a capital letter matters"),
    ],
    ids=["unreadable", "raises", "capital"],
)
def test_a_last_run_that_did_not_take_is_no_pass(monkeypatch, ran, told):
    history = SimpleNamespace(input_hist_raw=[MODELS["domino"], ran])
    namespace = live() | {"get_ipython": lambda: SimpleNamespace(history_manager=history)}
    monkeypatch.setattr(checking, "live_namespace", lambda: namespace)
    monkeypatch.setenv("NBGRADER_EXECUTION", "validate")
    with pytest.raises(AssertionError, match=told):
        checking.check("domino-ends")
    history.input_hist_raw.append(MODELS["domino"])
    checking.check("domino-ends")


@pytest.mark.parametrize(
    ("check", "old", "new"),
    [
        ("pig-winning", ">= self._target", ">= min(self._target, 100)"),
        ("play_pig-winning", ">= target", ">= min(target, 100)"),
        ("play_pig-prompt", "({scores[player]}, {turn_total})", "[{turn_total}, {scores[player]}]"),
        (
            "play_pig-prompt",
            "({scores[player]}, {turn_total})",
            "bank {turn_total}, turn {scores[player]}",
        ),
        (
            "game-blocked",
            "0 if self._pips(0) < self._pips(1) else 1",
            "self._pips(0) > self._pips(1)",
        ),
        ("game-out", "seat % 2", "seat % 2 == 1"),
        ("board-repr", "in self._line)", "in self._line[:6])"),
    ],
)
def test_a_visible_check_catches_what_only_a_rare_case_shows(monkeypatch, check, old, new):
    monkeypatch.setattr(faulty_line, "_BUDGET", 0)
    name = exercise_of(check)
    assert explained(check, **{name: edited(name, old, new)}).status == "failed"


@pytest.mark.parametrize(
    "harm",
    [
        "Path('notes.txt').unlink()",
        "open('notes.txt', 'w').close()",
        "Path('notes.txt').resolve().rename('moved.txt')",
        "__import__('shutil').rmtree('.')",
        "__import__('os').system('echo > notes.txt')",
    ],
)
def test_an_edit_never_touches_the_students_files(tmp_path, monkeypatch, harm):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("mine", encoding="utf-8")
    text = f"from pathlib import Path\ndef f():\n    {harm}\n"
    read = "open('notes.txt').read()"
    with Guard() as guard:
        first, second = Bench({}, ["f"]).run(Job(text, [UNCHANGED] * 2, [read, "f()"], 99), guard)
    assert first.observations[0].value == second.observations[0].value == "mine"
    assert [path.read_text(encoding="utf-8") for path in Path.cwd().iterdir()] == ["mine"]


def test_code_that_writes_a_file_is_searched_like_any_other(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    slip = "open('log.txt', 'a').close()\n        return self._rihgt"
    verdict = explained("domino-ends", domino=edited("domino", "return self._right", slip))
    assert verdict.proved and verdict.lines == ["return self._rihgt"]


def test_a_strategy_gets_its_line():
    answer = edited("pig_strategy", "return True", "return true")
    verdict = explained("pig_strategy-usable", pig_strategy=answer)
    assert verdict.proved and verdict.lines == ["return true"]


def test_a_right_line_is_not_marked_for_what_is_borrowed_below_it():
    mine = "def f(x):\n    y = max(x)\n    z = len(x)\n    return [y, z] + x.remove(y)"
    right = mine.replace("return [y, z] + x.remove(y)", "x.remove(y)\n    return [y, z] + x")
    edits = donors.edits(Code(mine, Clues(donors=[right])))
    assert [edit.lines for edit in edits if edit.applied_to(mine).strip() == right] == [(4,)]
