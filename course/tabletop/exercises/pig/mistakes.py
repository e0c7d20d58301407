"""Mistakes in the `pig` class. Those that it shares with the loop have the loop's names."""

from dataclasses import replace
from typing import Any

from tabletop.exercises.play_pig import mistakes as loop
from tabletop.players.pig_moves import as_calls
from tabletop.verdicts.diagnosis import Case, Guide, Mistake

_LOOP = {mistake.id: mistake for mistake in loop.MISTAKES}


def _after(case: Case, moves: str, look: str, options: str = "") -> Any:
    return case.value(f"g = pig({options})", *as_calls(moves), look)


def _winner(case: Case, moves: str) -> Any:
    return _after(case, moves, "g.winner", "target=10")


def _won(case: Case, then: str = "") -> Any:
    return _after(case, "65h" + then, "g.player, list(g.scores), g.turn_total", "target=10")


MISTAKES = [
    Mistake(
        "scores-shared",
        "pig-*",
        "All games share one list of scores",
        "A list made in the class body, or as a default, exists once. Make one in `__init__`.",
        lambda case: case.holds("a = pig().scores", "type(a) is list and a is pig().scores"),
        "From variables to attributes",
    ),
    replace(
        _LOOP["bust-wipes-bank"],
        checks="pig-bust",
        sign=lambda case: [_after(case, m, "g.scores[0]") for m in ("6hh", "6hh51")] == [6, 0],
    ),
    replace(
        _LOOP["bust-keeps-turn"],
        checks="pig-bust",
        sign=lambda case: _after(case, "61", "g.player, g.turn_total") == [0, 0],
    ),
    replace(
        _LOOP["turn-total-not-reset"],
        checks="pig-bust pig-hold",
        sign=lambda case: (
            [1, 6] in [_after(case, m, "g.player, g.turn_total") for m in ("61", "6h")]
        ),
    ),
    replace(
        _LOOP["banked-twice"],
        checks="pig-roll pig-hold",
        sign=lambda case: _after(case, "6h", "g.scores[0]") == 12,
    ),
    replace(
        _LOOP["bank-replaced"],
        checks="pig-hold",
        sign=lambda case: _after(case, "6hh4h", "g.scores[0]") == 4,
    ),
    replace(
        _LOOP["target-must-be-passed"],
        checks="pig-winning",
        sign=lambda case: (_winner(case, "65h"), _winner(case, "64h")) == (0, None),
    ),
    replace(
        _LOOP["wins-before-banking"],
        checks="pig-winning",
        sign=lambda case: _winner(case, "66") is not None,
    ),
    Mistake(
        "winner-loses-the-turn",
        "pig-winning",
        "The turn moves on after a winning hold",
        "A winning hold leaves `player` on the winner. Move on only when nobody has won.",
        lambda case: _won(case) == [1, [11, 0], 0] and _winner(case, "65h") is not None,
    ),
    Mistake(
        "winner-zero-is-false",
        "pig-finished",
        "Player 0's win is taken for no win",
        "`if self.winner:` is false when the winner is player 0. Ask `is not None`.",
        lambda case: (
            [_after(case, m, "g.turn_total", "target=10") for m in ("65h4", "h65h4")] == [4, 0]
        ),
    ),
    replace(
        _LOOP["play-goes-on"],
        checks="pig-finished",
        hint="Begin both `roll` and `hold` by returning if there is a winner.",
        sign=lambda case: any(_won(case, then) != _won(case) for then in "41h"),
    ),
    replace(
        _LOOP["two-players-only"],
        checks="pig-players",
        sign=lambda case: [_after(case, m, "g.player", "players=3") for m in ("h", "hh")] == [1, 0],
    ),
]
GUIDE = Guide(MISTAKES, "pig()", {"pig-roll": "roll", "pig-hold": "hold"})
