"""Edits that take a few lines from a right answer, to find which of the student's must change.

The right answer is first put in the student's own names. Its lines are tried, and never shown.
"""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy, deepcopy
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import combinations, permutations
from typing import Any, NamedTuple

from tabletop.repairs.code import UNREADABLE, Clues, Code, Edit, Function, Splice, last_line, walk
from tabletop.repairs.kinds import Kind

COST = 5.0
_NEAREST, _MOST_RENAMED = 8, 5
# Past this, it would be another answer, and not the student's put right.
_MOST_CHANGES, _MOST_LINES, _MOST_NEW = 3, 3, 4
_MOST_HUNKS = 9
_KINDS = {"if": Kind.CONDITION, "elif": Kind.CONDITION, "while": Kind.CONDITION}
_KINDS |= {"for": Kind.LOOP, "return": Kind.RESULT}


class _Row(NamedTuple):
    """A simple statement, or the head of a block, in a standard spelling."""

    depth: int
    text: str
    first: int = 0
    last: int = 0

    @property
    def keyword(self) -> str:
        return "".join(re.findall(r"^(?:if|elif|else|while|for|return|\w+ =)(?!\w)", self.text))


class _Hunk(NamedTuple):
    """`new` takes the place of `old`. With no `old`, it goes below the row `after`."""

    old: Sequence[_Row]
    new: Sequence[_Row]
    after: _Row


def edits(code: Code) -> Iterator[Edit]:
    for function in (
        each for each in code.functions if code.clues.donors and code.has_run(each.node)
    ):
        if function.is_unwritten:
            yield from _whole_bodies(code, function)
            continue
        mine = [*_rows(function.body, code)]
        # Rows are whole lines, so statements that share one cannot be told apart.
        starts_its_line = function.body[0].col_offset == len(code.indent(mine[0].first))
        if len({row.first for row in mine}) < len(mine) or not starts_its_line:
            continue
        # One search's edits are small, so the answers that were nearest at first stay so.
        key = function.owner and function.owner.name, function.name, *function.variables
        if key not in code.clues.nearest:
            code.clues.nearest[key] = _nearest(function, mine, code)
        for theirs in code.clues.nearest[key]:
            yield from _taking(code, function, mine, [*_hunks(mine, theirs)])


def _nearest(function: Function, mine: Sequence[_Row], code: Code) -> list[tuple[_Row, ...]]:
    def distance(donor: Function) -> int:
        one, other = _words(function.node), _words(donor.node)
        return (one - other).total() + (other - one).total()

    right = sorted(_twins_of(function, code), key=distance)[:_NEAREST]
    return [*dict.fromkeys(_in_names_of(function, mine, each) for each in right)]


@lru_cache(maxsize=1000)
def _functions(text: str) -> list[Function]:
    with suppress(*UNREADABLE):
        return Code(text, Clues(is_script=True)).functions
    return []


def _twins_of(function: Function, code: Code) -> list[Function]:
    def name_of(each: Function) -> tuple[str | None, str]:
        return each.owner.name if each.owner else None, each.name

    found = (each for text in code.clues.donors for each in _functions(text))
    return [each for each in found if name_of(each) == name_of(function) and not each.is_unwritten]


def _whole_bodies(code: Code, function: Function) -> Iterator[Edit]:
    """That the model's body passes proves that nothing else is wrong."""
    last = function.node.body[-1]
    for donor in _twins_of(function, code)[:1]:
        rows = _in_names_of(function, [], donor)
        lines = _lines(rows, code, {0: code.indent(last.lineno)})
        splice = code.start_of(last.lineno), code.end_of(last_line(last)), lines
        yield Edit(splice, Kind.UNWRITTEN, COST, (last.lineno,), (function.name,), True)


def _lines(rows: Sequence[_Row], code: Code, indents: dict[int, str]) -> str:
    """`indents` are the student's own, by depth."""
    deepest = max(indents)
    return "\n".join(
        indents.get(row.depth, indents[deepest] + code.unit * (row.depth - deepest)) + line
        for row in rows
        for line in row.text.split("\n")
    )


@lru_cache(maxsize=1000)
def _words(node: ast.AST) -> Counter[str]:
    return Counter(getattr(each, "attr", type(each).__name__) for each in walk(node))


def _rows(body: Sequence[Any], code: Code | None, depth: int = 0) -> Iterator[_Row]:
    for node in body:
        if not isinstance(node, ast.If | ast.For | ast.While):
            yield _Row(depth, ast.unparse(node), node.lineno, last_line(node))
            continue
        alone = copy(node)
        alone.body = alone.orelse = []
        opening = node.iter if isinstance(node, ast.For) else node.test
        yield _Row(depth, ast.unparse(alone), node.lineno, last_line(opening))
        yield from _rows(node.body, code, depth + 1)
        rest = node.orelse
        if rest and isinstance(rest[0], ast.If) and rest[0].col_offset == node.col_offset:
            first, *others = _rows(rest, code, depth)
            yield from (first._replace(text=f"el{first.text}"), *others)
        elif rest:
            above = range(rest[0].lineno, 0, -1) if code else ()
            at = next((n for n in above if code and code.line(n).lstrip().startswith("else")), 0)
            yield _Row(depth, "else:", at, at)
            yield from _rows(rest, code, depth + 1)


