"""Tells whose files are whose where no LMS named them, and stops where that is not clear."""

import filecmp
import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path, PurePosixPath

from autograder.course.assignment import Assignment
from autograder.errors import BoneyardError
from autograder.intake.register import Register
from autograder.rebuild.archives import archive_stem, is_archive
from autograder.rebuild.documents import base_name
from tabletop.notebooks import id_of

# A file that was refused has its reason in place of a path.
Files = dict[str, Path | str]
# A date, a time or a dash between fields: these show a name to be more than an id.
_MORE_THAN_AN_ID = re.compile(r"(?<!\d)20\d\d[-_.]\d\d[-_.]\d\d|\d, 20\d\d|\d:\d\d| - ")
_HOW = (
    "Nothing was taken in. Describe the names with --pattern, such as "
    "--pattern '{name}_{id}_{file}', or give one student's files with --student ID."
)


def may_hold_work(name: str) -> bool:
    return is_archive(name) or name.lower().endswith((".ipynb", ".py"))


class Folders:
    def __init__(self, assignment: Assignment, register: Register) -> None:
        self._name, self._handout, self._register = assignment.name, assignment.handout, register
        self._lessons = {lesson.name.lower() for lesson in assignment.lessons}
        answers = {id_of(c) for lesson in assignment.lessons for c in lesson.with_role("answer")}
        whole = self._name.lower()
        self._ours = {whole, f"{whole}-hand-in", *self._lessons, *answers}

    def label_of(self, holder: Path) -> str:
        """Whose a folder or an archive is, if it is one student's: by its name, or its parent's."""
        own, parent = archive_stem(holder.name), holder.parent.name
        is_parents = self._is_ours(own) or (self._is_known(parent) and is_archive(holder.name))
        return parent if is_parents and not self._is_known(own) else own

    def are_one_students(self, label: str, files: Files) -> bool:
        """Files with the lessons' own names are one student's, unless a class lies beside them."""
        tops = {_top(name) for name in files}
        ours = {top for top in tops if self._is_ours(top)}
        others = self._others(files)
        has_students = any(map(self._is_known, others))
        if self._is_known(label) and (ours or not has_students):
            return True
        if has_students:
            return False
        if not ours:
            return label.isdecimal() and len(others) == 1 and not any("/" in n for n in files)
        if all(base_name(top) == self._name.lower() for top in ours):
            # The handout, or a student's copy of it: a class has several others beside it.
            return len(others) < 2 and not (others and self._has_handout(files))
        if len({_top(n) for n in files if "/" in n and n.endswith(".ipynb")} - ours) > 1:
            raise BoneyardError(
                f"{label} holds {min(ours)} beside folders of notebooks, so it is not clear if it "
                f"is one student's or a class's. Nothing was taken in. Move {min(ours)} out, or "
                "give --student ID."
            )
        return True

    def may_be_a_class(self, files: Files) -> bool:
        notebooks = {name: each for name, each in files.items() if not name.endswith(".py")}
        return len(self._others(notebooks)) > 1 or len({_top(n) for n in files if "/" in n}) > 1

    def one_each(self, files: Files) -> tuple[dict[str, Files], list[str]]:
        """Each student's files, by the name that they are under, and the files of nobody."""
        by_student: dict[str, Files] = defaultdict(dict)
        rest = []
        for name, each in files.items():
            top, _, inside = name.partition("/")
            is_work = inside or may_hold_work(name) or name.lower().endswith(".pdf")
            if top == ".." or not is_work or self._is_ours(top):
                rest.append(name)
            else:
                by_student[_owner(name)][inside.removeprefix(f"{self._name}/") or name] = each
        return by_student, rest

    def require_ids(self, names: Collection[str], source: str) -> None:
        """Otherwise each file of a download that is not understood would become a student."""
        strangers = sorted(name for name in names if not self._is_known(name))
        is_grid = _is_grid(strangers)
        for name in strangers:
            has_lesson = any(lesson in name.lower() for lesson in self._lessons)
            if is_grid or has_lesson or _MORE_THAN_AN_ID.search(name) or name.lower() in self._ours:
                raise BoneyardError(f"In {source}, it is not clear whose {name!r} is. {_HOW}")
        if self._register.has_roster and len(strangers) == len(names) > 1:
            raise BoneyardError(
                f"No name in {source}, such as {strangers[0]!r}, is that of a student on the "
                f"roster. {_HOW} If they are new students, add them to the roster first."
            )

    def _others(self, files: Files) -> set[str]:
        """The names that work is under, apart from those of the assignment's own files."""
        return {_owner(n) for n in files if may_hold_work(n) and not self._is_ours(_top(n))}

    def _is_ours(self, top: str) -> bool:
        return base_name(top) in self._ours and not self._is_known(_owner(top))

    def _is_known(self, name: str) -> bool:
        register = self._register
        return bool(register.with_name(name)) or any(map(register.called, register.ids_in(name)))

    def _has_handout(self, files: Files) -> bool:
        copy = files.get(f"{self._name}.zip")
        return bool(isinstance(copy, Path) and self._handout and filecmp.cmp(copy, self._handout))


def _is_grid(names: Collection[str]) -> bool:
    """Do both ends of the names repeat, as in ada_part1, ada_part2, bo_part1 and bo_part2?"""
    pairs = [found.groups() for name in names if (found := re.match(r"(.+)[-_ ]([^-_ ]+)$", name))]
    counts = [len(set(ends)) for ends in zip(*pairs, strict=True)]
    return bool(counts) and min(counts) > 1 and max(counts) <= 0.75 * len(pairs)


def _top(name: str) -> str:
    return name.partition("/")[0]


def _owner(name: str) -> str:
    """A folder's name, or a file's without its ending or the number that a second copy gains."""
    if "/" in name:
        return _top(name)
    stem = archive_stem(name) if is_archive(name) else PurePosixPath(name).stem
    return re.sub(r" ?\(\d+\)$", "", stem)
