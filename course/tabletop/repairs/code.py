"""A program as text and as a tree, with what the edits need to know of it. Lines count from 1."""

import ast
import re
import warnings
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

from tabletop.engine.bench import Splice as Splice
from tabletop.repairs.kinds import Kind

LOOPS = (ast.For, ast.While)
UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_SCRIPT = "your cell"
_ATOMS = (ast.Name, ast.Attribute, ast.Call, ast.Subscript, ast.Constant, ast.List, ast.ListComp)


class Edit(NamedTuple):
    """`cost` runs from 1, for a plain slip, to about 6, for a long shot.

    `lines` are shown to the student, and `words` fill in the kind's hint. The new text of one
    that `is_borrowed` is another's code.
    """

    splice: Splice
    kind: Kind
    cost: float
    lines: tuple[int, ...]
    words: tuple[str, ...] = ()
    is_borrowed: bool = False

    def applied_to(self, text: str) -> str:
        start, end, new = self.splice
        return text[:start] + new + text[end:]


class Text:
    def __init__(self, text: str) -> None:
        self.text = text
        self._lines = text.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines)]
        self.count = len(self._lines)
        indented = re.search(r"(?m)^[^\s#].*:.*\n(?:\s*\n)*([ \t]+)\S", text)
        self.unit = indented[1] if indented else "    "

    def line(self, number: int) -> str:
        return self._lines[number - 1]

    def start_of(self, number: int) -> int:
        return min(self._starts[number - 1], len(self.text))

    def end_of(self, number: int) -> int:
        return self._starts[number] - 1

    def number_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def indent(self, number: int) -> str:
        line = self.line(number)
        return line[: len(line) - len(line.lstrip())]

    def is_code(self, number: int) -> bool:
        return self.line(number).strip()[:1] not in ("", "#")

    def shifted(self, first: int, last: int, indent: str) -> str:
        """These lines, moved sideways so that the first has this indentation."""
        old = self.indent(first)
        lines = self._lines[first - 1 : last]
        return "\n".join(
            indent + line.removeprefix(old) if line.strip() and line.startswith(old) else line
            for line in lines
        )

    def shifting(self, first: int, last: int, indent: str) -> Splice:
        return self.start_of(first), self.end_of(last), self.shifted(first, last, indent)

    def above(self, number: int, lines: str) -> Splice:
        return self.start_of(number), self.start_of(number), lines + "\n"

    def below(self, number: int, lines: str) -> Splice:
        return self.end_of(number), self.end_of(number), "\n" + lines

    def without(self, first: int, last: int) -> Splice:
        return self.start_of(first), self.start_of(last + 1), ""

    def joined(self, splices: Iterable[Splice]) -> Splice:
        """Several splices that do not overlap, as one."""
        ordered = sorted(splices, key=lambda splice: splice[:2])
        at, parts = ordered[0][0], []
        for start, end, new in ordered:
            parts += [self.text[at:start], new]
            at = max(at, end)
        return ordered[0][0], at, "".join(parts)


@lru_cache(maxsize=16)
def parsed(text: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text)


@dataclass(frozen=True)
class Clues:
    """What the checks tell of the answer that they expect.

    `defined` are the names that it must define, and `given` those that it gets from elsewhere.
    `read` and `called` are the attributes that scenarios use, and `texts` their short texts.
    `should`, `was`, `error` and `owed_errors` are from the failure in hand. `donors` are right
    answers, and `nearest` keeps those that suit each function. With `is_script`, top-level
    statements are part of the answer. `has_few_cases` is set where an edit could be made to fit
    them all.
    """

    defined: Collection[str] = ()
    given: Collection[str] = ()
    read: Collection[str] = ()
    called: Collection[str] = ()
    texts: Collection[str] = ()
    should: str = ""
    was: str = ""
    error: str = ""
    owed_errors: Sequence[str] = ()
    donors: Sequence[str] = ()
    nearest: dict[object, Any] = field(default_factory=dict)
    is_script: bool = False
    has_few_cases: bool = False
    slips_only: bool = False


class Owner:
    """A class, and the attributes that its methods use through `self`."""

    def __init__(self, node: ast.ClassDef) -> None:
        self.node, self.name = node, node.name
        self.methods = [each for each in node.body if isinstance(each, ast.FunctionDef)]
        nodes = walk(node)
        self.statements = [each for each in nodes if isinstance(each, ast.stmt)]
        self.uses = [each for each in nodes if on_self(each)]
        self.stored = ordered(x.attr for x in self.uses if isinstance(x.ctx, ast.Store))
        self.loaded = ordered(x.attr for x in self.uses if isinstance(x.ctx, ast.Load))
        shared = [x for x in node.body if isinstance(x, ast.Assign | ast.AnnAssign)]
        self.defined = ordered([*self.stored, *(x.name for x in self.methods), *bound_in(shared)])


class Function:
    """A function or method. `owner` is the class that it is in, at any depth."""

    def __init__(self, node: ast.FunctionDef, owner: Owner | None, outer: "Function | None"):
        self.node, self.name, self.owner, self.outer = node, node.name, owner, outer
        self.parameters = [each.arg for each in walk(node.args) if isinstance(each, ast.arg)]
        every = [*self.parameters, *bound_in(node.body), *(outer.variables if outer else ())]
        self.variables: list[str] = ordered(every)
        self.values = [name for name in self.variables if name not in ("self", "_")]
        self.body = node.body[ast.get_docstring(node) is not None :]

    @property
    def is_script(self) -> bool:
        return self.name == _SCRIPT

    @property
    def is_unwritten(self) -> bool:
        return all(map(_does_nothing, self.body))


