"""Edits of how classes and functions are declared: their place, name, `self` and decorators."""

import ast
from collections.abc import Iterator
from itertools import combinations

from tabletop.repairs.code import (
    Code,
    Edit,
    Function,
    Owner,
    first_line,
    last_line,
    on_self,
    ordered,
    walk,
)
from tabletop.repairs.kinds import Kind
from tabletop.repairs.names import near, spelling

_SPECIAL = [
    f"__{name}__"
    for name in [
        "init",
        "repr",
        "str",
        "eq",
        "len",
        "contains",
        "iter",
        "getitem",
        "hash",
        "lt",
        "add",
    ]
]
_OTHER_NAMES = {
    "__str__": "__repr__",
    "equals": "__eq__",
    "length": "__len__",
    "__in__": "__contains__",
}


def edits(code: Code) -> Iterator[Edit]:
    yield from _definitions_misnamed(code)
    for owner in code.owners:
        yield from _outside(code, owner)
        yield from _shared(code, owner)
        yield from _clashes(code, owner)
        yield from _each_and_all(code, [*_without_self(code, owner)])
        yield from _each_and_all(code, [*_without_property(code, owner)])
        yield from _each_and_all(code, [*_setters(code, owner)])
        for method in owner.methods:
            yield from _misnamed(code, owner, method)
            yield from _decorators(code, method)
    for function in code.functions:
        yield from _nested(code, function)
    for function in code.in_play:
        for one, other in combinations(function.node.args.args, 2):
            if one.arg != "self":
                yield Edit(code.exchanging(one, other), Kind.ORDER, 4, (one.lineno,))


def _each_and_all(code: Code, alike: list[Edit]) -> Iterator[Edit]:
    """A student who makes a slip once often makes it everywhere."""
    yield from alike
    if len(alike) > 1:
        lines = tuple(line for edit in alike for line in edit.lines)
        splice = code.joined(edit.splice for edit in alike)
        yield alike[0]._replace(splice=splice, lines=lines, cost=alike[0].cost + 0.2)


def _definitions_misnamed(code: Code) -> Iterator[Edit]:
    definitions = [x for x in code.tree.body if isinstance(x, ast.ClassDef | ast.FunctionDef)]
    names = [each.name for each in definitions]
    for wanted in code.clues.defined:
        for node in definitions if wanted not in names else ():
            if node.name not in code.clues.defined and near(node.name, [wanted]):
                uses = [x for x in walk(code.tree) if getattr(x, "id", "") == node.name]
                splice = code.joined(code.naming(each, wanted) for each in [node, *uses])
                kind = spelling(node.name, wanted)
                yield Edit(splice, kind, 1, (node.lineno,), (node.name, wanted))


def _outside(code: Code, owner: Owner) -> Iterator[Edit]:
    """A method at the margin takes those below it along, as functions inside itself."""
    indent = code.indent(owner.node.body[0].lineno) or code.unit
    strays: list[Edit] = []
    for node in code.tree.body[code.tree.body.index(owner.node) + 1 :]:
        if not isinstance(node, ast.FunctionDef):
            break
        if not (node.decorator_list or _has_self(node) or node.name in code.clues.called):
            break
        swallowed = [x for x in node.body[1:] if isinstance(x, ast.FunctionDef)]
        last = first_line(swallowed[0]) - 1 if swallowed else last_line(node)
        splice = code.shifting(first_line(node), last, indent)
        if code.indent(node.body[0].lineno) == indent + code.unit:
            splice = code.shifting(first_line(node), node.lineno, indent)
        strays.append(Edit(splice, Kind.OUTSIDE_CLASS, 0.8, (node.lineno,), (node.name,)))
    yield from _each_and_all(code, strays)


def _nested(code: Code, function: Function) -> Iterator[Edit]:
    if function.owner is None or function.outer:
        return
    indent = code.indent(function.node.lineno)
    inner = [x for x in function.node.body if isinstance(x, ast.FunctionDef)]
    found = [
        Edit(
            code.shifting(first_line(node), last_line(node), indent),
            Kind.NESTED,
            0.6,
            (node.lineno,),
            (node.name, function.name),
        )
        for node in inner
        if node.decorator_list or _has_self(node)
    ]
    yield from [*_each_and_all(code, found)][-1:]


def _has_self(node: ast.FunctionDef) -> bool:
    return [each.arg for each in node.args.args[:1]] in (["self"], ["cls"])


def _decorated(node: ast.FunctionDef) -> list[str]:
    return [ast.unparse(each) for each in node.decorator_list]


def _without_self(code: Code, owner: Owner) -> Iterator[Edit]:
    for node in owner.methods:
        if not _has_self(node) and "staticmethod" not in _decorated(node):
            at = code.text.index("(", code.span(node)[0]) + 1
            new = "self, " if node.args.args else "self"
            cost = 1 if any(map(on_self, walk(node))) else 1.5
            yield Edit((at, at, new), Kind.NO_SELF, cost, (node.lineno,), (node.name,))


