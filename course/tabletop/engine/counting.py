"""Puts calls into a program that count its loops' turns, alike in every version of Python."""

import ast
import re
from typing import Any

COUNTER, TRACER = "_tabletop_step", "_tabletop_at"
_LOOP = re.compile(r"(?m)^[ \t]*(?:while\b|for\b.*:)")
_LOOP_AND_BODY = re.compile(r"(?m)^[ \t]*(?:while|for)\b[^#\n]*:[ \t]*(?:#.*)?\n(?=([ \t]+)[^\s#])")


def counted_source(source: str) -> str | ast.Module:
    """Text compiles twice as fast as a tree, so plainly laid out loops are done as text."""
    text, count = _LOOP_AND_BODY.subn(rf"\g<0>\1{COUNTER}()\n", source)
    return text if count == len(_LOOP.findall(source)) else counted(ast.parse(source), False)


def counted(module: ast.Module, traced: bool) -> ast.Module:
    """Changes the tree. If `traced`, each function and each statement in one tells its line."""
    _visit(module, traced, inside=False)
    return module


def _visit(node: Any, traced: bool, inside: bool) -> None:
    is_function = isinstance(node, ast.FunctionDef)
    inside = is_function or (inside and not isinstance(node, ast.ClassDef))
    for part in ("body", "orelse", "finalbody", "handlers", "cases"):
        block = getattr(node, part, ())
        for each in block:
            _visit(each, traced, inside)
        if traced and inside and block and isinstance(block[0], ast.stmt):
            block[:] = [x for each in block for x in (_call(TRACER, each, each.lineno), each)]
    if is_function and traced:
        node.body.insert(0, _call(TRACER, node, node.lineno))
    if isinstance(node, ast.For | ast.While):
        node.body.insert(0, _call(COUNTER, node))


def _call(name: str, at: ast.stmt, *arguments: int) -> ast.stmt:
    place: Any = {
        "lineno": at.lineno,
        "col_offset": 0,
        "end_lineno": at.lineno,
        "end_col_offset": 0,
    }
    given: list[ast.expr] = [ast.Constant(each, **place) for each in arguments]
    return ast.Expr(ast.Call(ast.Name(name, ast.Load(), **place), given, [], **place), **place)