class Site(NamedTuple):
    """A node in a function. `statement` holds it, or is the node itself."""

    node: Any
    parent: Any
    statement: ast.stmt
    function: Function


class Code(Text):
    """Where `ran` is given, only the statements that start on those lines are edited."""

    def __init__(self, text: str, clues: Clues, ran: Collection[int] | None = None) -> None:
        super().__init__(text)
        self.tree, self.clues, self.ran = parsed(text), clues, ran
        self.owners = [Owner(x) for x in self.tree.body if isinstance(x, ast.ClassDef)]
        self.functions = [
            *_functions(self.tree, None, None),
            *(each for owner in self.owners for each in _functions(owner.node, owner, None)),
        ]
        self.globals = ordered([*bound_in(self.tree.body, deep=False), *clues.given])
        if clues.is_script and (script := _script(self.tree)):
            self.functions.append(script)
            lines = (range(each.lineno, last_line(each) + 1) for each in script.body)
            self.ran = ran if ran is None else {*ran}.union(*lines)

    @cached_property
    def in_play(self) -> list[Function]:
        """The written functions that were entered."""
        return [f for f in self.functions if not f.is_unwritten and self.has_run(f.node)]

    @cached_property
    def sites(self) -> list[Site]:
        found = (self._sites(f.node, f.node, f) for f in self.in_play)
        return [site for sites in found for site in sites if self.has_run(site.statement)]

    def has_run(self, statement: ast.stmt) -> bool:
        return self.ran is None or statement.lineno in self.ran

    def span(self, node: Any) -> tuple[int, int]:
        start = self._offset(node.lineno, node.col_offset)
        return start, self._offset(node.end_lineno, node.end_col_offset)

    def of(self, node: ast.AST) -> str:
        start, end = self.span(node)
        return self.text[start:end]

    def atom(self, node: ast.AST) -> str:
        """Its text, in brackets if an operator beside it could split it."""
        text = self.of(node)
        whole = isinstance(node, _ATOMS) or (isinstance(node, ast.Tuple) and text[:1] == "(")
        return text if whole else f"({text})"

    def swap(self, node: Any, text: str, kind: Kind, cost: float, *words: str) -> Edit:
        """Put `text` in the place of a node."""
        return Edit((*self.span(node), text), kind, cost, (node.lineno,), words)

    def exchanging(self, one: ast.AST, other: ast.AST) -> Splice:
        return self.joined([(*self.span(one), self.of(other)), (*self.span(other), self.of(one))])

    def naming(self, node: Any, name: str) -> Splice:
        """Another name for a variable, an attribute, a function or a class."""
        start, end = self.span(node)
        if isinstance(node, ast.Attribute):
            return end - len(node.attr), end, name
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            start = self.text.index(node.name, self.text.index(" ", start))
            return start, start + len(node.name), name
        return start, end, name

    def _offset(self, number: int, column: int) -> int:
        line = self.line(number)
        if not line.isascii():
            column = len(line.encode(errors="replace")[:column].decode(errors="ignore"))
        return self.start_of(number) + column

    def _sites(self, parent: ast.AST, statement: ast.stmt, function: Function) -> Iterator[Site]:
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, ast.FunctionDef | ast.ClassDef) or _is_docstring(node):
                continue
            if parent is function.node and node in function.node.decorator_list:
                continue
            holder = node if isinstance(node, ast.stmt) else statement
            inside_text = isinstance(parent, ast.JoinedStr)
            if isinstance(node, ast.expr | ast.stmt) and not inside_text:
                yield Site(node, parent, holder, function)
            yield from self._sites(node, holder, function)


def ordered(names: Iterable[str]) -> list[str]:
    """Each once, in order. A set's order differs from run to run, and so would a repair."""
    return list(dict.fromkeys(names))


@lru_cache(maxsize=1000)
def walk(node: ast.AST) -> tuple[Any, ...]:
    """As `ast.walk`, remembered, since many edits look through the same function."""
    return tuple(ast.walk(node))


def on_self(node: Any) -> Any:
    """The node, if it is `self.something`."""
    on = isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id
    return node if on == "self" else None


def first_line(node: Any) -> int:
    return int(min(each.lineno for each in [node, *getattr(node, "decorator_list", ())]))


def last_line(node: Any) -> int:
    return int(node.end_lineno)


def bound_in(nodes: Iterable[ast.AST], deep: bool = True) -> Iterator[str]:
    """The names that these statements give a value. `deep` looks inside definitions too."""
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name
            if not deep:
                continue
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]
        elif isinstance(node, ast.arg):
            yield node.arg
        yield from bound_in(ast.iter_child_nodes(node), deep)


def _functions(parent: ast.AST, owner: Owner | None, outer: Function | None) -> Iterator[Function]:
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.FunctionDef):
            yield (function := Function(node, owner, outer))
            yield from _functions(node, owner, function)
        elif isinstance(node, ast.stmt) and not isinstance(node, ast.ClassDef):
            yield from _functions(node, owner, outer)


def _script(tree: ast.Module) -> Function | None:
    """The top-level statements, as if they were a function."""
    others = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
    if not (body := [each for each in tree.body if not isinstance(each, others)]):
        return None
    node: Any = ast.copy_location(ast.parse("def script(): pass").body[0], body[0])
    node.name, node.body, node.end_lineno = _SCRIPT, body, last_line(body[-1])
    return Function(node, None, None)


def _is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _does_nothing(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Return(None | ast.Constant(None)) | ast.Expr(ast.Constant()):
            return True
    return isinstance(node, ast.Raise)
