"""The kinds of house rule: each one's words, and the method that makes it so.

A card's three rules come from three different parts of the game, so no two of them decide the
same thing, and `dice_game` fixes the order in which they apply.
"""

import textwrap
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from solutions.house_pig import dice_game

# The name of a kind, and its numbers.
Rule = tuple[str, tuple[int, ...]]


class RuleKind(NamedTuple):
    """`words` and `method` have a place for each number, which is drawn from its range."""

    part: str
    ranges: Sequence[range]
    words: str
    method: str


_FLOOR = "A score never goes below 0."
_BY_ITSELF = "your turn ends by itself, and is banked as if you had held."
# fmt: off
KINDS = {
    "bust face": RuleKind("going bust", [range(2, 7)],
        "A {0} is the face that busts. A 1 no longer does, and is worth one point.", """
        def is_bust(self, face):
            return face == {0}"""),
    "repeats": RuleKind("going bust", [range(2, 4)],
        "You also go bust when one face has come up {0} times in your turn, in a row or not.", """
        def is_bust(self, face):
            return super().is_bust(face) or self.throws.count(face) >= {0}"""),
    "greed": RuleKind("going bust", [range(2, 5), range(7, 13)],
        "A {0} busts too, if your turn total was already {1} or more before that throw.", """
        def is_bust(self, face):
            return super().is_bust(face) or (face == {0} and self.turn_total >= {1})"""),
    "wild face": RuleKind("points", [range(2, 6), range(7, 13)],
        "A {0} is worth {1} points, and not {0}.", """
        def points(self, face):
            return {1} if face == {0} else super().points(face)"""),
    "run": RuleKind("points", [range(2, 10)],
        "A throw that is exactly one higher than your throw just before it, in the same turn, "
        "is worth {0} extra points.", """
        def points(self, face):
            is_run = self.throws[-2:] == [face - 1, face]
            return super().points(face) + ({0} if is_run else 0)"""),
    "pair": RuleKind("points", [range(2, 10)],
        "A throw that is the same as your throw just before it, in the same turn, is worth {0} "
        "extra points.", """
        def points(self, face):
            is_pair = self.throws[-2:] == [face, face]
            return super().points(face) + ({0} if is_pair else 0)"""),
    "few throws": RuleKind("holding", [range(3, 6)],
        "After {0} throws with no bust, " + _BY_ITSELF, """
        def must_stop(self):
            return len(self.throws) >= {0}"""),
    "ceiling": RuleKind("holding", [range(10, 18)],
        "When a throw brings your turn total to {0} or more, " + _BY_ITSELF, """
        def must_stop(self):
            return self.turn_total >= {0}"""),
    "minimum": RuleKind("holding", [range(5, 11)],
        "You may hold only with a turn total of {0} or more. A hold before that does nothing, and "
        "it is still your turn.", """
        def may_hold(self):
            return self.turn_total >= {0}"""),
    "fine": RuleKind("after a bust", [range(2, 10)],
        "Going bust also takes {0} points off your score. " + _FLOOR, """
        def bust(self):
            self.scores[self.player] = max(0, self.scores[self.player] - {0})
            super().bust()"""),
    "exact landing": RuleKind("banking", [range(3, 12)],
        "You must reach the target exactly. If banking would take you past it, you bank nothing, "
        "and {0} points come off your score. " + _FLOOR, """
        def bank(self, points):
            if self.scores[self.player] + points > self.target:
                points = -min({0}, self.scores[self.player])
            super().bank(points)"""),
    "swap": RuleKind("banking", [range(4, 9)],
        "If you bank at least one point, and your new score is a multiple of {0} and is short of "
        "the target, you and the other player swap scores.", """
        def bank(self, points):
            super().bank(points)
            mine = self.scores[self.player]
            if points > 0 and mine % {0} == 0 and mine < self.target:
                self.scores.reverse()"""),
    "bump": RuleKind("banking", [range(3, 12)],
        "If you bank at least one point, and your new score equals the other player's, {0} points "
        "come off theirs. " + _FLOOR, """
        def bank(self, points):
            super().bank(points)
            other = 1 - self.player
            if points > 0 and self.scores[other] == self.scores[self.player]:
                self.scores[other] = max(0, self.scores[other] - {0})"""),
    "big turn": RuleKind("banking", [range(8, 14), range(2, 8)],
        "When you bank a turn total of {0} or more, you get {1} extra points.", """
        def bank(self, points):
            super().bank(points + {1} if points >= {0} else points)"""),
    "toll": RuleKind("banking", [range(2, 6)],
        "Banking costs a toll: you get {0} points less than your turn total, or nothing if it is "
        "{0} or less.", """
        def bank(self, points):
            super().bank(max(0, points - {0}))"""),
    "head start": RuleKind("starting", [range(3, 16)],
        "Player 1, who goes second, starts a new game with a score of {0}.", """
        def __init__(self, target=50):
            super().__init__(target)
            self.scores[1] = {0}"""),
}
# fmt: on


def methods_for(rules: Sequence[Rule]) -> str:
    """The methods of a right answer, indented for its class."""
    texts = (textwrap.dedent(KINDS[kind].method).format(*numbers) for kind, numbers in rules)
    return textwrap.indent("\n".join(texts), "    ")


@cache
def class_for(rules: tuple[Rule, ...]) -> type[dice_game]:
    scope = {"dice_game": dice_game}
    exec(f"class house_pig(dice_game):\n    pass\n{methods_for(rules)}", scope)
    return scope["house_pig"]
