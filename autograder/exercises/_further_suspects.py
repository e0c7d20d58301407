"""The faulty versions of `fives` that only grading uses. Each docstring is told to the student."""

from typing import Any

from tabletop.exercises.test_fives.builds import WithList, shared


class NeverGives(WithList):
    """Its `count` adds to the score, but always returns 0."""

    def count(self, ends: Any) -> Any:
        super().count(ends)
        return 0


class NeverShrinks(WithList):
    """Its `draw` gives the top tile, but leaves it on the pile."""

    def draw(self) -> Any:
        return self.rest[0] if len(self) > 2 else None


class KeepsThree(WithList):
    """It keeps back three tiles."""

    def draw(self) -> Any:
        return self.rest.pop(0) if len(self) > 3 else None


class ExactOnly(WithList):
    """Only reaching the target exactly wins, and passing it does not."""

    won = property(lambda self: self.score == self.target)


class MissWipes(WithList):
    """A count that earns nothing sets the score back to 0."""

    def count(self, ends: Any) -> Any:
        if sum(ends) % 5 and not self.won:
            self.score = 0
        return super().count(ends)


class GoesOnScoring(WithList):
    """It goes on scoring after the game is won."""

    def count(self, ends: Any) -> Any:
        points = 0 if sum(ends) % 5 else sum(ends)
        self.score += points
        return points


class OnePile(WithList):
    """All players share the pile that was made last."""

    rest = property(lambda self: shared["rest"], lambda self, rest: shared.update(rest=rest))


class OneTarget(WithList):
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
