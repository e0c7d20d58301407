"""An exercise: one answer cell, its reference and its checks."""

import inspect
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from symtable import SymbolTable, symtable
from types import ModuleType

from tabletop.engine.loading import Source
from tabletop.verdicts.checks import Check, may_remember


@dataclass(frozen=True)
class Exercise:
    """`name` is the answer cell's id, and usually the class or function that it defines.

    `reference` is the Python source of a right answer. Scenarios may use any name that it
    defines. `uses` are the earlier exercises that it is built on, earliest first. `given` is
    the part of the kit that its lesson's own cells import, which grading must supply.

        Exercise("die", "class die: ...", [Check("die-sides", "A die has sides", Trial([...]))])
    """

    name: str
    reference: str
    checks: Sequence[Check]
    uses: Sequence[str] = ()
    given: Sequence[Source] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.reference, str):
            raise TypeError("an exercise's reference is Python source, in a string")
        if not isinstance(self.checks, Sequence) or {*map(type, self.checks)} - {Check}:
            raise TypeError("an exercise takes a list of checks, as in [Check(...)]")
        if isinstance(self.uses, str):
            raise TypeError(f"`uses` is a list, as in uses=[{self.uses!r}]")

    @cached_property
    def names(self) -> tuple[str, ...]:
        """What an answer must define: the reference's names that the scenarios use."""
        defined = _defined_in(self.reference)
        scenarios = [s for c in self.checks for t in c.trials for b in t.batches for s in b]
        used = (n for n in defined if n == self.name or _is_read(n, scenarios))
        return tuple(used) or (self.name,)

    def source(self, cells: tuple[str, ...]) -> Source:
        """An answer, ready to load."""
        names = () if self.names == (self.name,) else self.names
        return Source(self.name, cells, names=names, remembers=may_remember(self.checks))


def source_of(module: ModuleType) -> str:
    """A reference module without its sibling imports, since the loader supplies those names."""
    return re.sub(r"(?m)^from solutions\..*$", "", inspect.getsource(module))


def _defined_in(python: str) -> list[str]:
    """Its classes, functions and variables, but not what it imports."""
    return [each.get_name() for each in _symbols(python).get_symbols() if each.is_assigned()]


def _is_read(name: str, scenarios: Sequence[str]) -> bool:
    """Does a scenario use this name without giving it a value of its own?"""
    word = re.compile(rf"\b{re.escape(name)}\b")
    tables = (_symbols(each) for each in scenarios if name in each and word.search(each))
    return any(name not in _own(top) and _reads(top, name) for top in tables)


def _own(table: SymbolTable) -> list[str]:
    return [s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()]


def _reads(table: SymbolTable, name: str) -> bool:
    here = name in table.get_identifiers() and table.lookup(name).is_global()
    return here or any(_reads(inner, name) for inner in table.get_children())


def _symbols(python: str) -> SymbolTable:
    """None, for code that Python cannot read. That is reported when it is run."""
    try:
        return symtable(python, "<exercise>", "exec")
    except (SyntaxError, ValueError):
        return symtable("", "<exercise>", "exec")
