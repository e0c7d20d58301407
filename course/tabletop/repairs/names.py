"""Edits of the names that are used: a misspelling, a missing `self.`, one name for another."""

import ast
import builtins
import re
import sys
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from functools import lru_cache

from tabletop.repairs.code import Code, Edit, Function, Site, on_self, ordered, walk
from tabletop.repairs.kinds import Kind

_BUILT_IN = """len range sum min max sorted list tuple str repr int abs any all print set
enumerate isinstance reversed zip bool True False None NotImplemented"""
_METHODS = """append extend insert remove pop index count sort reverse copy add join
format strip lower upper split shuffle Random keys values items"""
_EVERY_METHOD = frozenset(name for kind in (list, str, dict, set) for name in dir(kind))
_CONFUSED = """min/max any/all sum/len sum/sorted str/repr sorted/list sorted/reversed set/sorted
set/list list/tuple append/extend append/add append/push remove/pop lower/upper index/count
sort/reverse strip/lstrip strip/rstrip"""
_PAIRS = [pair.split("/") for pair in _CONFUSED.split()]
_IMPORTS = {
    name: f"from {module} import {name}"
    for module, names in [
        ("random", "shuffle randint choice sample Random"),
        ("collections", "deque Counter OrderedDict defaultdict"),
        ("math", "sqrt floor ceil"),
    ]
    for name in names.split()
}
_SIDES = {"left": "right", "right": "left"}


def near(name: str, options: Iterable[str]) -> list[str]:
    """The few options that `name` might be a slip for, the closest first."""
    bare = name.strip("_").lower()
    scored = []
    for option in options:
        if option != name and (ratio := _likeness(bare, option.strip("_").lower())) >= 0.6:
            scored.append((-ratio, option))
    return ordered(option for _, option in sorted(scored))[:3]


@lru_cache(maxsize=20_000)
def _likeness(one: str, other: str) -> float:
    matcher = SequenceMatcher(None, one, other)
    return matcher.ratio() if matcher.real_quick_ratio() >= 0.6 else 0


def spelling(old: str, new: str) -> Kind:
    return Kind.CAPITAL if old.lower() == new.lower() else Kind.MISSPELT


def mirrored(text: str) -> str:
    """With left for right and right for left, in every name but such as `onright`."""
    return re.sub(r"(?<![a-z])(left|right)(?![a-z])", lambda found: _SIDES[found[0]], text)


def edits(code: Code) -> Iterator[Edit]:
    for site in code.sites:
        if isinstance(site.node, ast.Name):
            yield from _variable(code, site)
        elif isinstance(site.node, ast.Attribute):
            yield from _attribute(code, site)
    for function in code.in_play:
        yield from _locals_for_attributes(code, function)


def _renamings(
    code: Code, site: Site, new: str, kind: Kind, cost: float, *words: str
) -> Iterator[Edit]:
    """Here alone, and wherever the function has the same name."""
    node, old = site.node, code.of(site.node)
    yield Edit(code.naming(node, new), kind, cost, (node.lineno,), words)
    alike = [x for x in walk(site.function.node) if type(x) is type(node) and code.of(x) == old]
    if len(alike) > 1 and node is min(alike, key=code.span):
        splice = code.joined(code.naming(each, new) for each in alike)
        yield Edit(splice, kind, cost + 0.2, tuple(sorted({x.lineno for x in alike})), words)


def _as_attribute(code: Code, function: Function, name: str) -> list[str]:
    if not (function.owner and "self" in function.variables):
        return []
    known = [*function.owner.defined, *function.owner.loaded, *code.clues.read]
    return [each for each in ordered([name, f"_{name}", f"__{name}"]) if each in known]


def _variable(code: Code, site: Site) -> Iterator[Edit]:
    node, function = site.node, site.function
    name, stored = node.id, isinstance(node.ctx, ast.Store)
    unknown = name not in function.variables + code.globals and not hasattr(builtins, name)
    for attribute in _as_attribute(code, function, name):
        cost = 1 if unknown or stored else 4 if name in function.parameters else 1.8
        yield from _renamings(code, site, f"self.{attribute}", Kind.NO_SELF_DOT, cost, name)
    if unknown:
        yield from _unknown(code, site)
    elif name in function.values:
        for other in function.values:
            if other != name:
                cost = 2.5 if near(name, [other]) else 5
                splice = code.naming(node, other)
                yield Edit(splice, Kind.WRONG_NAME, cost, (node.lineno,), (name,))
    elif name == "self" and isinstance(site.parent, ast.Attribute):
        for other in function.parameters[1:2]:
            yield code.swap(node, other, Kind.WRONG_NAME, 4, name)
    if name in function.parameters[1:2] and "self" in function.parameters:
        yield code.swap(node, "self", Kind.WRONG_NAME, 4.5, name)
    yield from _counterparts(code, site, name)


