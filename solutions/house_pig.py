"""Pig for two, written to be inherited from, and one set of house rules for it."""

from __future__ import annotations


class dice_game:
    """Each rule has a method of its own, so that a subclass can change it.

    >>> g = dice_game()
    >>> g.roll(6); g.hold(); g.roll(4)
    >>> g
    Scores [6, 0], turn total 4
    """

    def __init__(self, target: int = 50) -> None:
        self.target = target
        self.scores = [0, 0]
        self.player = 0
        self.turn_total = 0
        self.throws: list[int] = []
        self.winner: int | None = None

    def __repr__(self) -> str:
        return f"Scores {self.scores}, turn total {self.turn_total}"

    def roll(self, face: int) -> None:
        if self.winner is None:
            self.throws.append(face)
            if self.is_bust(face):
                self.bust()
            else:
                self.turn_total += self.points(face)
                if self.must_stop():
                    self._finish_turn()

    def hold(self) -> None:
        if self.winner is None and self.may_hold():
            self._finish_turn()

    def is_bust(self, face: int) -> bool:
        return face == 1

    def points(self, face: int) -> int:
        return face

    def must_stop(self) -> bool:
        return False

    def may_hold(self) -> bool:
        return True

    def bust(self) -> None:
        self._next_turn()

    def bank(self, points: int) -> None:
        self.scores[self.player] += points

    def _finish_turn(self) -> None:
        self.bank(self.turn_total)
        if self.scores[self.player] >= self.target:
            self.winner = self.player
            self.turn_total = 0
        else:
            self._next_turn()

    def _next_turn(self) -> None:
        self.turn_total = 0
        self.throws = []
        self.player = 1 - self.player


class house_pig(dice_game):
    """Pig, with the rules on one card of the deck that `boneyard learn` deals from.

    >>> g = house_pig()
    >>> g.roll(4); g.roll(4); g.hold()
    >>> g
    House rules. Scores [15, 0], turn total 0
    """

    my_id = "teacher"

    def __repr__(self) -> str:
        return "House rules. " + super().__repr__()

    def points(self, face: int) -> int:
        is_pair = self.throws[-2:] == [face, face]
        return super().points(face) + (3 if is_pair else 0)

    def may_hold(self) -> bool:
        return self.turn_total >= 7

    def bank(self, points: int) -> None:
        super().bank(points + 4 if points >= 11 else points)
