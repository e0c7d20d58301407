"""A disagreement with the reference, in words."""

import ast
from functools import lru_cache
from typing import Any, NamedTuple

from tabletop.verdicts.values import Compound, value_of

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
