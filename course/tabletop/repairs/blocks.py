"""Edits that move or drop a whole statement."""

import ast
from collections.abc import Iterator
from typing import Any, NamedTuple

from tabletop.repairs.code import LOOPS, Code, Function, last_line
from tabletop.repairs.kinds import Kind
from tabletop.repairs.text import Edit

_JUMPS = (ast.Break, ast.Continue, ast.Raise, ast.Return)
_FARTHEST_MOVE = 4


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
