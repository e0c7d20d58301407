"""Finds the exports that hold anything of one student."""

import re
import zipfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from autograder.folder.course import Course


def exports_of(course: Course, words: Collection[str], assignments: Collection[str]) -> list[Path]:
    """Those of `assignments`, and any other that has one of `words`: an id, a name or an email."""
    choices = "|".join(re.escape(word) for word in words if word)
    mention = re.compile(rf"(?<![^\W_])(?:{choices})(?![^\W_])")
    made_for = tuple(f"{name}-" for name in assignments)
    exports = set(course.exported("").glob("*")) - set(course.exported("").glob("*-marking-*"))
    return sorted(
        path
        for path in exports
        if path.name.startswith(made_for)
        or (path.is_file() and any(map(mention.search, _texts(path))))
    )


def marking_sheets(course: Course, assignments: Collection[str]) -> list[Path]:
    """They hold answers under no name, and perhaps marks that exist nowhere else."""
    starts = tuple(f"{name}-marking-" for name in assignments)
    return sorted(path for path in course.exported("").glob("*") if path.name.startswith(starts))


def _texts(path: Path) -> Iterator[str]:
    if zipfile.is_zipfile(path):
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as packed:
            for name in packed.namelist():
                yield f"{name} {packed.read(name).decode(errors='replace')}"
    else:
        yield path.read_bytes().replace(b"\0", b"").decode(errors="replace")
