"""Runs scenarios: a few lines of Python, of which the last one's value is observed."""

import ast
import builtins
import random
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from types import CodeType
from typing import Any

from tabletop.engine.guard import Guard
from tabletop.engine.observation import STOPPED, Observation, observed_error, plain
from tabletop.engine.rehearsal import rehearse

_FILE = "<scenario>"
_RESULT = "_observed"
# Past this much printing in one batch, only the start of each scenario's is kept.
_PRINTED_PER_BATCH = 2_000_000
_BUILTINS = dict(vars(builtins))


@lru_cache(maxsize=40_000)
def compiled(scenario: str) -> CodeType:
    """A scenario's code. Calling this ahead of a fork spares every child the work."""
    tree = ast.parse(scenario)
    last = tree.body[-1]
    if isinstance(last, ast.Expr):
        target = ast.copy_location(ast.Name(_RESULT, ast.Store()), last)
        tree.body[-1] = ast.copy_location(ast.Assign([target], last.value), last)
    return compile(tree, _FILE, "exec", dont_inherit=True)


def observe(scenarios: Sequence[str], names: Mapping[str, Any], guard: Guard) -> list[Observation]:
    """Run each scenario with only `names` in scope, so a shadowed built-in changes nothing."""
    return observe_compiled(map(compiled, scenarios), names, guard)


def observe_compiled(
    scenarios: Iterable[CodeType],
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
        for code in scenarios:
            before_each()
            seen = _observe_one(code, dict(scope), guard)
            printed += len(seen.printed)
            if printed > _PRINTED_PER_BATCH:
                seen = seen._replace(printed=seen.printed[:200])
            observations.append(seen)
            if seen.error == STOPPED:
                break
    finally:
        random.setstate(chance)
    return observations


def _observe_one(code: CodeType, scope: dict[str, Any], guard: Guard) -> Observation:
    try:
        value = guard.run(partial(_evaluate, code, scope))
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        return observed_error(error, guard.output.take(), _step(error))
    return Observation(value, guard.output.take())


def _evaluate(code: CodeType, scope: dict[str, Any]) -> Any:
    exec(code, scope)
    return plain(scope.get(_RESULT))


def _step(error: BaseException) -> int:
    frames = traceback.walk_tb(error.__traceback__)
    return next((number for frame, number in frames if frame.f_code.co_filename == _FILE), 0)