def _in_names_of(function: Function, mine: Sequence[_Row], donor: Function) -> tuple[_Row, ...]:
    """Parameters go by their place, and other variables so that most lines read alike."""
    body = deepcopy(donor.body)
    for node in (x for each in body for x in ast.walk(each)):
        if isinstance(node, ast.Name) and node.id in donor.variables:
            node.id = f"«{node.id}»"
        elif isinstance(node, ast.arg):
            node.arg = f"«{node.arg}»"
    rows = [*_rows(body, None)]
    fixed = dict(zip(donor.parameters, function.parameters, strict=False))
    fixed |= {
        name: name for name in donor.variables if function.is_script and name in function.variables
    }
    loose = [name for name in donor.variables if name not in fixed][:_MOST_RENAMED]
    free = [name for name in function.variables if name not in fixed.values()][:_MOST_RENAMED]
    pairs = Counter(_pairs(mine))

    def renamed(names: Sequence[str]) -> tuple[_Row, ...]:
        new = fixed | {old: name for old, name in zip(loose, names, strict=True) if name}

        def name_of(found: re.Match[str]) -> str:
            return new.get(found[1], found[1] + "_" * (found[1] in function.variables))

        return tuple(_Row(row.depth, re.sub(r"«(\w+)»", name_of, row.text)) for row in rows)

    choices = dict.fromkeys(permutations([*free, *[""] * (len(loose) - len(free))], len(loose)))
    return max(map(renamed, choices), key=lambda each: (Counter(_pairs(each)) & pairs).total())


def _pairs(rows: Sequence[_Row]) -> Iterator[tuple[str, str]]:
    for words in (re.findall(r"\w+|\S", row.text) for row in rows):
        yield from zip(["", *words], [*words, ""], strict=True)


def _hunks(mine: Sequence[_Row], theirs: Sequence[_Row]) -> Iterator[_Hunk]:
    """Lines that read alike are matched first, and then those that start alike."""
    rows = [_Row(-1, "", mine[0].first, mine[0].first - 1), *mine]
    texts = [[row[:2] for row in each] for each in (mine, theirs)]
    for change, a, b, c, d in _matched(*texts):
        old, new = mine[a:b], theirs[c:d]
        starts = [[(row.depth, row.keyword) for row in each] for each in (old, new)]
        finer = _matched(*starts) if change != "equal" else []
        for change, e, f, g, h in finer:
            if change == "equal":
                yield from (_Hunk([x], [y], x) for x, y in zip(old[e:f], new[g:h], strict=True))
            else:
                yield _Hunk(old[e:f], new[g:h], rows[a + e])


def _matched(old: Sequence[Any], new: Sequence[Any]) -> Sequence[tuple[str, int, int, int, int]]:
    return SequenceMatcher(None, old, new, False).get_opcodes()


def _taking(code: Code, function: Function, mine: list[_Row], hunks: list[_Hunk]) -> Iterator[Edit]:
    indents = {row.depth: code.indent(row.first) for row in mine}

    def splice(hunk: _Hunk) -> Splice:
        lines = _lines(hunk.new, code, indents)
        if not hunk.old:
            return code.below(hunk.after.last, lines)
        return code.start_of(hunk.old[0].first), code.end_of(hunk.old[-1].last), lines

    for count in range(1, _MOST_CHANGES + 1 if len(hunks) <= _MOST_HUNKS else 2):
        for chosen in combinations(hunks, count):
            lines = {row.first for hunk in chosen for row in hunk.old}
            # Where one line goes and another comes, the new one's neighbour is not at fault.
            if all(hunk.new for hunk in chosen):
                above = (hunk.after for hunk in chosen if not hunk.old)
                lines |= {row.first for row in above if row.last + 1 not in lines}
            new = sum(len(hunk.new) for hunk in chosen)
            if len(lines) <= min(_MOST_LINES, (len(mine) + 1) // 2) and new <= _MOST_NEW:
                cost = COST + len(lines) ** 2 * 0.5 + new * 0.2
                every = code.joined(map(splice, chosen))
                yield Edit(every, _kind_of(chosen), cost, tuple(sorted(lines)), is_borrowed=True)


def _kind_of(hunks: Sequence[_Hunk]) -> Kind:
    kinds = {
        _KINDS.get(hunk.old[0].keyword, Kind.STATEMENT)
        if len(hunk.old) == len(hunk.new) == 1
        else Kind.LINES
        if hunk.old and hunk.new
        else Kind.SPARE_STEP
        if hunk.old
        else Kind.MISSING_STEP
        for hunk in hunks
    }
    return kinds.pop() if len(kinds) == 1 and len(hunks) == 1 else Kind.LINES
