"""Runs scenarios: a few lines of Python, of which the last one's value is observed."""

import ast
import builtins
import random
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from types import CodeType
from typing import Any

from tabletop.engine.guard import Guard
from tabletop.engine.observation import (
    STOPPED,
    Observation,
    as_data,
    observed_error,
    observed_value,
)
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
    wanted, observations = list(scenarios), list[Observation]()
    room, step = _PRINTED_PER_BATCH, 0

    def printed() -> str:
        nonlocal room
        room -= len(text := guard.output.take())
        return text if room >= 0 else text[:200]

    def evaluated(statements: Compiled) -> tuple[Any, str]:
        nonlocal step
        variables, value, step = scope.copy(), None, 1
        for code in statements:
            value = eval(code, variables)
            step += 1
        return as_data(value)

    # Entering the guard takes longer than many scenarios do, so only an error leaves it.
    def until_an_error() -> None:
        for statements in wanted[len(observations) :]:
            before_each()
            guard.renew()
            value, kinds = evaluated(statements)
            observations.append(observed_value(value, kinds, printed()))

    chance = random.getstate()
    random.seed(0)
    try:
        while len(observations) < len(wanted):
            try:
                guard.run(until_an_error)
            except KeyboardInterrupt:
                raise
            except BaseException as error:
                observations.append(observed_error(error, printed(), step))
                if observations[-1].error == STOPPED:
                    break
    finally:
        random.setstate(chance)
    # A stop may come just after the last one has ended.
    return observations[: len(wanted)]
