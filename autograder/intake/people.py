"""Decides which student an LMS's id means."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

from nbgrader.api import Gradebook
from sqlalchemy import select

from autograder.course.folder import Course
from autograder.intake.attempts import Attempt, History
from autograder.record.rows import STUDENTS
from autograder.sheets.table import plain

# nbgrader puts ids in paths and in glob patterns, and splits the exchange's names at a plus.
_UNSAFE = re.compile(r'^[.\s]|[.\s]$|[\x00-\x1f/\\:*?"<>|\[\]+\ud800-\udfff]')


def safe_id(text: str) -> str:
    """An id that can name a folder. Two texts never get the same one."""
    text = unicodedata.normalize("NFC", text)
    return _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", text)


class People:
    def __init__(self, course: Course, book: Gradebook, assignment: str) -> None:
        self.roster = {row.id: row for row in book.db.execute(select(STUDENTS))}
        self._ids: dict[str, set[str]] = defaultdict(set)
        self._names: dict[str, set[str]] = defaultdict(set)
        for row in self.roster.values():
            for each in filter(None, [row.lms_user_id, (row.email or "").partition("@")[0]]):
                self._ids[each].add(row.id)
            first, last = row.first_name or "", row.last_name or ""
            for each in filter(None, map(plain, [first + last, last + first])):
                self._names[each].add(row.id)
        # A student keeps the folder that they were first given. Moodle's ids last one assignment.
        self._settled: dict[tuple[str, str], str] = {}
        for folder in course.root.glob("attempts/*/*"):
            for attempt in History.read(folder).attempts:
                if attempt.lms and (attempt.lms != "moodle" or folder.name == assignment):
                    self._settled[attempt.lms, attempt.lms_id] = folder.parent.name
        self.by_name: set[str] = set()

    @property
    def known_ids(self) -> set[str]:
        return {*self.roster, *self._ids, *(lms_id for _, lms_id in self._settled)}

    def identify(self, attempts: Sequence[Attempt]) -> list[str]:
        """Each attempt's student. A name decides only if it is unique, here and on the roster."""
        names = {(attempt.lms, attempt.lms_id): plain(attempt.name) for attempt in attempts}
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
                # Moodle's number for one person may happen to be the roster's for another.
                student += (
                    "-moodle" if key[0] == "moodle" and self._is_other(student, names[key]) else ""
                )
            self._settled[key] = student
        return [self._settled[attempt.lms, attempt.lms_id] for attempt in attempts]

    def _by_id(self, lms: str, lms_id: str) -> str:
        if lms == "moodle":
            return ""
        student = _only(self._ids.get(lms_id, ())) or (lms_id if lms_id in self.roster else "")
        if student or lms:
            return student
        # An instructor may name a student by the id that an earlier download gave them.
        lasting = [(each, lms_id) for each in ("canvas", "blackboard")]
        return _only({self._settled[key] for key in lasting if key in self._settled})

    def _is_other(self, student: str, name: str) -> bool:
        row = self.roster.get(student)
        return bool(row and (row.first_name or row.last_name) and student not in self._names[name])


def _only(students: Iterable[str]) -> str:
    listed = list(students)
    return listed[0] if len(listed) == 1 else ""
