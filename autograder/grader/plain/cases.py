"""Turns an instructor's plain tests into scenarios, and varies them, for the repair search."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from itertools import pairwise
from random import Random
from typing import Any, NamedTuple

from autograder.course.assignment import points_of, role_of
from autograder.sandbox.inside import claims
from autograder.sandbox.inside.claims import claims_of, is_check, names_in
from tabletop.notebooks import Cell, as_python, global_names, parses, text_of
from tabletop.repairs.code import bound_in, parsed

# The names that a scenario tests, each with the place of the answer cell that sets it.
Topic = frozenset[tuple[int, str]]

_MOST_VARIED = 40


class PlainCase(NamedTuple):
    """One statement of the test cell at `place`, after those that it rests on.

    `stated` raises if it fails. `looks` gives the student's values in place of judging them,
    where any right answer gives the same.
    """

    place: int
    topic: Topic
    stated: str
    looks: str


class PlainTests:
    """Reads a notebook that has the model answers. `theirs` hold an answer, or come from one."""

    def __init__(self, cells: Sequence[Cell]) -> None:
        self.cases: list[PlainCase] = []
        self.theirs: dict[int, list[str]] = {}
        self.defined: dict[int, set[str]] = {}
        self._topics: dict[str, Topic] = {}
        self._methods: dict[str, Topic] = {}
        self._earlier: list[ast.stmt] = []
        for place, cell in enumerate(cells):
            text = text_of(cell)
            if cell["cell_type"] == "code" and parses(text):
                self._read(place, cell, deepcopy(parsed(as_python(text))).body)

    def _read(self, place: int, cell: Cell, body: list[ast.stmt]) -> None:
        if role_of(cell) in ("answer", "written"):
            own = [each for each in body if not isinstance(each, ast.Import | ast.ImportFrom)]
            self.defined[place] = {name for node in own for name in _sets(node)}
            self._topics |= {name: frozenset({(place, name)}) for name in self.defined[place]}
            members = bound_in(
                (x for node in own if isinstance(node, ast.ClassDef) for x in node.body), False
            )
            self._methods |= {name: frozenset({(place, f".{name}")}) for name in members}
            return
        theirs = {*self._topics}
        for node in body:
            topic = self._topic_of(node)
            if role_of(cell) == "test":
                self._read_test(place, node, topic, points_of(cell) if node is body[-1] else None)
            for name in _sets(node):
                self._topics.pop(name, None)
            changed = names_in(node) & self._made if not isinstance(node, ast.Assign) else ()
            if topic and not is_check(node):
                self._topics |= dict.fromkeys([*_sets(node), *changed], topic)
            theirs |= self._topics.keys()
        self.theirs[place] = sorted(theirs)

    @property
    def _made(self) -> set[str]:
        """The variables that tests have set."""
        kept = (each for each in self._earlier if not isinstance(each, ast.Import | ast.ImportFrom))
        return {name for node in kept for name in _sets(node)}

    def _topic_of(self, node: ast.stmt) -> Topic:
        found = [self._topics[name] for name in _reads(node) & self._topics.keys()]
        used = {getattr(each, "attr", "") for each in ast.walk(node)} & self._methods.keys()
        return frozenset().union(*found, *(self._methods[name] for name in used if found))

    def _read_test(self, place: int, node: ast.stmt, topic: Topic, points: float | None) -> None:
        lines = [*self._needed_by(node), node]
        self._earlier.append(node)
        if not topic or hasattr(node, "name"):
            return
        stated = [*map(ast.unparse, lines)]
        if points and isinstance(node, ast.Expr) and not is_check(node):
            tally = f"_tally = {stated[-1]}\nassert not hasattr(_tally, 'real') or "
            stated[-1] = f"{tally}type(_tally) is bool or _tally >= {points}"
        looking = _Looking(self._topics)
        looks = [ast.unparse(looking.visit(deepcopy(each))) for each in lines]
        if len(looks) == looking.count == 1 and looks[0].startswith("_seen.append("):
            looks = [looks[0].removeprefix("_seen.append(")[:-1]]
        else:
            looks = ["_seen = []", *looks, "_seen"] if looking.count else []
        self.cases.append(PlainCase(place, topic, "\n".join([*stated, "None"]), "\n".join(looks)))

    def _needed_by(self, node: ast.stmt) -> list[ast.stmt]:
        wanted, made, found = _reads(node), self._made, list[ast.stmt]()
        for earlier in reversed(self._earlier):
            may_change = made & self._topics.keys() if is_check(earlier) else made
            is_definition = isinstance(earlier, ast.Assign) or hasattr(earlier, "name")
            is_fresh = is_definition and _sets(earlier)
            if wanted & _sets(earlier) or (not is_fresh and wanted & _reads(earlier) & may_change):
                found.insert(0, earlier)
                wanted = (wanted - _sets(earlier) if is_fresh else wanted) | _reads(earlier)
        return found


def _sets(node: ast.stmt) -> set[str]:
    return {*global_names(ast.unparse(node))[0]}


def _reads(node: ast.stmt) -> set[str]:
    grown = (x.target for x in ast.walk(node) if isinstance(x, ast.AugAssign))
    return {*global_names(ast.unparse(node))[1]}.union(*map(names_in, grown))


class _Looking(ast.NodeTransformer):
    """Puts a look at the student's value in the place of each check."""

    def __init__(self, theirs: Mapping[str, Topic]) -> None:
        self._theirs, self.count = theirs, 0

    def visit(self, node: Any) -> Any:
        if not is_check(node):
            return self.generic_visit(node)
        forms = {claims.EQUAL: "{}", claims.ABOUT: "{}"}
        forms |= dict.fromkeys([claims.TRUE, claims.FALSE], "bool({})")
        found = claims_of(node, self._theirs)[:1]
        # A comprehension's variable means nothing outside it.
        loops = [x.target for x in ast.walk(node) if isinstance(x, ast.comprehension)]
        for claim in (c for c in found if not any(names_in(c.was) & names_in(x) for x in loops)):
            text = ast.unparse(claim.was)
            if claim.wording in forms:
                self.count += 1
                text = f"_seen.append({forms[claim.wording].format(text)})"
            return ast.parse(text).body[0]
        return ast.Pass()


