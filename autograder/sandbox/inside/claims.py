"""Reads what a plain test claims: which value is the student's, and what it should be.

It knows `assert`, and the helpers of `unittest`, nose, `numpy.testing` and `pandas.testing`.
"""

import ast
import re
from collections.abc import Collection
from typing import Any, NamedTuple

EQUAL, ABOUT, TRUE, FALSE, TYPE = "{}", "about {}", "True", "False", "of type {}"
_TURNED = {"Lt": "Gt", "LtE": "GtE", "Gt": "Lt", "GtE": "LtE", "In": "Has", "NotIn": "Lacks"}
_WORDINGS = {
    **dict.fromkeys(["Eq", "Is"], EQUAL),
    **dict.fromkeys(["NotEq", "IsNot"], "anything but {}"),
    "Lt": "less than {}",
    "LtE": "at most {}",
    "Gt": "more than {}",
    "GtE": "at least {}",
    "In": "one of {}",
    "NotIn": "none of {}",
    "Has": "something that holds {}",
    "Lacks": "something without {}",
    "About": ABOUT,
    "Items": "the items of {}, in any order",
}
# By a helper's name, in lower case and without underscores. The first match counts.
_HELPERS = {
    "not(almost)?equals?$": "NotEq",
    "isnot$": "IsNot",
    "assertis$": "Is",
    "notin$": "NotIn",
    "assertin$": "In",
    "greaterequal$": "GtE",
    "greater$": "Gt",
    "lessequal$": "LtE",
    "less$": "Lt",
    "(count|items)equal$": "Items",
    "almost|close|approx": "About",
    "equal|equiv|^eq$": "Eq",
}
_SOUNDS_OWED = re.compile(r"(?i)expect|want|correct|desired|^ref|^sol|true")


class Claim(NamedTuple):
    """`wording` says what `was` should be, with `{}` for the value of `should`."""

    was: ast.expr
    should: ast.expr | None
    wording: str
    tolerance: tuple[tuple[str, float], ...] = ()


def names_in(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def is_check(node: ast.AST) -> bool:
    """Is this statement there to fail a test?"""
    match node:
        case ast.Expr(ast.Call() as call) | ast.With([ast.withitem(ast.Call() as call)]):
            return bool(re.match("assert|(eq|ok|fail|raises)$", _name(call)))
    return isinstance(node, ast.Assert) or (isinstance(node, ast.Raise) and bool(node.exc))


def claims_of(check: ast.stmt, theirs: Collection[str]) -> list[Claim]:
    """In the order in which they are tried. `theirs` are the names that hold a student's work."""
    match check:
        case ast.Assert(test) if not isinstance(test, ast.Constant):
            return _claims(test, theirs)
        case ast.Expr(ast.Call() as call) if given := _arguments(call):
            name = _name(call)
            if "raises" in name:
                return []
            if re.fullmatch("ok|assert(true)?", name):
                return _claims(given[0], theirs)
            for ending, wording in [("false", FALSE), ("notnone", "anything but None")]:
                if name.endswith(ending):
                    return [Claim(given[0], None, wording)]
            if name.endswith("isnone"):
                return [Claim(given[0], None, "None")]
            return _helper(call, theirs)
    return []


def awaited_by(node: ast.stmt) -> str:
    """The error that this statement wants the student's code to raise, if any."""
    match node:
        case ast.Try(handlers=[ast.ExceptHandler(ast.expr() as kind), *_]):
            return "" if ast.unparse(kind).endswith("AssertionError") else ast.unparse(kind)
        case ast.Expr(ast.Call(_, [kind, *_]) as call) | ast.With(
            [ast.withitem(ast.Call(_, [kind, *_]) as call)]
        ):
            return ast.unparse(kind) if "raises" in _name(call) else ""
    return ""


def tried_by(check: ast.stmt) -> ast.AST | None:
    """What a check that makes no claim runs. One that only gives up runs nothing."""
    match check:
        case ast.With(_, body):
            return ast.Module(body, [])
        case ast.Expr(ast.Call(_, [_, function, *given], named) as call) if _name(call).endswith(
            "raises"
        ):
            return ast.Call(function, given, named)
        case ast.Expr(ast.Call() as call) if _name(call) != "fail":
            return check
    return None


def _claims(test: ast.expr, theirs: Collection[str]) -> list[Claim]:
    match test:
        case ast.BoolOp(ast.And(), parts):
            return [claim for part in parts for claim in _claims(part, theirs)]
        case ast.Compare(ast.Call(_, [ast.BinOp(a, ast.Sub(), b)]) as size, [ast.Lt() | ast.LtE()]):
            if _name(size).endswith("abs"):
                return [_oriented(a, "About", b, theirs)]
        case ast.Call(ast.Attribute(inner, "all"), []) | ast.Call(_, [inner]) if (
            _name(test) == "all"
        ):
            return _claims(inner.elt if isinstance(inner, ast.GeneratorExp) else inner, theirs)
        case ast.Call(ast.Attribute(a, "equals"), [b]):
            return [_oriented(a, "Eq", b, theirs)]
        case ast.Call() if names_in(test.func).isdisjoint(theirs) and (
            found := _helper(test, theirs)
        ):
            return found
        case ast.UnaryOp(ast.Not(), ast.Call() | ast.Name() | ast.Attribute() as inner):
            return [Claim(inner, None, FALSE)]
    match test:
        case ast.Compare(a, [sign], [b]):
            return [_oriented(a, type(sign).__name__, b, theirs)]
        case ast.Compare() | ast.BoolOp() | ast.UnaryOp():
            parts = [each for each in ast.walk(test) if isinstance(each, ast.Call | ast.Name)]
            text = ast.unparse(test).replace("{", "{{").replace("}", "}}")
            ours = [each for each in parts if names_in(each) & {*theirs}]
            return [Claim(each, None, f"such that {text}") for each in ours[:1]]
    return [Claim(test, None, TRUE)]


def _helper(call: ast.Call, theirs: Collection[str]) -> list[Claim]:
    name, given = _name(call), _arguments(call)
    if len(given) < 2:
        return []
    if re.fullmatch("(assert)?isinstance", name):
        return [Claim(given[0], given[1], TYPE)]
    tolerance = tuple(
        (each.arg, value)
        for each in call.keywords
        if each.arg in ("rtol", "atol")
        if isinstance(value := getattr(each.value, "value", None), int | float)
    )
    signs = [sign for pattern, sign in _HELPERS.items() if re.search(pattern, name)]
    claims = [_oriented(given[0], sign, given[1], theirs) for sign in signs[:1]]
    return [claim._replace(tolerance=tolerance) for claim in claims]


def _oriented(a: ast.expr, sign: str, b: ast.expr, theirs: Collection[str]) -> Claim:
    def rank(side: ast.expr) -> tuple[bool, ...]:
        names = names_in(side)
        return not names.isdisjoint(theirs), bool(names), not any(map(_SOUNDS_OWED.search, names))

    if rank(b) > rank(a):
        a, b, sign = b, a, _TURNED.get(sign, sign)
    return Claim(a, b, _WORDINGS[sign])


def _name(call: Any) -> str:
    name: str = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
    return name.lower().replace("_", "")


def _arguments(call: ast.Call) -> list[ast.expr]:
    given = [*call.args, *(each.value for each in call.keywords)]
    return [] if any(isinstance(each, ast.Starred) for each in given) else given
