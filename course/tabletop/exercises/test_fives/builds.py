"""Right versions of `fives`, built in three ways, and the suspects. Reading on spoils the hunt.

A check sends this text to run beside the student's tests, so it imports nothing of the kit.
"""

from collections import deque
from typing import Any

# What a suspect wrongly shares between its objects. It is emptied before each test.
shared: dict[str, Any] = {}


class WithList:
    def __init__(self, tiles: Any, target: int = 50) -> None:
        self.rest, self.target, self.score = list(tiles), target, 0

    def __len__(self) -> int:
        return len(self.rest)

    @property
    def won(self) -> Any:
        return self.score >= self.target

    def draw(self) -> Any:
        return self.rest.pop(0) if len(self) > 2 else None

    def count(self, ends: Any) -> Any:
        points = 0 if self.won or sum(ends) % 5 else sum(ends)
        self.score += points
        return points


class WithIndex(WithList):
    drawn = 0

    def __len__(self) -> int:
        return len(self.rest) - self.drawn

    def draw(self) -> Any:
        for tile in self.rest[self.drawn : -2]:
            self.drawn += 1
            return tile
        return None


class CountingDown:
    def __init__(self, tiles: Any, target: int = 50) -> None:
        self.queue, self.goal, self.needed = deque(tiles), target, target

    def __len__(self) -> int:
        return len(self.queue)

    @property
    def score(self) -> int:
        return self.goal - self.needed

    @property
    def won(self) -> bool:
        return self.needed <= 0

    def draw(self) -> Any:
        return None if len(self.queue) < 3 else self.queue.popleft()

    def count(self, ends: Any) -> int:
        before, (multiples, spare) = self.score, divmod(sum(ends), 5)
        if self.needed > 0 and not spare:
            self.needed -= 5 * multiples
        return self.score - before


class AlwaysWrong(WithList):
    """Any test that asserts something true of a right version fails on this one."""

    def __init__(self, tiles: Any, target: int = 50) -> None:
        self.right = WithList(tiles, target)

    def __len__(self) -> int:
        return len(self.right) + 1

    score = property(lambda self: self.right.score - 1001)
    won = property(lambda self: not self.right.won)

    def draw(self) -> Any:
        return None if self.right.draw() else (9, 9)

    def count(self, ends: Any) -> Any:
        return 0 if self.right.count(ends) else 1


class Ash(WithList):
    """It draws from the bottom of the pile."""

    def draw(self) -> Any:
        return self.rest.pop() if len(self) > 2 else None


class Birch(WithList):
    """It scores any total, and not only a multiple of five."""

    def count(self, ends: Any) -> Any:
        points = 0 if self.won else sum(ends)
        self.score += points
        return points


class Cedar(WithList):
    """It keeps back only one tile."""

    def draw(self) -> Any:
        return self.rest.pop(0) if len(self) > 1 else None


class Elm(WithList):
    """Reaching the target exactly does not win."""

    won = property(lambda self: self.score > self.target)


class Hazel(WithList):
    """Each new score replaces the last."""

    def count(self, ends: Any) -> Any:
        points = super().count(ends)
        self.score = points or self.score
        return points


class Larch(WithList):
    """A draw that is refused still takes a tile away."""

    def draw(self) -> Any:
        if (tile := super().draw()) is None:
            del self.rest[:1]
        return tile


class Maple(WithList):
    """It draws from the caller's own list."""

    def __init__(self, tiles: Any, target: int = 50) -> None:
        super().__init__(tiles, target)
        self.rest = tiles if isinstance(tiles, list) else self.rest


class Rowan(WithList):
    """All players share one score."""

    score = property(lambda self: shared["score"], lambda self, score: shared.update(score=score))
