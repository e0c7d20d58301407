"""One module an LMS, found by name. Each sets `LMS`: the names in its download, and its sheet."""

from collections.abc import Collection
from functools import cache
from importlib import import_module
from pathlib import Path

from autograder.lms._base import Lms, LmsWithSheet, Named, ReadText


@cache
def systems() -> dict[str, Lms]:
    names = sorted(path.stem for path in Path(__file__).parent.glob("[!_]*.py"))
    found = {name: import_module(f"{__name__}.{name}").LMS for name in names}
    return dict(sorted(found.items(), key=lambda pair: pair[1].order))


def with_sheets() -> dict[str, LmsWithSheet]:
    return {name: lms for name, lms in sorted(systems().items()) if isinstance(lms, LmsWithSheet)}


def read_names(
    paths: Collection[str], known_ids: Collection[str], read: ReadText
) -> dict[str, Named]:
    """Those of `paths` that an LMS named. A download comes from one LMS."""
    readings = (lms.read_names(paths, known_ids, read) for lms in systems().values())
    return next(filter(None, readings), {})
