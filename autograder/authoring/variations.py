"""Makes more scenarios out of an exercise's own, to learn whether an edit changes anything."""

import ast
import re
from collections.abc import Iterator, Sequence
from random import Random
from textwrap import indent
from typing import Any

from tabletop.notebooks import global_names

_MOST_SCENARIOS, _MOST_VARIATIONS, _MOST_ENDINGS = 60, 300, 6
_IDLE_MINUS = re.compile(r"--(?=\d)|-(?=0\b(?!\.))")
_START = """def _public(value, depth=0):
    if depth < 3 and hasattr(value, "__dict__") and not callable(value):
        return {k: _public(v, depth + 1) for k, v in vars(value).items() if k[0] != "_"}
    return [_public(x, depth + 1) for x in value] if depth < 3 and type(value) is list else value
_seen = []"""
_STEP = """if True:
    try:
        _ = None
{}
    except Exception as _error:
        _ = type(_error).__name__
    _seen.append(_public([_, *map(globals().get, {})]))"""


def variations(scenarios: Sequence[str], model: str) -> list[list[str]]:
    """The statements of each, shortest first. Each goes on with other scenarios' last lines."""
    chance = Random(0)
    parsed = [ast.parse(each) for each in _some(chance, scenarios, _MOST_SCENARIOS)]
    known = {x.value for tree in [*parsed, ast.parse(model)] for x in _constants(tree)}
    numbers = {n + step for n in known if isinstance(n, int | float) for step in (-1, 0, 1)}
    texts = {x.value for tree in parsed for x in _constants(tree) if isinstance(x.value, str)}
    pools: dict[type, list[Any]] = {str: sorted({"", *texts}), int: sorted({-1, 0, 1, *numbers})}
    pools[float] = pools[int] = [*pools[int], 0.5]
    endings = [ast.unparse(each) for tree in parsed for each in tree.body[-1:]]
    variables = {name for tree in parsed for name in global_names(ast.unparse(tree))[0]}
    made = [_IDLE_MINUS.sub("", text) for tree in parsed for text in _varied(tree, pools)]
    found = []
    for text in sorted(_some(chance, made, _MOST_VARIATIONS), key=len):
        lacking = variables - global_names(text)[0]
        more = [each for each in endings if not global_names(each)[1] & lacking]
        found.append([*map(ast.unparse, ast.parse(text).body), *_some(chance, more, _MOST_ENDINGS)])
    return found


def probe(statements: Sequence[str]) -> str:
    """No error ends it. It gives each statement's value, and what is then public of the objects."""
    steps, variables = [], set[str]()
    for text in statements:
        variables |= global_names(text)[0]
        is_value = isinstance(ast.parse(text).body[0], ast.Expr)
        steps.append(_STEP.format(indent("_ = " * is_value + text, " " * 8), sorted(variables)))
    return "\n".join([_START, *steps, "_seen"])


def _varied(tree: ast.Module, pools: dict[type, list[Any]]) -> Iterator[str]:
    """As it is, with another value, or with an argument or an item fewer."""
    yield ast.unparse(tree)
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant):
            value = node.value
            for other in pools.get(type(value), ()):
                node.value = other
                yield ast.unparse(tree)
            node.value = value
        match node:
            case ast.Call(args=items) | ast.List(elts=items) if items:
                last = items.pop()
                yield ast.unparse(tree)
                items.append(last)


def _constants(tree: ast.AST) -> list[ast.Constant]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.Constant)]


def _some(chance: Random, texts: Sequence[str], most: int) -> list[str]:
    different = list(dict.fromkeys(texts))
    return chance.sample(different, min(most, len(different)))
