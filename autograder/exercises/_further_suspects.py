"""The faulty versions of `fives` that only grading uses. Each docstring is told to the student."""

from itertools import islice
from typing import Any

from tabletop.exercises.test_fives.builds import shared


def draw_for(f: Any, ends: Any) -> list[Any]:
    """For the tests that use it. A suspect's pile may never run out."""
    drawn = []
    for tile in islice(iter(f.draw, None), 1000):
        drawn.append(tile)
        if tile[0] in ends or tile[1] in ends:
            break
    return drawn


class Plain:
    def __init__(self, tiles: Any, target: int) -> None:
        self.rest, self.target, self.score = list(tiles), target, 0

    def __call__(self, question: str, ends: Any) -> Any:
        if question in ("score", "won"):
            return getattr(self, question)
        return self.count(ends) if question == "count" else getattr(self, question)()

    def len(self) -> int:
        return len(self.rest)

    @property
    def won(self) -> Any:
        return self.score >= self.target

    def draw(self) -> Any:
        return self.rest.pop(0) if len(self.rest) > 2 else None

    def count(self, ends: Any) -> Any:
        points = 0 if self.won or sum(ends) % 5 else sum(ends)
        self.score += points
        return points


class NeverGives(Plain):
    """Its `count` adds to the score, but always returns 0."""

    def count(self, ends: Any) -> Any:
        super().count(ends)
        return 0


class NeverShrinks(Plain):
    """Its `draw` gives the top tile, but leaves it on the pile."""

    def draw(self) -> Any:
        return self.rest[0] if len(self.rest) > 2 else None


class KeepsThree(Plain):
    """It keeps back three tiles."""

    def draw(self) -> Any:
        return self.rest.pop(0) if len(self.rest) > 3 else None


class ExactOnly(Plain):
    """Only reaching the target exactly wins, and passing it does not."""

    won = property(lambda self: self.score == self.target)


class MissWipes(Plain):
    """A count that earns nothing sets the score back to 0."""

    def count(self, ends: Any) -> Any:
        if sum(ends) % 5 and not self.won:
            self.score = 0
        return super().count(ends)


class GoesOnScoring(Plain):
    """It goes on scoring after the game is won."""

    def count(self, ends: Any) -> Any:
        points = 0 if sum(ends) % 5 else sum(ends)
        self.score += points
        return points


class OnePile(Plain):
    """All players share the pile that was made last."""

    rest = property(lambda self: shared["rest"], lambda self, rest: shared.update(rest=rest))


class OneTarget(Plain):
    """All players share the target that was set last."""

    target = property(
        lambda self: shared["target"], lambda self, target: shared.update(target=target)
    )


BY_KIND = {
    "ordinary": ["NeverGives", "NeverShrinks"],
    "boundary": ["KeepsThree", "ExactOnly"],
    "memory": ["MissWipes", "GoesOnScoring"],
    "sharing": ["OnePile", "OneTarget"],
}
