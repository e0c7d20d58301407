"""Sorts the files of one download or folder into attempts."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath

from autograder.folder.assignment import Assignment
from autograder.folder.attempts import Attempt
from autograder.folder.course import EXCHANGE_FILES, KIT
from autograder.lms import Named, read_names, systems
from autograder.rebuild.documents import decoded
from autograder.rebuild.hand_in import base_name
from tabletop.notebooks import id_of

_LONGEST_RECEIPT = 100_000
# A file that was refused has its reason in place of a path.
Files = dict[str, Path | str]


@dataclass
class Bundle:
    """One attempt and its files, which with `is_addition` join those handed in before."""

    attempt: Attempt
    files: Files = field(default_factory=dict)
    is_addition: bool = False


def sort_out(
    files: Files, owner: str, assignment: Assignment, known_ids: Collection[str]
) -> tuple[list[Bundle], list[str]]:
    """The attempts, and the files that belong to nobody. `owner` gets one student's loose work."""
    files = {name: each for name, each in files.items() if not _is_clutter(name)}
    while True:
        if named := read_names(files, known_ids, partial(_text_of, files)):
            return _from_lms(files, named), sorted(files.keys() - named.keys())
        tops = {name.partition("/")[0] for name in files}
        if _is_one_students(files, assignment):
            return [Bundle(Attempt("", lms_id=owner), files)], []
        if len(tops) != 1 or tops & files.keys():
            return _one_each(files, assignment)
        owner = tops.pop()
        files = {name.partition("/")[2]: each for name, each in files.items()}


def _text_of(files: Files, name: str) -> str:
    path = files[name]
    return decoded(path.read_bytes()[:_LONGEST_RECEIPT]) if isinstance(path, Path) else ""


def _is_clutter(name: str) -> bool:
    parts = PurePosixPath(name).parts
    return any(
        part in ("__MACOSX", "__pycache__", KIT) or part[0] == "." != part[-1] for part in parts
    )


def _is_one_students(files: Files, assignment: Assignment) -> bool:
    """Loose files with the lessons' own names are one student's, and not a class of them."""
    ours = {assignment.name, f"{assignment.name}-hand-in"}
    for lesson in assignment.lessons:
        ours |= {lesson.name.lower(), *map(id_of, lesson.with_role("answer"))}
    return any(base_name(name.partition("/")[0]) in ours for name in files)


def _one_each(files: Files, assignment: Assignment) -> tuple[list[Bundle], list[str]]:
    """A folder, a notebook or a zip for each student, named after them."""
    by_student: dict[str, Files] = defaultdict(dict)
    strays = []
    for name, each in files.items():
        top, _, inside = name.partition("/")
        if top == "..":
            strays.append(name)
        elif inside:
            by_student[top][inside.removeprefix(f"{assignment.name}/")] = each
        elif name.lower().endswith((".ipynb", ".zip", ".py", ".pdf")):
            by_student[re.sub(r" ?\(\d+\)$", "", PurePosixPath(name).stem)][name] = each
        else:
            strays.append(name)
    bundles = [Bundle(Attempt("", lms_id=student), own) for student, own in by_student.items()]
    return bundles, strays


def _from_lms(files: Files, named: Mapping[str, Named]) -> list[Bundle]:
    groups: dict[tuple[str, object], list[str]] = defaultdict(list)
    for path in sorted(named, key=lambda path: named[path].order):
        groups[named[path].lms_id, named[path].local_time].append(path)
    bundles = []
    for paths in groups.values():
        for attempt in systems()[named[paths[0]].lms].attempts(paths, named):
            last = named[attempt[-1]]
            late = any(named[path].late for path in attempt)
            own: Files = {}
            for path in attempt:
                # A time stamp among a student's own files must not pass for the exchange's.
                name = named[path].file or "receipt.txt"
                own[path if name in own or name in EXCHANGE_FILES else name] = files[path]
            facts = last.lms, last.lms_id, last.name, last.prefix, last.order, late, last.local_time
            bundles.append(Bundle(Attempt("", *facts), own))
    return bundles
