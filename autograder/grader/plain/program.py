"""The part of an ordinary notebook that some of its tests rest on, as one program to edit."""

import ast
import re
from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate
from typing import Any

from autograder.course.assignment import role_of
from autograder.sandbox.inside.claims import names_in
from tabletop.notebooks import Cell, as_python, global_names, text_of
from tabletop.repairs.code import walk
from tabletop.repairs.listing import Listing
from tabletop.repairs.syntax import error_line
from tabletop.repairs.versions import Version

_CHANGES = "append|extend|insert|add|update|sort|reverse|remove|pop|fit"
_SETS = re.compile(
    rf"(?m)^(?:def|class) +(\w+)|^\s*(\w+)(?:[.\[].*)?(?:[^=!<>\n]?=[^=]|\.(?:{_CHANGES})\()"
)


class Program(Listing):
    """Its cells are at `places` in the notebook, and its tests at `tests`. It uses `names`."""

    def __init__(
        self,
        cells: Sequence[Cell],
        own: Mapping[int, Collection[str]],
        wanted: Mapping[int, set[str]],
    ) -> None:
        """By place: what each of the student's `own` cells must define, and what each test uses."""
        self._texts = {
            place: as_python(text_of(cell))
            for place, cell in enumerate(cells[: max(wanted)])
            if cell["cell_type"] == "code" and role_of(cell) != "test"
        }
        sets = {place: {*_sets(text), *own.get(place, ())} for place, text in self._texts.items()}
        theirs, built_on_theirs = set[str](), set[int]()
        for place, text in self._texts.items():
            if place in own or theirs & _reads(text):
                built_on_theirs.add(place)
                theirs |= sets[place]
        self.tests = sorted(wanted)
        self.names, self.places = set[str](), list[int]()
        for place in range(max(wanted), -1, -1):
            self.names |= wanted.get(place, set())
            if place in built_on_theirs and sets[place] & self.names:
                self.places.insert(0, place)
                self.names |= _reads(self._texts[place])
        self.sets = {name for place in self.places for name in sets[place]}
        others = (text for place, text in self._texts.items() if place not in self.places)
        self.given = sorted(self.names & {name for x in others for name in global_names(x)[0]})
        asked = {name for place in self.places for name in own.get(place, ())}
        defined = (asked | self.sets) & set().union(*wanted.values())
        super().__init__([self._texts[place] for place in self.places], sorted(defined))
        starts = [n for n, line in enumerate(self.lines) if line.number == 1]
        counts = [*accumulate(n in starts for n in range(len(self.lines)))]
        self._place_of = [self.places[count - 1] for count in counts]
        self.fixed = {n for n, place in enumerate(self._place_of) if place not in own}

    @property
    def is_readable(self) -> bool:
        return not error_line(self.text)

    def _sets_up(self, node: ast.stmt, wanted: set[str]) -> bool:
        if isinstance(node, ast.Import | ast.ImportFrom):
            return super()._sets_up(node, wanted)
        return not wanted.isdisjoint(_changed_by(node))

    def edited(self, version: Version) -> dict[int, str]:
        """Its cells, by place, with a version's edits and with what was left out of it."""
        cells: dict[int, list[str]] = {}
        changed = {at for change in version.changes for at in change.marked}
        for line, at in zip(version.text.split("\n"), version.origins, strict=True):
            kept = line or at in changed
            cells.setdefault(self._place_of[at], []).append(line if kept else self.lines[at].text)
        return {place: "\n".join(lines) for place, lines in cells.items()}


def _sets(text: str) -> set[str]:
    """Also where Python cannot read the text. An import is no part of anyone's answer."""
    imports = "\n".join(re.findall(r"(?m)^(?:import|from) .*", text))
    found = {name for pair in _SETS.findall(text) for name in pair if name}
    sets, reads = global_names(text)
    return {*sets, *(found & reads if sets or reads else found)} - global_names(imports)[0]


def _reads(text: str) -> set[str]:
    sets, reads = global_names(text)
    return {*reads} if sets or reads else {*re.findall(r"\w+", text)}


def _changed_by(statement: ast.stmt) -> set[str]:
    changed: list[Any] = []
    for node in walk(statement):
        match node:
            case ast.Expr(ast.Call(ast.Attribute(owner, name)) as call):
                is_in_place = any(each.arg == "inplace" for each in call.keywords)
                changed += [owner] if is_in_place or re.fullmatch(_CHANGES, name) else []
            case _ if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
                changed.append(node)
    return set().union(*map(names_in, changed))
