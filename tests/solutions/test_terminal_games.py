import re
from itertools import chain, cycle, product

import pytest

from tests.support.commands import boneyard

EVERY_MOVE = [f"{a} {b} {end}" for a, b, end in product(range(7), range(7), "lr") if a <= b]


def typing(monkeypatch, lines):
    lines = iter(lines)
    monkeypatch.setattr("builtins.input", lambda prompt: next(lines))


@pytest.mark.parametrize("against", ["computer", "person"])
def test_pig_is_played_to_a_win_and_repeats_with_a_seed(monkeypatch, tmp_path, against):
    def play():
        typing(monkeypatch, chain(["what?"], cycle(["", "y", "n"])))
        return boneyard(tmp_path, "play", "pig", "--seed=3", "--target=30", "--against", against)

    printed = play()
    assert "Press Enter to roll" in printed and re.search(r"Player \d wins with a score", printed)
    assert play() == printed


@pytest.mark.parametrize("options", [[], ["--against=person"], ["--partners", "--level=random"]])
def test_dominoes_is_played_to_its_end(monkeypatch, tmp_path, options):
    typing(monkeypatch, chain(["9 9", ""], cycle(EVERY_MOVE)))
    printed = boneyard(tmp_path, "play", "dominoes", "--seed=1", *options)
    assert "Not that one" in printed and re.search(r"wins? and scores? \d+|a draw", printed)


@pytest.mark.parametrize("name", ["pig", "dominoes"])
@pytest.mark.parametrize("leaving", [EOFError, KeyboardInterrupt])
def test_leaving_is_clean(monkeypatch, tmp_path, name, leaving):
    def leave(prompt):
        raise leaving

    monkeypatch.setattr("builtins.input", leave)
    assert boneyard(tmp_path, "play", name).endswith("Leaving the game.\n")
