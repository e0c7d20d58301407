"""Decides which student an LMS's id means."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from nbgrader.api import Gradebook
from sqlalchemy import select

from autograder.folder.attempts import Attempt, History
from autograder.folder.course import Course
from autograder.folder.rows import STUDENTS
from autograder.folder.students import safe_id
from autograder.lms import systems
from autograder.sheets.sheet import folded


class People:
    def __init__(self, course: Course, book: Gradebook, assignment: str) -> None:
        self.roster = {row.id: row for row in book.db.execute(select(STUDENTS))}
        self._ids: dict[str, set[str]] = defaultdict(set)
        self._names: dict[str, set[str]] = defaultdict(set)
        for row in self.roster.values():
            for each in filter(None, [row.lms_user_id, (row.email or "").partition("@")[0]]):
                self._ids[each].add(row.id)
            first, last = row.first_name or "", row.last_name or ""
            for each in filter(None, map(folded, [first + last, last + first])):
                self._names[each].add(row.id)
        # A student keeps the folder that they were first given.
        self._settled: dict[tuple[str, str], str] = {}
        for folder in course.root.glob("attempts/*/*"):
            for attempt in History.read(folder).attempts:
                if attempt.lms and (_ids_last(attempt.lms) or folder.name == assignment):
                    self._settled[attempt.lms, attempt.lms_id] = folder.parent.name
        self.by_name: set[str] = set()

    @property
    def known_ids(self) -> set[str]:
        return {*self.roster, *self._ids, *(lms_id for _, lms_id in self._settled)}

    def identify(self, attempts: Sequence[Attempt]) -> list[str]:
        """Each attempt's student. A name decides only if it is unique, here and on the roster."""
        names = {(attempt.lms, attempt.lms_id): folded(attempt.name) for attempt in attempts}
        for key in names.keys() - self._settled.keys():
            if student := self._by_id(*key):
                self._settled[key] = student
        for key in sorted(names.keys() - self._settled.keys()):
            student = _only(self._names.get(names[key], ()))
            taken = {each for (lms, _), each in self._settled.items() if lms == key[0]}
            if student and student not in taken and list(names.values()).count(names[key]) == 1:
                self.by_name.add(student)
            else:
                student = safe_id(key[1])
                # A passing number for one person may happen to be the roster's for another.
                if not _ids_last(key[0]) and self._is_other(student, names[key]):
                    student += f"-{key[0]}"
            self._settled[key] = student
        return [self._settled[attempt.lms, attempt.lms_id] for attempt in attempts]

    def _by_id(self, lms: str, lms_id: str) -> str:
        if not _ids_last(lms):
            return ""
        student = _only(self._ids.get(lms_id, ())) or (lms_id if lms_id in self.roster else "")
        if student or lms:
            return student
        # An instructor may name a student by the id that an earlier download gave them.
        lasting = [(each, lms_id) for each in systems() if _ids_last(each)]
        return _only({self._settled[key] for key in lasting if key in self._settled})

    def _is_other(self, student: str, name: str) -> bool:
        row = self.roster.get(student)
        return bool(row and (row.first_name or row.last_name) and student not in self._names[name])


def _ids_last(lms: str) -> bool:
    return not lms or systems()[lms].ids_last


def _only(students: Iterable[str]) -> str:
    listed = list(students)
    return listed[0] if len(listed) == 1 else ""
