"""Rewrites the instructor's cells, as pytest does, so that a failed test can tell its case."""

import ast
import re
import sys
from collections import deque
from collections.abc import Collection
from contextlib import suppress
from types import FunctionType
from typing import Any, NamedTuple

from autograder.sandbox.inside.claims import (
    Claim,
    awaited_by,
    claims_of,
    is_check,
    names_in,
    tried_by,
)
from autograder.sandbox.inside.differences import shown, side_by_side

NAME = "_boneyard_witness"
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
_MOST_LINES, _LONGEST_VALUE = 12, 200
_PLAIN = (int, float, complex, bool, str, bytes, type(None), list, tuple, dict, set)
_UNSEEN = object()
_ON_AN_OBJECT = re.compile(r"[\w.]+\.\w+\(")


class Case(NamedTuple):
    """`scenario` gives `was`. `said` is the test's own message, and `line` how far it had got."""

    scenario: str
    should: str = ""
    was: str = ""
    where: str = ""
    said: str = ""
    line: int = 0


class _Step(NamedTuple):
    """Code that was reached. `values` has the texts of its loop variables and parameters."""

    site: int
    text: str
    values: dict[str, str]

    def filled_in(self) -> ast.Module:
        tree = ast.parse(self.text)
        own = {each.id for each in ast.walk(tree) if isinstance(each, ast.Name) and _is_set(each)}
        for node in ast.walk(tree):
            if isinstance(node, ast.Name) and node.id not in own:
                node.id = self.values.get(node.id, node.id)
        return tree


