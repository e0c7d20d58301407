"""Tells the statements that try an answer out, as `a = Account("Ada")` does, from its set-up."""

import ast
from collections.abc import Collection, Sequence

_DEFINITIONS = (ast.ClassDef, ast.FunctionDef)


def tries_out(statements: Sequence[ast.stmt], names: Collection[str]) -> set[ast.stmt]:
    """Those that call the answer, which defines `names`, and set nothing that it reads."""
    others = [x for x in statements if not isinstance(x, _DEFINITIONS) and _called_in(x)]
    if not others:
        return set()
    uses = [(_set_by(each), _read_by(each)) for each in statements]
    needed = set(names)
    while more := {name for sets, reads in uses if sets & needed for name in reads} - needed:
        needed |= more
    definitions = {x.name: _read_by(x) for x in statements if isinstance(x, _DEFINITIONS)}
    data = {name for sets, _ in uses for name in sets} - definitions.keys()
    # Whatever tests the answer counts as calling it, and so do the objects that tests make.
    calling = {*names, "doctest", "unittest"} - data
    while more := {n for n, reads in definitions.items() if reads & calling} - needed - calling:
        calling |= more
    found = set()
    for statement in others:
        called, sets = _called_in(statement), _set_by(statement)
        if called & calling and not (sets | called & data) & needed:
            found.add(statement)
            calling |= sets
    return found


def _set_by(statement: ast.stmt) -> set[str]:
    """The names that it binds, or of which it sets a part."""
    if isinstance(statement, _DEFINITIONS):
        return {statement.name}
    return {_root(each) for each in ast.walk(statement) if _is_target(each)} - {""}


def _read_by(statement: ast.stmt) -> set[str]:
    nodes = [*ast.walk(statement)]
    names = [each for each in nodes if isinstance(each, ast.Name)]
    local = {x.id for x in names if _is_target(x)} | {x.arg for x in nodes if type(x) is ast.arg}
    declared = {name for each in nodes if isinstance(each, ast.Global) for name in each.names}
    return {each.id for each in names} - local | declared


def _called_in(statement: ast.stmt) -> set[str]:
    return {_root(each.func) for each in ast.walk(statement) if isinstance(each, ast.Call)}


def _is_target(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Store)


def _root(node: ast.AST) -> str:
    """The `a` of `a.b[0].c`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""
