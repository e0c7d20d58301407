"""Edits that add a statement: a last `return`, an empty case, or a step that was forgotten."""

import ast
from collections.abc import Iterator
from typing import Any

from tabletop.repairs.blocks import Block, blocks_in
from tabletop.repairs.code import Code, Function, bound_in, last_line, on_self, ordered, walk
from tabletop.repairs.kinds import Kind
from tabletop.repairs.names import mirrored
from tabletop.repairs.statements import results
from tabletop.repairs.text import Edit

_LEAVING = (ast.Return, ast.Break, ast.Continue, ast.Raise)


def edits(code: Code) -> Iterator[Edit]:
    for function in code.in_play:
        yield from _openings(code, function)
        steps = _steps_elsewhere(code, function)
        for block in blocks_in(code, Block(function.body, (), function)):
            if ran := [index for index, node in enumerate(block.body) if code.has_run(node)]:
                yield from _additions(code, block, ran, steps)
                yield from _endings(code, block)


def _endings(code: Code, block: Block) -> Iterator[Edit]:
    last, name = block.body[-1], block.function.name
    if isinstance(last, _LEAVING):
        return
    indent, end = code.indent(last.lineno), last_line(last)
    for result, extra in results(block.function):
        cost = (3.4 if block.holders else 2.3) + extra
        splice = code.below(end, f"{indent}return {result}")
        yield Edit(splice, Kind.NO_ENDING, cost, (end,), (name,))
    for word in ("return", "break", "continue")[: 3 if block.in_loop else 1]:
        yield Edit(code.below(end, indent + word), Kind.MISSING_STEP, 3.3, (end,))


def _openings(code: Code, function: Function) -> Iterator[Edit]:
    """A case that is dealt with first, or a variable that is never started."""
    first = function.body[0].lineno
    indent, lines = code.indent(first), (function.node.lineno, first)
    fields = [f"self.{name}" for name in function.owner.stored] if function.owner else []
    things = [*fields[:2], *function.parameters[function.owner is not None :]]
    twins = [
        x for x in code.functions if x.body and x.name == mirrored(function.name) != function.name
    ]
    for thing in things:
        for result in ("0", "[]", "None", "False", "''", "'[]'", "True", thing):
            guard = f"{indent}if not {thing}:\n{indent}{code.unit}return {result}"
            edit = Edit(code.above(first, guard), Kind.EMPTY_CASE, 3.05, lines, (function.name,))
            yield edit
            for twin in twins:
                both = code.joined([edit.splice, code.above(twin.body[0].lineno, guard)])
                yield edit._replace(splice=both, lines=(first, twin.body[0].lineno))
    for thing in fields if function.name != "__init__" else ():
        guard = f"{indent}if {thing} is not None:\n{indent}{code.unit}return"
        yield Edit(code.above(first, guard), Kind.MISSING_STEP, 4.5, lines)
    for name in _never_started(code, function):
        for value in ("0", "[]", "''", "None", "False", "()"):
            yield Edit(
                code.above(first, f"{indent}{name} = {value}"), Kind.MISSING_STEP, 2.9, lines
            )


def _never_started(code: Code, function: Function) -> list[str]:
    owner = function.owner
    if owner and function.name == "__init__":
        set_here = [x.attr for x in walk(function.node) if on_self(x)]
        methods = [method.name for method in owner.methods]
        wanted = ordered([*owner.loaded, *owner.stored])
        return [f"self.{name}" for name in wanted if name not in set_here + methods]
    started = [*bound_in(x for x in function.body if isinstance(x, ast.Assign))]
    nodes = [each for statement in function.body for each in walk(statement)]
    grown: list[Any] = [x.target for x in nodes if isinstance(x, ast.AugAssign)]
    grown += [x.value for x in nodes if isinstance(x, ast.Attribute) and x.attr == "append"]
    grown += [x.value for x in nodes if isinstance(x, ast.Return) and x.value]
    names = ordered(each.id for each in grown if isinstance(each, ast.Name))
    return [name for name in names if name not in [*started, *function.parameters]]


def _additions(code: Code, block: Block, ran: list[int], steps: list[str]) -> Iterator[Edit]:
    """A step that the student takes elsewhere, or a counter that they forgot to move on."""
    for index in ran:
        node = block.body[index]
        indent, at_the_end = code.indent(node.lineno), index == len(block.body) - 1
        for step in steps:
            if isinstance(node, _LEAVING) or not index:
                splice = code.above(node.lineno, _indented(step, indent))
                yield Edit(splice, Kind.MISSING_STEP, 4.9, (node.lineno,))
            if not isinstance(node, _LEAVING):
                splice = code.below(last_line(node), _indented(step, indent))
                yield Edit(
                    splice,
                    Kind.MISSING_STEP,
                    5.8 if hasattr(node, "body") else 4.7 if at_the_end else 5,
                    (last_line(node),),
                )


def _steps_elsewhere(code: Code, function: Function) -> list[str]:
    found = []
    known = {*function.variables, *code.globals, "len"}
    read = {getattr(each, "id", "") for each in walk(function.node)}
    for node in function.owner.statements if function.owner else walk(function.node):
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                pairs = zip(targets, values, strict=False)
                found += [
                    f"{code.of(a)} = {code.of(b)}" for a, b in pairs if isinstance(b, ast.Constant)
                ]
                continue
        if _is_step(node) and all(
            each.id in known or (isinstance(each.ctx, ast.Store) and each.id in read)
            for each in walk(node)
            if isinstance(each, ast.Name)
        ):
            found.append(code.shifted(node.lineno, last_line(node), ""))
        if isinstance(node, ast.While):
            counters = [x.id for x in walk(node.test) if getattr(x, "id", "") in function.values]
            found += [f"{name} += 1" for name in counters]
    return ordered(found)[:12]


def _is_step(node: Any) -> bool:
    if isinstance(node, ast.If):
        return len(node.body) == 1 and isinstance(node.body[0], ast.Return) and not node.orelse
    return isinstance(node, ast.Assign | ast.AugAssign) or (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
    )


def _indented(lines: str, indent: str) -> str:
    return indent + lines.replace("\n", "\n" + indent)
