"""Mistakes in the `pig` class. Those that it shares with the loop have the loop's names."""

from typing import Any

from tabletop.exercises.play_pig import mistakes as loop
from tabletop.players.pig_moves import as_calls
from tabletop.verdicts.diagnosis import Case, Guide


def _after(case: Case, moves: str, look: str, options: str = "") -> Any:
    return case.value(f"g = pig({options})", *as_calls(moves), look)


def _winner(case: Case, moves: str) -> Any:
    return _after(case, moves, "g.winner", "target=10")


def _won(case: Case, then: str = "") -> Any:
    return _after(case, "65h" + then, "g.player, list(g.scores), g.turn_total", "target=10")


GUIDE = Guide()


@GUIDE.mistake("pig-*", "All games share one list of scores", "From variables to attributes")
def scores_shared(case: Case) -> object:
    """A list made in the class body, or as a default, exists once. Make one in `__init__`."""
    return case.holds("a = pig().scores", "type(a) is list and a is pig().scores")


@GUIDE.as_in(loop.GUIDE, "pig-bust")
def bust_wipes_bank(case: Case) -> object:
    return [_after(case, m, "g.scores[0]") for m in ("6hh", "6hh51")] == [6, 0]


@GUIDE.as_in(loop.GUIDE, "pig-bust")
def bust_keeps_turn(case: Case) -> object:
    return _after(case, "61", "g.player, g.turn_total") == [0, 0]


@GUIDE.as_in(loop.GUIDE, "pig-bust pig-hold")
def turn_total_not_reset(case: Case) -> object:
    return [1, 6] in [_after(case, m, "g.player, g.turn_total") for m in ("61", "6h")]


@GUIDE.as_in(loop.GUIDE, "pig-roll pig-hold")
def banked_twice(case: Case) -> object:
    return _after(case, "6h", "g.scores[0]") == 12


@GUIDE.as_in(loop.GUIDE, "pig-hold")
def bank_replaced(case: Case) -> object:
    return _after(case, "6hh4h", "g.scores[0]") == 4


@GUIDE.as_in(loop.GUIDE, "pig-winning")
def target_must_be_passed(case: Case) -> object:
    return (_winner(case, "65h"), _winner(case, "64h")) == (0, None)


@GUIDE.as_in(loop.GUIDE, "pig-winning")
def wins_before_banking(case: Case) -> object:
    return _winner(case, "66") is not None


@GUIDE.mistake("pig-winning", "The turn moves on after a winning hold")
def winner_loses_the_turn(case: Case) -> object:
    """A winning hold leaves `player` on the winner. Move on only when nobody has won."""
    return _won(case) == [1, [11, 0], 0] and _winner(case, "65h") is not None


@GUIDE.mistake("pig-finished", "Player 0's win is taken for no win")
def winner_zero_is_false(case: Case) -> object:
    """`if self.winner:` is false when the winner is player 0. Ask `is not None`."""
    return [_after(case, m, "g.turn_total", "target=10") for m in ("65h4", "h65h4")] == [4, 0]


@GUIDE.as_in(loop.GUIDE, "pig-finished")
def play_goes_on(case: Case) -> object:
    """Begin both `roll` and `hold` by returning if there is a winner."""
    return any(_won(case, then) != _won(case) for then in "41h")


@GUIDE.as_in(loop.GUIDE, "pig-players")
def two_players_only(case: Case) -> object:
    return [_after(case, m, "g.player", "players=3") for m in ("h", "hh")] == [1, 0]
