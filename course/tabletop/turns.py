"""Keeps the turns for lesson 10's `dice_game`, which has the rules.

It follows a chart and knows no rule of Pig, so that it is no answer to lesson 6.
Grading runs this text, so it imports nothing of the kit.
"""

from typing import Any

# After each step: the next one if it gave a false value, and if it gave a true one.
_CHART = {
    "_note": ("is_bust", "is_bust"),
    "is_bust": ("_add", "bust"),
    "_add": ("must_stop", "must_stop"),
    "must_stop": ("", "_finish_turn"),
    "may_hold": ("", "_finish_turn"),
}
_ABOUT_A_THROW = ("_note", "is_bust", "_add")


class turn_keeper:
    """Its `roll` and `hold` put each question to a method of a subclass."""

    def __init__(self, target: int = 50) -> None:
        self.target, self.scores = target, [0, 0]
        self._stand(0, None, [])

    def roll(self, face: int) -> None:
        self._follow("_note", face)

    def hold(self) -> None:
        self._follow("may_hold")

    def _follow(self, step: str, *face: int) -> None:
        step *= self.winner is None
        while step:
            answer = getattr(self, step)(*face if step in _ABOUT_A_THROW else ())
            step = _CHART[step][bool(answer)] if step in _CHART else ""

    def _stand(self, *state: Any) -> None:
        self.player, self.winner, self.throws, self.turn_total = *state, 0

    def _note(self, face: int) -> None:
        self.throws.append(face)

    def _add(self: Any, face: int) -> None:
        self.turn_total += self.points(face)

    def _finish_turn(self: Any) -> None:
        self.bank(self.turn_total)
        if max(0, self.target - self.scores[self.player]):
            self._next_turn()
        else:
            self._stand(self.player, self.player, self.throws)

    def _next_turn(self) -> None:
        self._stand(self.player ^ 1, self.winner, [])