def varied(scenarios: Sequence[str]) -> list[str]:
    """The same lines on other inputs.

    What holds of all the tests' own lists, such as being in order, may be part of the question,
    so it holds of these too.
    """
    trees = [ast.parse(each) for each in scenarios]
    inputs = [(tree, node, value) for tree in trees for node, value in _literals(tree)]
    if not inputs:
        return []
    pools: dict[type, list[Any]] = defaultdict(list)
    for _, _, value in inputs:
        pools[type(value)].append(value)
    lists = [*pools[list], *pools[tuple]]
    chance, found = Random(0), dict.fromkeys(scenarios)
    for _ in range(4 * _MOST_VARIED):
        tree = chance.choice(inputs)[0]
        new = {
            node: _other(value, pools[type(value)], lists, chance)
            for each, node, value in inputs
            if each is tree and chance.random() < 0.7
        }
        found[ast.unparse(deepcopy(tree, {id(k): ast.Constant(v) for k, v in new.items()}))] = None
    return [*found][len(scenarios) :][:_MOST_VARIED]


def _literals(node: ast.AST) -> Iterator[tuple[ast.expr, Any]]:
    """The outermost. An index or a named option is part of the question, and not an input."""
    for name, field in ast.iter_fields(node):
        children = field if isinstance(field, list) else [field]
        for child in children if name not in ("slice", "keywords") else ():
            try:
                value = ast.literal_eval(child) if isinstance(child, ast.expr) else None
            except (ValueError, TypeError):
                value = None
            is_a_log = isinstance(node, ast.Assign) and value == []
            if type(value) in (int, float, str, list, tuple) and not is_a_log:
                yield child, value
            elif isinstance(child, ast.AST) and not isinstance(child, ast.JoinedStr):
                yield from _literals(child)


def _other(value: Any, alike: list[Any], lists: list[Any], chance: Random) -> Any:
    if isinstance(value, str):
        words = re.split("(?<= )" if " " in value else "", value)
        return chance.choice([*alike, "".join(_some(words, chance))])
    if not isinstance(value, list | tuple):
        low, high = min(alike), max(alike)
        items = [x for each in lists for x in each if type(x) is type(value)]
        near = [x + step for x in (*alike, *items) for step in (-1, 0, 1)]
        high = high if low < high else low + 8
        between = type(value)(round(chance.uniform(low, high), 2))
        return chance.choice([between, chance.choice([x for x in near if low <= x <= high])])
    if len({*map(type, value)}) != 1:
        return value
    items = _some(value, chance)
    if any(len({*map(repr, each)}) < len(each) for each in lists):
        items.insert(at := chance.randrange(len(items)), items[at])
    if not all(map(_is_in_order, lists)):
        chance.shuffle(items)
    return type(value)(items)


def _some(items: Sequence[Any], chance: Random) -> list[Any]:
    return [each for each in items if chance.random() < 0.75] or [*items]


def _is_in_order(items: Sequence[Any]) -> bool:
    try:
        return all(a <= b for a, b in pairwise(items))
    except TypeError:
        return True
