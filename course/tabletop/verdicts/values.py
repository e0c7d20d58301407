"""Reads an observation's plain data back into values, and says how two of them differ."""

import ast
import cmath
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from tabletop.engine.observation import DEEPEST

# Rounding leaves numbers like 0.1 + 0.2 - 0.3 where 0 is meant.
NEARLY_ZERO = 1e-12
_SEQUENCES = {"l": "list", "t": "tuple", "q": "deque", "a": "array"}
_UNORDERED = ("dict", "set", "dataclass")

_LONGEST = 600
_BRACKETS = {
    "list": "[{}]",
    "tuple": "({})",
    "deque": "deque([{}])",
    "array": "array([{}])",
    "dict": "{{{}}}",
    "set": "{{{}}}",
}
# Calls that scenarios add so that any right answer passes. They mean nothing to a reader.
_WRAPPERS = ("bool", "list", "str")


class Compound(NamedTuple):
    """Any value but a number, text or None. A dictionary's items, and a dataclass's, are pairs.

    `name` is the class of a dataclass, or of an "object", of which nothing else is known.
    """

    kind: str
    items: tuple[Any, ...] = ()
    name: str = ""


def value_of(data: Any, kinds: str = "") -> Any:
    """`data` comes from the student's process, so it may be of any shape."""
    return _value(data, iter(kinds), 0)


def parts_within(value: Any) -> Iterator[Any]:
    """The value, and all that it holds at any depth."""
    yield value
    if isinstance(value, Compound):
        for item in value.items:
            yield from parts_within(item)


def agree(owed: Any, seen: Any, exact: bool, tolerance: float) -> bool:
    """Unless `exact`, any sequence passes for another, and so do 1, 1.0 and True."""
    if not (isinstance(owed, Compound) and isinstance(seen, Compound)):
        return (not exact or type(owed) is type(seen)) and _close(owed, seen, tolerance)
    alike = not exact and {owed.kind, seen.kind}.issubset(_SEQUENCES.values())
    if not (alike or owed.kind == seen.kind) or len(owed.items) != len(seen.items):
        return False
    if owed.kind not in _UNORDERED:
        pairs = zip(owed.items, seen.items, strict=True)
        return owed.name == seen.name and all(agree(a, b, exact, tolerance) for a, b in pairs)
    # In the same order, each item's match is nearly always the first that is tried.
    left = sorted(seen.items, key=repr)
    for item in sorted(owed.items, key=repr):
        at = next((n for n, each in enumerate(left) if agree(item, each, exact, tolerance)), None)
        if at is None:
            return False
        del left[at]
    return True


def _close(owed: Any, seen: Any, tolerance: float) -> bool:
    types = {type(owed), type(seen)}
    if types <= {int, float, complex} and types != {int}:
        with suppress(OverflowError):
            near = cmath.isclose(owed, seen, rel_tol=tolerance, abs_tol=tolerance and NEARLY_ZERO)
            return near or (cmath.isnan(owed) and cmath.isnan(seen))
    return bool(owed == seen)


def _value(data: Any, kinds: Iterator[str], depth: int) -> Any:
    if not isinstance(data, list | dict):
        return data

    def each(items: list[Any]) -> tuple[Any, ...]:
        return tuple(_value(item, kinds, depth + 1) for item in items)

    def pairs(items: list[Any]) -> tuple[Compound, ...]:
        return tuple(Compound("pair", each([key, value])) for key, value in items)

    with suppress(TypeError, ValueError, OverflowError):
        match data if depth <= DEEPEST else None:
            case list(items):
                return Compound(_SEQUENCES.get(next(kinds, "l"), "list"), each(items))
            case {"dict": list(items)}:
                return Compound("dict", pairs(items))
            case {"set": list(items)}:
                return Compound("set", each(items))
            case {"dataclass": str(name), "fields": list(items)}:
                return Compound("dataclass", pairs(items), name)
            case {"int": str(digits)}:
                return int(digits, 16)
            case {"float": str(text)}:
                return float(text)
            case {"bytes": str(digits)}:
                return bytes.fromhex(digits)
            case {"complex": list(parts)}:
                return complex(*each(parts))
            case {"object": str(name)}:
                return Compound("object", name=name)
    return Compound("object", name="unreadable")


class Difference(NamedTuple):
    should: str
    was: str
    where: str = ""


def shown(data: Any, kinds: str = "") -> str:
    """An observation's value, as Python shows it."""
    return as_text(value_of(data, kinds))


def as_text(value: Any) -> str:
    text = _text(value)
    return text if len(text) <= _LONGEST else text[:_LONGEST] + "…"


@lru_cache(maxsize=1000)
def labels_in(scenario: str) -> tuple[str, ...]:
    """If the scenario ends in several expressions, as in `g.player, g.scores`: each of them."""
    match ast.parse(scenario).body[-1:]:
        case [ast.Expr(ast.Tuple(parts))] if not any(isinstance(p, ast.Starred) for p in parts):
            return tuple(ast.unparse(_unwrapped(part)) for part in parts)
    return ()


def _unwrapped(node: ast.expr) -> ast.expr:
    match node:
        case ast.Call(ast.Name(name), [inner], []) if name in _WRAPPERS:
            return inner
        case ast.ListComp(element, [ast.comprehension(ast.Name(item), inner, [])]):
            return inner if ast.unparse(element) == f"str({item})" else node
    return node


def _text(value: Any) -> str:
    match value:
        case Compound("object", _, name):
            return f"<{name} object>"
        case Compound("dataclass", fields, name):
            return f"{name}({', '.join(f'{f.items[0]}={_text(f.items[1])}' for f in fields)})"
        case Compound("pair", (key, item)):
            return f"{_text(key)}: {_text(item)}"
        case Compound("tuple", (item,)):
            return f"({_text(item)},)"
        case Compound("set", ()):
            return "set()"
        case Compound(kind, items):
            return _BRACKETS[kind].format(", ".join(map(_text, items[:_LONGEST])))
        case int() if value.bit_length() > 2000:
            return f"a number of about {value.bit_length() * 0.30103:.0f} digits"
    return repr(value)
