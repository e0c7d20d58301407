"""Edits of comparisons and conditions."""

import ast
import re
from collections.abc import Iterator
from itertools import combinations

from tabletop.repairs.code import Code, Edit, Site, walk
from tabletop.repairs.kinds import Kind
from tabletop.repairs.names import mirrored

_SIGN = re.compile(r"[<>=!]=|[<>]|\bnot\s+in\b|\bis\s+not\b|\bin\b|\bis\b")
# For each comparison, those that it may have been written for, the likeliest first.
_COMPARISONS_INSTEAD = {
    "<": ["<=", ">", ">=", "==", "!="],
    "<=": ["<", ">=", ">", "=="],
    ">": [">=", "<", "<=", "==", "!="],
    ">=": [">", "<=", "<", "=="],
    "==": ["!=", ">=", "<=", "in", ">", "<"],
    "!=": ["==", "<", ">", "not in"],
    "in": ["not in", "=="],
    "not in": ["in", "!="],
    "is": ["==", "is not"],
    "is not": ["!=", "is"],
}


def edits(code: Code) -> Iterator[Edit]:
    for site in code.sites:
        if isinstance(site.node, ast.Compare):
            yield from _signs(code, site.node)
            yield from _sides(code, site.node) if len(site.node.ops) == 1 else ()
        elif isinstance(site.node, ast.BoolOp):
            yield from _joined(code, site.node)
        if _is_condition(site):
            yield from _condition(code, site)


def _is_condition(site: Site) -> bool:
    node, parent = site.node, site.parent
    return (
        getattr(parent, "test", None) is node
        or node in getattr(parent, "ifs", ())
        or isinstance(parent, ast.BoolOp)
        or isinstance(node, ast.Compare | ast.BoolOp)
        or isinstance(getattr(node, "op", None), ast.Not)
    )


def _signs(code: Code, node: ast.Compare) -> Iterator[Edit]:
    for left, right in zip([node.left, *node.comparators], node.comparators, strict=False):
        if found := _SIGN.search(code.text, code.span(left)[1], code.span(right)[0]):
            for rank, sign in enumerate(_COMPARISONS_INSTEAD[" ".join(found[0].split())]):
                cost = 2 + min(rank, 3) * 0.6
                yield Edit((*found.span(), sign), Kind.COMPARISON, cost, (left.end_lineno or 0,))


def _sides(code: Code, node: ast.Compare) -> Iterator[Edit]:
    other, sign = node.comparators[0], node.ops[0]
    left, right = code.atom(node.left), code.atom(other)
    between = code.text[code.span(node.left)[1] : code.span(other)[0]].strip("() \n")
    if right in ("[]", "()", "''", '""', "None", "False"):
        yield code.swap(node, f"len({left}) {between} 0", Kind.CONDITION, 2.8)
    if isinstance(sign, ast.In | ast.NotIn):
        yield Edit(code.exchanging(node.left, other), Kind.ORDER, 4, (node.lineno,))
    if isinstance(other, ast.Attribute) and isinstance(sign, ast.Eq):
        yield code.swap(node, f"{left} in {code.atom(other.value)}", Kind.ONE_SIDE, 4)
    if not isinstance(other, ast.Constant):
        for form in ("sorted({})", "{}[0]", "{}[1]"):
            both = f"{form.format(left)} {between} {form.format(right)}"
            yield code.swap(node, both, Kind.COMPARISON, 3.5)
    accepted = getattr(other, "elts", [other])
    if any(isinstance(getattr(each, "value", None), str) for each in accepted):
        yield from _accepting_more(code, node, [code.of(each) for each in accepted])


def _accepting_more(code: Code, node: ast.Compare, accepted: list[str]) -> Iterator[Edit]:
    left = code.atom(node.left)
    word = "not in" if isinstance(node.ops[0], ast.NotEq | ast.NotIn) else "in"
    known = [getattr(each, "value", None) for each in walk(node)]
    texts = [repr(text) for text in code.clues.texts if text not in known]
    for more in [*combinations(texts, 1), *combinations(texts, 2)]:
        wider = f"{left} {word} ({', '.join([*accepted, *more])})"
        yield code.swap(node, wider, Kind.TOO_FEW, 2 + len(more) / 10)
    for tidying in (".lower()", ".strip()", ".strip().lower()"):
        yield code.swap(node.left, left + tidying, Kind.TOO_FEW, 3)