def _decorating(code: Code, node: ast.FunctionDef, name: str, cost: float) -> Edit:
    splice = code.above(node.lineno, f"{code.indent(node.lineno)}@{name}")
    return Edit(splice, Kind.NO_DECORATOR, cost, (node.lineno,), (node.name, name))


def _without_property(code: Code, owner: Owner) -> Iterator[Edit]:
    for node in owner.methods:
        if node.name in code.clues.read and not node.decorator_list and len(node.args.args) < 2:
            yield _decorating(code, node, "property", 0.9)


def _setters(code: Code, owner: Owner) -> Iterator[Edit]:
    for node in owner.methods:
        if f"{node.name}.setter" in _decorated(node):
            splice = code.without(first_line(node), last_line(node))
            yield Edit(splice, Kind.SPARE_STEP, 3, (first_line(node), node.lineno))


def _decorators(code: Code, node: ast.FunctionDef) -> Iterator[Edit]:
    uses_self = any(getattr(each, "id", "") == "self" for each in walk(node))
    for each in node.decorator_list:
        splice = code.without(each.lineno, last_line(each))
        cost = 1.4 if node.name in code.clues.called else 3
        yield Edit(splice, Kind.SPARE_DECORATOR, cost, (each.lineno, node.lineno), (node.name,))
        for name in near(code.of(each), ["property", "staticmethod"]):
            yield code.swap(each, name, spelling(code.of(each), name), 0.9, code.of(each), name)
    if not node.decorator_list and not _has_self(node):
        yield _decorating(code, node, "staticmethod", 1.2)
    if not node.decorator_list and len(node.args.args) == 1 and node.name[:2] != "__":
        yield _decorating(code, node, "property", 3)
    if _has_self(node) and node.name in code.clues.called:
        start, end = code.span(node.args.args[0])
        end = code.span(node.args.args[1])[0] if node.args.args[1:] else end
        if "staticmethod" in _decorated(node):
            yield Edit((start, end, ""), Kind.SPARE_SELF, 1.2, (node.lineno,))
        elif not uses_self:
            static = _decorating(code, node, "staticmethod", 2)
            yield static._replace(splice=code.joined([static.splice, (start, end, "")]))


def _misnamed(code: Code, owner: Owner, node: ast.FunctionDef) -> Iterator[Edit]:
    asked = [*code.clues.called, *code.clues.read]
    if node.name in asked or (node.name in _SPECIAL and node.name not in _OTHER_NAMES):
        return
    missing = [x for x in ordered([*asked, *_SPECIAL, *owner.loaded]) if x not in owner.defined]
    other = [name for name in missing if name == _OTHER_NAMES.get(node.name)]
    uses = [each for each in owner.uses if each.attr == node.name]
    for rank, name in enumerate(other or near(node.name, missing)):
        splice = code.joined(code.naming(each, name) for each in [node, *uses])
        kind = Kind.WRONG_NAME if other else spelling(node.name, name)
        cost = (1.6 if name in owner.loaded and name not in asked else 1) + rank / 4
        yield Edit(splice, kind, cost, (node.lineno,), (node.name, name))


def _clashes(code: Code, owner: Owner) -> Iterator[Edit]:
    """`self.left = ...` beside a method or property `left`."""
    called = [each.func for each in walk(owner.node) if isinstance(each, ast.Call)]
    found = []
    for name in ordered(method.name for method in owner.methods if method.name in owner.stored):
        uses = [each for each in owner.uses if each.attr == name and each not in called]
        splice = [code.naming(each, f"_{name}") for each in uses]
        lines = tuple(sorted({x.lineno for x in uses if isinstance(x.ctx, ast.Store)}))
        found.append((splice, Edit(code.joined(splice), Kind.NAME_CLASH, 1.3, lines, (name,))))
    yield from (edit for _, edit in found)
    if len(found) > 1:
        lines = tuple(sorted({line for _, edit in found for line in edit.lines}))
        every = code.joined(each for splices, _ in found for each in splices)
        yield found[0][1]._replace(splice=every, lines=lines)


def _shared(code: Code, owner: Owner) -> Iterator[Edit]:
    """A list in the class body, or a value stored on the class."""
    for init in (method for method in owner.methods if method.name == "__init__"):
        first = init.body[0].lineno
        for node in owner.node.body:
            if isinstance(node, ast.Assign) and not isinstance(node.value, ast.Constant):
                own = code.above(first, f"{code.indent(first)}self.{code.of(node)}")
                splice = code.joined([own, code.without(node.lineno, last_line(node))])
                yield Edit(splice, Kind.SHARED, 2, (node.lineno,))
    on_class = [
        each
        for each in walk(owner.node)
        if isinstance(each, ast.Attribute) and getattr(each.value, "id", "") == owner.name
    ]
    if stores := [each for each in on_class if isinstance(each.ctx, ast.Store)]:
        uses = [x.value for x in on_class if x.attr in [store.attr for store in stores]]
        splice = code.joined(code.naming(each, "self") for each in uses)
        yield Edit(splice, Kind.SHARED, 2, tuple(sorted({each.lineno for each in stores})))