def _unknown(code: Code, site: Site) -> Iterator[Edit]:
    node, function = site.node, site.function
    name, owner = node.id, function.owner
    if name in _IMPORTS or name in sys.stdlib_module_names - {"antigravity", "this"}:
        splice = code.above(1, _IMPORTS.get(name, f"import {name}"))
        yield Edit(splice, Kind.NO_IMPORT, 1.1, (node.lineno,), (name,))
    if owner and name in owner.defined:
        yield code.swap(node, f"{owner.name}.{name}", Kind.NO_CLASS_DOT, 1.2, name, owner.name)
    if owner and name == "self":
        words = getattr(site.parent, "attr", ""), owner.name
        yield code.swap(node, owner.name, Kind.NO_CLASS_DOT, 1.1, *words)
    for rank, other in enumerate(
        near(name, [*function.variables, *code.globals, *_BUILT_IN.split()])
    ):
        cost = 1.2 + rank / 4
        yield from _renamings(code, site, other, spelling(name, other), cost, name, other)
    fields = [f"self.{each}" for each in owner.stored] if owner else []
    for other in [*function.values, *fields]:
        yield from _renamings(code, site, other, Kind.WRONG_NAME, 2, name)
    for other in code.globals if isinstance(site.parent, ast.Call) else ():
        yield from _renamings(code, site, other, Kind.WRONG_NAME, 2.5, name)


def _counterparts(code: Code, site: Site, name: str) -> Iterator[Edit]:
    node = site.node
    if mirrored(name) != name:
        yield Edit(code.naming(node, mirrored(name)), Kind.WRONG_SIDE, 2.5, (node.lineno,))
    for other in (x for pair in _PAIRS if name in pair for x in pair if x != name):
        yield from _renamings(code, site, other, Kind.WRONG_NAME, 3, name)


def _attribute(code: Code, site: Site) -> Iterator[Edit]:
    node, function = site.node, site.function
    name, owner = node.attr, function.owner
    yield from _counterparts(code, site, name)
    asked = [*code.clues.read, *code.clues.called]
    if owner and on_self(node):
        used = [*owner.loaded, *asked]
        inherited = [*asked, *_METHODS.split()] if owner.node.bases else []
        stored = isinstance(node.ctx, ast.Store)
        if stored and name not in used:
            yield from _respelt(code, site, [*used, *owner.defined])
        elif name not in owner.defined or name in (
            function.name,
            *(x.name for x in owner.methods if stored),
        ):
            yield from _respelt(code, site, [*owner.defined, *owner.loaded, *inherited])
        if name in function.variables + code.globals:
            yield code.swap(node, name, Kind.SPARE_SELF_DOT, 2, name)
        for other in owner.stored:
            if other != name:
                cost = 4.5 if name in owner.defined else 2
                yield Edit(code.naming(node, other), Kind.WRONG_NAME, cost, (node.lineno,), (name,))
    elif (
        name not in _EVERY_METHOD
        and name not in asked
        and name not in (owner.defined if owner else ())
    ):
        others = [x.attr for x in walk(code.tree) if isinstance(x, ast.Attribute)]
        others += [x.name for x in code.functions if x.owner]
        yield from _respelt(
            code, site, [*asked, *_SIDES, *_METHODS.split(), *others, *code.clues.given]
        )


def _respelt(code: Code, site: Site, options: list[str]) -> Iterator[Edit]:
    """Of two spellings, the one that the student has used less is the likelier slip."""
    name = site.node.attr
    for rank, other in enumerate(near(name, ordered(options))):
        usual = _familiarity(code, other) - _familiarity(code, name)
        cost = 1.2 + rank / 4 - max(-0.3, min(0.3, usual / 10))
        cost += 0.05 if isinstance(site.node.ctx, ast.Store) else 0
        yield from _renamings(code, site, other, spelling(name, other), cost, name, other)


def _familiarity(code: Code, name: str) -> int:
    words = [*re.findall(r"[A-Za-z]\w*", code.text), *code.clues.read, *code.clues.called]
    return words.count(name.strip("_"))


def _locals_for_attributes(code: Code, function: Function) -> Iterator[Edit]:
    """Every `self.` of a method left out at once, as in `left, right = p`."""
    lost = [
        (node, found[-1])
        for node in walk(function.node)
        if isinstance(node, ast.Name)
        and (isinstance(node.ctx, ast.Store) or node.id not in function.parameters)
        and node.id not in code.globals
        and (found := _as_attribute(code, function, node.id))
    ]
    if len({node.id for node, _ in lost}) > 1:
        splice = code.joined(code.naming(node, f"self.{name}") for node, name in lost)
        lines = tuple(sorted({node.lineno for node, _ in lost}))
        yield Edit(splice, Kind.NO_SELF_DOT, 1.4, lines, (lost[0][0].id,))
