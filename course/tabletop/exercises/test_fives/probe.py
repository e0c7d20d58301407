"""Runs one of a student's tests on versions of `fives`. A check sends this text to run beside it.

A test sees one front class whichever version is behind it, with no source and no private field
to tell them apart. Each call also goes to a right version, so that a failure counts as a catch
only if the test was really given a wrong answer.
"""

import dis
import random
import sys
from collections.abc import Callable
from typing import Any

MOST_CALLS = 5_000


def tests_in(namespace: dict[str, Any]) -> list[str]:
    return [name for name, each in namespace.items() if name.startswith("test") and callable(each)]


def students_globals(scope: dict[str, Any], name: str) -> dict[str, Any]:
    """Where the function `name` was defined, or else the notebook's globals."""
    found: dict[str, Any] = getattr(scope.get(name), "__globals__", vars(sys.modules["__main__"]))
    return found


class NotBuilt(AttributeError):
    """The kit has no `draw_for`, since mending that is the student's task."""


class Witness:
    """Notes whether a version gave a wrong answer, and the lists that it was lent."""

    def __init__(self, version: Any, right: Any) -> None:
        self._version, self._right = version, right
        self.calls = 0
        self.misled = False
        self.lent: dict[int, tuple[list[Any], list[Any]]] = {}

    def make(self, tiles: list[Any], target: int) -> Callable[[str, list[Any]], Any]:
        self.lent.setdefault(id(tiles), (tiles, list(tiles)))
        right, on_trial = self._right(tiles, target), self._version(tiles, target)

        def reply(question: str, ends: list[Any]) -> Any:
            self.calls += 1
            if self.calls > MOST_CALLS:
                raise AssertionError(f"it made over {MOST_CALLS} calls, so a loop may never end")
            before, answer = list(tiles), on_trial(question, ends)
            self.misled |= answer != right(question, ends) or tiles != before
            return answer

        return reply


def front(version: Any, draw_for: Any = None) -> type:
    """The class for a version, which is as in `builds`. Only grading gives a `draw_for`."""
    behind: dict[int, Any] = {}

    def asking(question: str) -> Callable[[Any], Any]:
        return lambda self: behind[id(self)](question, [])

    class fives:
        """A right `fives`, to try things on: `fives([(1, 2), (3, 4), (5, 6)]).draw()`."""

        __slots__ = ()
        __len__, draw = asking("len"), asking("draw")
        score, won = property(asking("score")), property(asking("won"))

        def __init__(self, tiles: Any, target: int = 50) -> None:
            behind[id(self)] = version(tiles if isinstance(tiles, list) else list(tiles), target)

        def count(self, ends: Any) -> Any:
            return behind[id(self)]("count", list(ends))

        def draw_for(self, ends: Any) -> Any:
            if draw_for is None:
                raise NotBuilt("`draw_for` comes with the class in “Someone else's code”: run that")
            return draw_for(self, ends)

    fives.__qualname__ = "fives"
    return fives


def asserts(test: Any) -> bool:
    steps = dis.get_instructions(test) if hasattr(test, "__code__") else []
    return any("ASSERTION" in step.opname or "AssertionError" in step.argrepr for step in steps)


def run_on(namespace: dict[str, Any], name: str, version: Any, scope: dict[str, Any]) -> bool:
    """Does this test catch this version? If it fails and was not misled, its error is raised.

    Where there is no `draw_for`, a test is judged as far as its first call of that.
    """
    witness = Witness(version, scope["right"])
    theirs, test = namespace.get("fives"), namespace[name]
    namespace["fives"] = front(witness.make, scope.get("draw_for"))
    scope["shared"].clear()
    random.seed(0)
    try:
        test()
    except NotBuilt:
        scope["cut_short"] = True
    except Exception as error:
        if not witness.misled:
            raise
        return isinstance(error, AssertionError) or asserts(test)
    finally:
        namespace["fives"] = theirs
        # A suspect may have drawn from a list that all their tests use.
        for tiles, as_lent in witness.lent.values():
            tiles[:] = as_lent
    return False


def catches(
    namespace: dict[str, Any], name: str, scope: dict[str, Any], suspects: list[str]
) -> tuple[list[str], bool]:
    """The suspects that a test catches, and whether it was cut short.

    It must pass on a right version every time, before them and after.
    """
    versions = scope | scope["VERSIONS"]
    trials = ["right", "right", *suspects, "right"]
    caught = [each for each in trials if run_on(namespace, name, versions[each], scope)]
    return caught, "cut_short" in scope