class Witness(ast.NodeTransformer):
    """The rewritten cells call it by `NAME`. While `theirs` is None, cells are left as they are."""

    def __init__(self) -> None:
        self._sites: list[tuple[str, set[str]]] = []
        self._checks: list[tuple[ast.stmt, list[tuple[Claim, int]], str]] = []
        self._passing: set[str] = set()
        self.begin(None)

    def begin(self, theirs: Collection[str] | None) -> None:
        """Call it before each cell, with the names that hold the student's work."""
        self._theirs, self.line = theirs, 0
        self._steps: deque[_Step] = deque(maxlen=500)
        self._reached: dict[int, _Step] = {}
        self._values: dict[int, Any] = {}
        self._failure: tuple[BaseException, Case] | None = None

    def case(self, ending: BaseException | None) -> Case | None:
        """The cell's first failure, which a tally or a `unittest` runner may have caught."""
        failure = self._failure
        if failure and (ending in (None, failure[0]) or isinstance(ending, AssertionError)):
            return failure[1]._replace(line=self.line) if ending else failure[1]
        return Case(self._story(), line=self.line) if ending else None

    def visit_Module(self, module: ast.Module) -> ast.Module:
        if self._theirs is not None:
            nodes: list[Any] = [*ast.walk(module)]
            loops = (each for each in nodes if isinstance(each, ast.For | ast.comprehension))
            self._passing = {name for loop in loops for name in names_in(loop.target)}
            self._passing |= {each.arg for each in nodes if isinstance(each, ast.arg)}
            marked = ((_call(f"line = {node.end_lineno}", node), node) for node in module.body)
            module.body = [each for mark, node in marked for each in (mark, *self._of(node))]
        return module

    def _of(self, node: Any, caught: str = "") -> list[ast.stmt]:
        """`caught` is the error that a `try` round it waits for."""
        if is_check(node):
            return [self._watched(node, caught)]
        caught = awaited_by(node) if isinstance(node, ast.Try) else caught
        is_setting_up = getattr(node, "name", "") == "setUp" or hasattr(node, "handlers")
        if is_setting_up or any(map(is_check, ast.walk(node))):
            for block in filter(None, (getattr(node, part, None) for part in _BLOCKS)):
                block[:] = [each for inner in block for each in self._of(inner, caught)]
        elif isinstance(node, ast.stmt) and names_in(node) and not hasattr(node, "name"):
            return [_call(f"step({self._site(node)})", node), node]
        return [node]

    def _watched(self, check: Any, caught: str) -> ast.stmt:
        claims = claims_of(check, self._theirs or ())
        owed_error = "" if claims else awaited_by(check) or caught
        # A claim's two sides are sites with neighbouring numbers.
        sites = {side: self._site(side) for c in claims for side in (c.was, c.should or ast.Pass())}
        self._checks.append((check, [(claim, sites[claim.was]) for claim in claims], owed_error))
        number = len(self._checks) - 1
        watched: Any = ast.parse(
            f"try: {NAME}.checking({number})\nexcept BaseException: {NAME}.failed({number}); raise"
        ).body[0]
        for node in ast.walk(watched):
            ast.copy_location(node, check)
        if not claims and (tried := tried_by(check)):
            watched.body.append(_call(f"step({self._site(tried)})", check))
        watched.body.append(_Wrapping(sites).visit(check))
        return watched  # type: ignore[no-any-return]

    def _site(self, node: ast.AST) -> int:
        text = re.sub(r"\bself\.(?!assert)", "", ast.unparse(node))
        self._sites.append((text, names_in(node) & self._passing))
        return len(self._sites) - 1

    def at(self, site: int, depth: int = 1) -> int:
        """Values are put in words before the student's code can change them."""
        text, names = self._sites[site]
        values = {name: name for name in names}
        scope = sys._getframe(depth).f_locals if names else {}
        for name in names.intersection(scope):
            value = scope[name]
            if isinstance(value, FunctionType | type):
                values[name] = value.__name__
            elif type(value) in _PLAIN and len(text_of := shown(value)) <= _LONGEST_VALUE:
                values[name] = text_of
        self._reached[site] = _Step(site, text, values)
        return site

    def step(self, site: int) -> None:
        self._steps.append(self._reached[self.at(site, 2)])

    def saw(self, site: int, value: Any) -> Any:
        self._values[site] = value
        # As in `stack.pop()`, what a check calls may change an object for the next.
        if _ON_AN_OBJECT.match(self._reached[site].text):
            self._steps.append(self._reached[site])
        return value

    def checking(self, number: int) -> None:
        for _, site in self._checks[number][1]:
            for known in (self._reached, self._values):
                known.pop(site, None)
            self._values.pop(site + 1, None)

    def failed(self, number: int) -> None:
        (check, claims, owed_error), error = self._checks[number], sys.exception()
        assert error
        reached = [(claim, site) for claim, site in claims if site in self._reached]
        first = self._failure and self._failure[0]
        # Of an instructor's helper and the check inside it, the outer knows the call.
        if first and not (first is error and reached) and isinstance(first, AssertionError):
            return
        said = _message(check, error)
        case = Case(self._story(), said=said, line=self.line)
        if owed_error:
            was = "no error" if type(error).__name__ in ("AssertionError", "Failed") else ""
            case = Case(case.scenario, f"an error, {owed_error}", was, line=self.line)
        for claim, site in reached[-1:]:
            was, should = (self._values.get(each, _UNSEEN) for each in (site, site + 1))
            if should is _UNSEEN and claim.should:
                with suppress(ValueError, TypeError):
                    should = ast.literal_eval(claim.should)
            told = side_by_side(claim, should, was)
            if was is _UNSEEN or not isinstance(error, AssertionError):
                told = told[0] * (should is not _UNSEEN or not claim.should), "", ""
            case = Case(self._story(self._reached[site]), *told, said, self.line)
        self._failure = error, case

    def _story(self, last: _Step | None = None) -> str:
        """The steps that the last rests on. A bare parameter is told by the call that gave it."""
        sides = [last, self._reached.get(last.site + 1)] if last else []
        trees = [step.filled_in() for step in self._steps if all(step is not x for x in sides)]
        made = {name for tree in trees for name in _names_set(tree)}
        if last and not (last.text in last.values and last.text not in made and trees):
            trees.append(last.filled_in())
        kept = trees[-1:]
        wanted = made.intersection(*map(names_in, kept))
        for tree in reversed(trees[:-1]):
            is_assignment = isinstance(tree.body[0], ast.Assign) and _names_set(tree)
            if wanted & (_names_set(tree) if is_assignment else names_in(tree)):
                kept.insert(0, tree)
                read = {n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and not _is_set(n)}
                wanted = (wanted - _names_set(tree) if is_assignment else wanted) | (read & made)
        lines = [line[:400] for tree in kept for line in ast.unparse(tree).split("\n")]
        return "\n".join(lines if len(lines) <= _MOST_LINES else [*lines[:3], "...", *lines[-8:]])


class _Wrapping(ast.NodeTransformer):
    def __init__(self, sites: dict[Any, int]) -> None:
        self._sites = sites

    def visit(self, node: Any) -> Any:
        if node not in self._sites:
            return self.generic_visit(node)
        wrapper: Any = _call(f"saw({NAME}.at({self._sites[node]}))", node)
        wrapper.value.args.append(node)
        return wrapper.value


def _call(text: str, at: ast.AST) -> ast.stmt:
    statement = ast.parse(f"{NAME}.{text}").body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, at)
    return statement


def _is_set(name: ast.Name) -> bool:
    return isinstance(name.ctx, ast.Store)


def _names_set(tree: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(tree) if isinstance(each, ast.Name) and _is_set(each)}


def _message(check: ast.stmt, error: BaseException) -> str:
    """The instructor's own words. A library's would only repeat the values."""
    if not isinstance(error, AssertionError):
        return ""
    match check:
        case ast.Expr(ast.Call(_, given, named)) if claims_of(check, ()):
            last = [*given[2:], *(each.value for each in named if "msg" in (each.arg or ""))][-1:]
            return "".join(
                x.value for x in last if isinstance(x, ast.Constant) and type(x.value) is str
            )
    return str(error)[:500]