def _joined(code: Code, node: ast.BoolOp) -> Iterator[Edit]:
    word, other = ("and", "or") if isinstance(node.op, ast.And) else ("or", "and")
    parts = [
        code.atom(x) if isinstance(x, ast.BoolOp | ast.IfExp) else code.of(x) for x in node.values
    ]
    turned = f" {other} ".join(parts)
    yield code.swap(node, turned, Kind.CONDITION, 2.5)
    yield code.swap(node, f" {word} ".join(parts[::-1]), Kind.ORDER, 4.2)
    for index in range(len(parts)):
        rest = f" {word} ".join(parts[:index] + parts[index + 1 :])
        yield code.swap(node, rest, Kind.CONDITION, 2.7)
    first, last = node.values[0], node.values[-1]
    if isinstance(first, ast.Compare) and not isinstance(last, ast.Compare):
        opening = code.text[code.span(first)[0] : code.span(first.comparators[-1])[0]]
        whole = [parts[0], *(opening + part for part in parts[1:])]
        yield code.swap(node, f" {word} ".join(whole), Kind.HALF_COMPARISON, 1.8)
    if isinstance(last, ast.Compare) and not isinstance(first, ast.Compare):
        ending = code.text[code.span(last.left)[1] : code.span(last)[1]]
        whole = [*(part + ending for part in parts[:-1]), parts[-1]]
        yield code.swap(node, f" {word} ".join(whole), Kind.HALF_COMPARISON, 1.8)


def _condition(code: Code, site: Site) -> Iterator[Edit]:
    node = site.node
    text, atom = code.of(node), code.atom(node)
    if isinstance(node, ast.UnaryOp):
        yield code.swap(node, code.atom(node.operand), Kind.CONDITION, 2.8)
        yield code.swap(node, f"{code.atom(node.operand)} is None", Kind.ZERO_IS_FALSE, 2.4)
    else:
        yield code.swap(node, f"not {atom}", Kind.CONDITION, 3.4)
    if isinstance(node, ast.Name | ast.Attribute):
        yield code.swap(node, f"{text} is not None", Kind.ZERO_IS_FALSE, 2.4)
    if mirrored(text) != text:
        for word in ("or", "and"):
            yield code.swap(node, f"({text} {word} {mirrored(text)})", Kind.ONE_SIDE, 3.6)
        if isinstance(node, ast.BoolOp | ast.Compare) and "self" in text:
            crossed = re.sub(r"\bself\.\w+", lambda found: mirrored(found[0]), text)
            yield code.swap(node, f"({text}) or ({crossed})", Kind.ONE_SIDE, 3.8)
    if isinstance(site.parent, ast.While):
        for inner in (each for each in walk(node) if isinstance(each, ast.Subscript)):
            within = f"{code.of(inner.slice)} < len({code.of(inner.value)})"
            yield code.swap(node, f"{within} and {atom}", Kind.CONDITION, 3.6)
    if isinstance(site.parent, ast.If | ast.While):
        function = site.function
        for name in function.parameters[function.owner is not None :]:
            yield code.swap(node, f"not {name} or {atom}", Kind.EMPTY_CASE, 4.6, function.name)
            yield code.swap(node, f"{name} and {atom}", Kind.EMPTY_CASE, 4.6, function.name)
        for other in _conditions_elsewhere(code, site):
            yield code.swap(node, f"{other} or {atom}", Kind.CONDITION, 5.5)


def _conditions_elsewhere(code: Code, site: Site) -> list[str]:
    """The class's own yes-or-no properties, such as `self.over`."""
    methods = site.function.owner.methods if site.function.owner else []
    return [f"self.{each.name}" for each in methods if each.name in code.clues.read]
