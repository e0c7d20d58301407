"""Finds out, on the reference, which scenarios can share one run of their set-up."""

import marshal
import pickle
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from tabletop.engine.guard import Guard
from tabletop.engine.scenarios import compiled_statement, split_up

SetUp = tuple[str, ...]

_SIMPLE = (type(None), bool, int, float, str)


class Look(NamedTuple):
    """A scenario's last statement, and its value as `plain` gives it."""

    scenario: str
    statement: str
    value: bytes


class Stop(NamedTuple):
    """What follows one set-up. `looks` change none of its `variables`, and `moves` do."""

    variables: list[str]
    looks: list[Look]
    moves: list[Look]


def plain(value: Any) -> bytes:
    """marshal calls no method of a value, and in this version equal values give equal bytes."""
    return marshal.dumps(value, 2)


def survey(scenarios: Iterable[str], names: Mapping[str, Any], guard: Guard) -> dict[SetUp, Stop]:
    """A scenario is left out if it prints, raises, or ends in anything but a simple value."""
    endings: dict[SetUp, dict[str, str]] = defaultdict(dict)
    for scenario in scenarios:
        *set_up, last = split_up(scenario)
        endings[tuple(set_up)][scenario] = last
    return {set_up: _stop(set_up, each, names, guard) for set_up, each in endings.items()}


def _stop(set_up: SetUp, endings: dict[str, str], names: Mapping[str, Any], guard: Guard) -> Stop:
    scope = _after(set_up, names)
    stop = Stop([name for name in scope if name not in names and name != "__builtins__"], [], [])
    before = _state(scope, stop)
    for scenario, last in endings.items():
        value = _value_of(last, scope)
        is_unchanged = _state(scope, stop) == before
        if guard.output.take():
            value, is_unchanged = None, False
        if value:
            (stop.looks if is_unchanged else stop.moves).append(Look(scenario, last, value))
        if not is_unchanged:
            scope = _after(set_up, names)
    return stop


def _after(set_up: SetUp, names: Mapping[str, Any]) -> dict[str, Any]:
    scope = dict(names)
    for statement in set_up:
        eval(compiled_statement(statement), scope)
    return scope


def _state(scope: Mapping[str, Any], stop: Stop) -> bytes:
    return pickle.dumps([scope[name] for name in stop.variables])


def _value_of(last: str, scope: dict[str, Any]) -> bytes | None:
    try:
        value = eval(compiled_statement(last), scope)
    except Exception:
        return None
    # An assignment has no value to note.
    is_expression = value is not None or _is_expression(last)
    return plain(value) if is_expression and _is_simple(value) else None


def _is_expression(statement: str) -> bool:
    try:
        compile(statement, "<scenario>", "eval")
    except SyntaxError:
        return False
    return True


def _is_simple(value: object) -> bool:
    if type(value) is list or type(value) is tuple:
        return all(map(_is_simple, value))
    return type(value) in _SIMPLE
