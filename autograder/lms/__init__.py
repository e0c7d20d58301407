"""One module an LMS, found by name. Each sets `LMS`: the names in its download, and its sheet."""

from functools import cache
from importlib import import_module
from pathlib import Path

from autograder.lms._base import RECEIPT, Lms, LmsWithSheet, Named
from autograder.lms._pattern import Pattern

__all__ = ["RECEIPT", "Lms", "LmsWithSheet", "Named", "Pattern", "systems", "with_sheets"]


@cache
def systems() -> dict[str, Lms]:
    names = sorted(path.stem for path in Path(__file__).parent.glob("[!_]*.py"))
    found = {name: import_module(f"{__name__}.{name}").LMS for name in names}
    return dict(sorted(found.items(), key=lambda pair: pair[1].order))


def with_sheets() -> dict[str, LmsWithSheet]:
    return {name: lms for name, lms in sorted(systems().items()) if isinstance(lms, LmsWithSheet)}
