"""Edits that add, move or drop a whole statement."""

import ast
from collections.abc import Iterator
from typing import Any, NamedTuple

from tabletop.repairs.code import (
    LOOPS,
    Code,
    Edit,
    Function,
    bound_in,
    last_line,
    on_self,
    ordered,
    walk,
)
from tabletop.repairs.kinds import Kind
from tabletop.repairs.names import mirrored
from tabletop.repairs.statements import results

_JUMPS = (ast.Break, ast.Continue, ast.Raise, ast.Return)
_FARTHEST_MOVE = 4

_LEAVING = (ast.Return, ast.Break, ast.Continue, ast.Raise)


class Block(NamedTuple):
    """Statements at one depth. `holders` are the statements round them, the nearest first."""

    body: list[ast.stmt]
    holders: tuple[Any, ...]
    function: Function

    @property
    def in_loop(self) -> bool:
        return any(isinstance(each, LOOPS) for each in self.holders)


def edits(code: Code) -> Iterator[Edit]:
    for function in code.in_play:
        for block in blocks_in(code, Block(function.body, (), function)):
            ran = [index for index, node in enumerate(block.body) if code.has_run(node)]
            for index in range(len(block.body)) if ran else ():
                yield from _drops(code, block, index) if index in ran else ()
                yield from _moves(code, block, index)
            yield from _outwards(code, block)


def blocks_in(code: Code, block: Block) -> Iterator[Block]:
    """Those whose statements have lines to themselves. An `elif` is not a block."""
    first = block.body[0]
    is_elif = code.line(first.lineno).lstrip().startswith("elif")
    if first.col_offset == len(code.indent(first.lineno)) and not is_elif:
        yield block
    for node in block.body:
        for part in ("body", "orelse"):
            if isinstance(node, (*LOOPS, ast.If, ast.Try, ast.With)) and vars(node).get(part):
                holders = (node, *block.holders) if not is_elif else block.holders
                yield from blocks_in(code, Block(getattr(node, part), holders, block.function))


def _drops(code: Code, block: Block, index: int) -> Iterator[Edit]:
    node = block.body[index]
    splice = code.without(node.lineno, last_line(node))
    if len(block.body) == 1:
        splice = (*code.span(node), "pass")
    if isinstance(node, ast.Raise) and "NotImplementedError" in code.of(node):
        yield Edit(splice, Kind.LEFTOVER, 1, (node.lineno,))
    yield Edit(splice, Kind.SPARE_STEP, 3.8 if hasattr(node, "body") else 3.3, (node.lineno,))


def _moving(code: Code, node: ast.stmt, below: int, indent: str, kind: Kind, cost: float) -> Edit:
    lines = code.shifted(node.lineno, last_line(node), indent)
    gap = code.end_of(node.lineno - 1), code.end_of(last_line(node)), ""
    return Edit(code.joined([gap, code.below(below, lines)]), kind, cost, (node.lineno,))


def _moves(code: Code, block: Block, index: int) -> Iterator[Edit]:
    body, node = block.body, block.body[index]
    indent = code.indent(node.lineno)
    for other in range(max(0, index - _FARTHEST_MOVE), min(len(body), index + _FARTHEST_MOVE + 1)):
        if other != index:
            below = body[other].lineno - 1 if other < index else last_line(body[other])
            yield _moving(code, node, below, indent, Kind.MISPLACED, 3.2 + abs(other - index) / 4)
    if index and hasattr(before := body[index - 1], "body"):
        for inner in blocks_in(code, Block([before], block.holders, block.function)):
            # Below a jump the line would never run, which is dropping it and not moving it.
            if inner.body[0] is not before and not isinstance(inner.body[-1], _JUMPS):
                deeper, end = code.indent(inner.body[0].lineno), last_line(inner.body[-1])
                cost = 2.7 if end == last_line(before) else 4.6
                yield _moving(code, node, end, deeper, Kind.DEPTH, cost)
        for count in range(index + 1, len(body)):
            splice = code.shifting(node.lineno, last_line(body[count]), indent + code.unit)
            yield Edit(splice, Kind.DEPTH, 3.3, (node.lineno,))
    if index + 1 < len(body) and hasattr(after := body[index + 1], "body"):
        first = after.body[0].lineno
        yield _moving(code, node, first - 1, code.indent(first), Kind.MISPLACED, 3.6)


def _outwards(code: Code, block: Block) -> Iterator[Edit]:
    """Out of the block, to just before or just after one that holds it."""
    for depth, holder in enumerate(block.holders[:3]):
        indent, end = code.indent(holder.lineno), last_line(holder)
        kind = Kind.IN_LOOP if isinstance(holder, LOOPS) else Kind.DEPTH
        for index, node in enumerate(block.body if code.has_run(holder) else ()):
            if len(block.body) == 1:
                yield from _out_of_else(code, node, block.holders[0], holder, kind)
                continue
            at_the_end = last_line(node) == end
            yield _moving(code, node, end, indent, kind, (2.1 if at_the_end else 3.7) + depth / 4)
            yield _moving(code, node, holder.lineno - 1, indent, kind, 3.1 + depth / 4)
            if index and not at_the_end and last_line(block.body[-1]) == end:
                yield Edit(code.shifting(node.lineno, end, indent), kind, 3, (node.lineno,))


def _out_of_else(
    code: Code, node: ast.stmt, branch: Any, holder: ast.stmt, kind: Kind
) -> Iterator[Edit]:
    """`else: return False` in a search belongs after the loop."""
    if getattr(branch, "orelse", None) and last_line(node) == last_line(branch):
        header = next(n for n in range(node.lineno - 1, 0, -1) if code.is_code(n))
        if code.line(header).strip().startswith("else"):
            lines = code.shifted(node.lineno, last_line(node), code.indent(holder.lineno))
            gap = code.end_of(header - 1), code.end_of(last_line(node)), ""
            splice = code.joined([gap, code.below(last_line(holder), lines)])
            yield Edit(splice, kind, 2.1 if kind is Kind.IN_LOOP else 3.5, (node.lineno,))


def additions(code: Code) -> Iterator[Edit]:
    for function in code.in_play:
        yield from _openings(code, function)
        steps = _steps_elsewhere(code, function)
        for block in blocks_in(code, Block(function.body, (), function)):
            if ran := [index for index, node in enumerate(block.body) if code.has_run(node)]:
                yield from _additions(code, block, ran, steps)
                yield from _endings(code, block)


def _endings(code: Code, block: Block) -> Iterator[Edit]:
    is_text = isinstance(getattr(block.body[-1], "value", None), ast.Constant)
    is_note = is_text and isinstance(block.body[-1], ast.Expr) and len(block.body) > 1
    last, name = block.body[-1 - is_note], block.function.name
    if isinstance(last, _LEAVING):
        return
    indent, end = code.indent(last.lineno), last_line(last)
    for result, extra in results(block.function):
        cost = (3.4 if block.holders else 2.3) + extra
        splice = code.below(last_line(block.body[-1]), f"{indent}return {result}")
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
