"""An exercise: one answer cell, its reference and its checks."""

import inspect
import re
from collections.abc import Sequence
from dataclasses import dataclass
from types import ModuleType

from tabletop.verdicts.checks import Check


@dataclass(frozen=True)
class Exercise:
    """`name` is both the answer cell's id and the class or function that it defines.

    `reference` is Python source that defines it rightly. `uses` are the earlier exercises of
    the assignment that it is built on, earliest first.

        Exercise("die", "class die: ...", [Check("die-sides", "A die has sides", Trial([...]))])
    """

    name: str
    reference: str
    checks: Sequence[Check]
    uses: Sequence[str] = ()


def source_of(module: ModuleType) -> str:
    """A reference module without its sibling imports, since the loader supplies those names."""
    return re.sub(r"(?m)^from solutions\..*$", "", inspect.getsource(module))
