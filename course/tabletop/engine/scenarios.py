"""Runs scenarios: a few lines of Python, of which the last one's value is observed."""

import ast
import builtins
import random
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from types import CodeType
from typing import Any

from tabletop.engine.guard import Guard
from tabletop.engine.observation import STOPPED, Observation, as_data, observed_error
from tabletop.engine.rehearsal import rehearse
from tabletop.engine.state import Snapshot

# A scenario's statements. Scenarios share most of theirs, so each is compiled only once.
Compiled = tuple[CodeType, ...]

_STATEMENT_START = re.compile(r"\n(?=[^\s\])}#])")
# Past this much printing in one batch, only the start of each scenario's is kept.
_PRINTED_PER_BATCH = 2_000_000
_BUILTINS = dict(vars(builtins))


def compiled(scenario: str) -> Compiled:
    """Calling this ahead of a fork spares every child the work."""
    try:
        return tuple(map(compiled_statement, split_up(scenario)))
    except SyntaxError:
        return tuple(compiled_statement(ast.unparse(node)) for node in ast.parse(scenario).body)


def split_up(scenario: str) -> list[str]:
    """Split at each line that is not indented, which is wrong for a few rare statements."""
    return _STATEMENT_START.split(scenario)


@lru_cache(maxsize=10_000)
def compiled_statement(text: str) -> CodeType:
    try:
        return compile(text, "<scenario>", "eval", dont_inherit=True)
    except SyntaxError:
        return compile(text, "<scenario>", "exec", dont_inherit=True)


def observe(
    scenarios: Sequence[str], names: Mapping[str, Any], guard: Guard, remembers: bool = False
) -> list[Observation]:
    """Run each scenario with only `names` in scope, so a shadowed built-in changes nothing.

    Unless the answer `remembers`, no scenario leaves anything behind in it.
    """
    restore = Snapshot(() if remembers else names.values()).restore
    try:
        return observe_compiled(map(compiled, scenarios), names, guard, restore)
    finally:
        restore()


def observe_compiled(
    scenarios: Iterable[Compiled],
    names: Mapping[str, Any],
    guard: Guard,
    before_each: Callable[[], None] = lambda: None,
) -> list[Observation]:
    scope = {"rehearse": rehearse, **names, "__builtins__": _BUILTINS}
    observations = []
    printed = 0
    chance = random.getstate()
    random.seed(0)
    try:
        for statements in scenarios:
            before_each()
            seen = _observe_one(statements, scope.copy(), guard)
            printed += len(seen.printed)
            if printed > _PRINTED_PER_BATCH:
                seen = seen._replace(printed=seen.printed[:200])
            observations.append(seen)
            if seen.error == STOPPED:
                break
    finally:
        random.setstate(chance)
    return observations


def _observe_one(statements: Compiled, scope: dict[str, Any], guard: Guard) -> Observation:
    done: list[Any] = []
    try:
        value, kinds = guard.run(partial(_evaluate, statements, scope, done))
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        return observed_error(error, guard.output.take(), len(done) + 1)
    return Observation(value, guard.output.take(), kinds=kinds)


def _evaluate(statements: Compiled, scope: dict[str, Any], done: list[Any]) -> tuple[Any, str]:
    for code in statements:
        done.append(eval(code, scope))
    return as_data(done[-1])
