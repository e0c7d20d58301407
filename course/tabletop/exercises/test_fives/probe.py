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


class Witness:
    """Notes whether a version gave a wrong answer, and the lists that it was lent."""

    def __init__(self) -> None:
        self.calls = 0
        self.misled = False
        self.lent: dict[int, tuple[list[Any], list[Any]]] = {}
        # For each front object: a right version, the one on trial, and the list given to both.
        self.behind: dict[int, tuple[Any, Any, list[Any]]] = {}

    def ask(self, front: object, question: Callable[[Any], Any]) -> Any:
        self.calls += 1
        if self.calls > MOST_CALLS:
            raise AssertionError(f"it made more than {MOST_CALLS} calls, so a loop may never end")
        right, on_trial, tiles = self.behind[id(front)]
        before, answer = list(tiles), question(on_trial)
        self.misled |= answer != question(right) or tiles != before
        return answer


def front(version: type, right: type, witness: Witness) -> type:
    def asking(question: Callable[[Any], Any]) -> Callable[[Any], Any]:
        return lambda self: witness.ask(self, question)

    class fives:
        __slots__ = ()
        __len__ = asking(len)
        draw = asking(lambda each: each.draw())
        score = property(asking(lambda each: each.score))
        won = property(asking(lambda each: each.won))

        def __init__(self, tiles: Any, target: int = 50) -> None:
            tiles = tiles if isinstance(tiles, list) else list(tiles)
            witness.lent.setdefault(id(tiles), (tiles, list(tiles)))
            witness.behind[id(self)] = right(tiles, target), version(tiles, target), tiles

        def count(self, ends: Any) -> Any:
            ends = list(ends)
            return witness.ask(self, lambda each: each.count(ends))

    fives.__qualname__ = "fives"
    return fives


def asserts(test: Any) -> bool:
    steps = dis.get_instructions(test) if hasattr(test, "__code__") else []
    return any("ASSERTION" in step.opname or "AssertionError" in step.argrepr for step in steps)


def run_on(namespace: dict[str, Any], name: str, version: type, right: type) -> bool:
    """Does this test catch this version? If it fails and was not misled, its error is raised."""
    witness, theirs, test = Witness(), namespace.get("fives"), namespace[name]
    namespace["fives"] = front(version, right, witness)
    random.seed(0)
    try:
        test()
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
) -> list[str]:
    """The suspects that a test catches. It must pass on the right versions, before and after."""
    caught, right = [], scope["WithList"]
    run_on(namespace, name, scope["WithIndex"], right)
    run_on(namespace, name, scope["CountingDown"], right)
    for suspect in suspects:
        scope["shared"].clear()
        if run_on(namespace, name, scope[suspect], right):
            caught.append(suspect)
    run_on(namespace, name, right, right)
    return caught
