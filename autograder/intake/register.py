"""All that a course knows of who its students are, with the kind of every id."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from nbgrader.api import Gradebook
from sqlalchemy import select

from autograder.errors import BoneyardError
from autograder.folder.attempts import History
from autograder.folder.course import Course
from autograder.folder.rows import STUDENTS
from autograder.folder.students import other_ids, written_id
from autograder.lms import systems
from autograder.sheets.sheet import folded
from autograder.sheets.who import Who, same_name


@dataclass
class Student:
    """`lms_ids` are by LMS. `plain_ids` may be of any kind: a number, a login, an LMS's id."""

    id: str
    on_roster: bool = False
    names: list[str] = field(default_factory=list)
    email: str = ""
    lms_user_id: str = ""
    lms_ids: dict[str, str] = field(default_factory=dict)
    plain_ids: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return str(Who(lms_id=written_id(self.id), name=next(iter(self.names), "")))


def loosely(id_: str) -> str:
    """Spreadsheets drop an id's leading zeros, and people change its capitals."""
    id_ = id_.removeprefix("#")
    return (id_.lstrip("0") or "0") if id_.isdecimal() else id_.casefold()


class Register:
    """An id that lasts only one assignment is known for `assignment` alone."""

    def __init__(self, course: Course, book: Gradebook, assignment: str = "") -> None:
        rows = {row.id: row for row in book.db.execute(select(STUDENTS))}
        with_work = set(course.students_in("submitted"))
        self.students = {each: Student(each) for each in sorted(rows.keys() | with_work)}
        self.by_lms_id: dict[tuple[str, str], str] = {}
        self._written: dict[str, str] = {}
        self._loose: dict[str, set[str]] = defaultdict(set)
        self._plain: dict[str, set[str]] = defaultdict(set)
        self._names: dict[str, set[str]] = defaultdict(set)
        self._held_here: dict[tuple[str, str], str] = {}
        for student in self.students.values():
            if row := rows.get(student.id):
                name = " ".join(filter(None, [row.first_name, row.last_name]))
                student.names = [name] if name else []
                student.email, student.lms_user_id = row.email or "", row.lms_user_id or ""
            student.on_roster = student.id not in with_work
            self._read(course, student, assignment)
            self._index(student)
        self.by_lms_id |= self._held_here
        self.has_roster = any(each.on_roster for each in self.students.values())

    @property
    def known_ids(self) -> set[str]:
        return {*self._written, *self._plain, *(lms_id for _, lms_id in self.by_lms_id)}

    def with_plain_id(self, ids: Iterable[str]) -> set[str]:
        return {student for each in ids if each for student in self._plain.get(loosely(each), ())}

    def with_name(self, name: str) -> set[str]:
        alike = self._names.get(_letters(name), set())
        return {s for s in alike if any(same_name(name, n) for n in self.students[s].names)}

    def with_own_id(self, text: str) -> set[str]:
        """Those whose id this is, exactly or else loosely."""
        exact = self._written.get(text) or (text if text in self.students else "")
        return {exact} if exact else self._loose.get(loosely(text), set())

    def called(self, text: str) -> set[str]:
        """Those whom an instructor may mean by this id. The course's own ids come first."""
        if own := self.with_own_id(text):
            return own
        lasting = (self.by_lms_id.get((lms, text)) for lms in systems() if _lasts(lms))
        return self.with_plain_id([text]).union(filter(None, lasting))

    def require(self, text: str) -> str:
        found = self.called(text.strip())
        if len(found) > 1:
            raise BoneyardError(
                f"{text!r} could be {self.listed(found)}. Use the student's own id."
            )
        if not found:
            raise BoneyardError(
                f"There is no student {text!r}. Use the id from the roster or the export."
            )
        return min(found)

    def listed(self, students: Iterable[str]) -> str:
        return " or ".join(str(self.students[each]) for each in sorted(students))

    def learn(self, student: str, who: Who) -> None:
        """Hold a match, and any new student, for the rest of this command."""
        known = self.students.setdefault(student, Student(student))
        if not known.names and not known.plain_ids:
            is_number = who.lms and systems()[who.lms].numbers_people
            known.plain_ids = [*who.other_ids, *([] if is_number else [written_id(student)])]
        known.names += [who.name] if who.name and who.name not in known.names else []
        if who.lms and who.lms_id:
            known.lms_ids[who.lms], self.by_lms_id[who.lms, who.lms_id] = who.lms_id, student
        self._index(known)

    def forget(self, student: str, lms: str) -> None:
        """The LMS's id that this student's work came under has turned out to be a group's."""
        self.by_lms_id.pop((lms, self.students[student].lms_ids.pop(lms, "")), None)

    def _read(self, course: Course, student: Student, assignment: str) -> None:
        others = other_ids(course, student.id)
        student.on_roster |= bool(student.names or student.email or student.lms_user_id)
        has_own_name = bool(student.names)
        student.names += filter(None, [others.pop("name", "")])
        student.lms_ids = {lms: others.pop(lms) for lms in systems() if lms in others}
        numbers = set(student.lms_ids.values())
        self.by_lms_id |= dict.fromkeys(student.lms_ids.items(), student.id)
        for folder in sorted(course.attempts(student.id, "").glob("*")):
            for attempt in History.read(folder).attempts:
                if attempt.name and not has_own_name and attempt.name not in student.names:
                    student.names.append(attempt.name)
                if not (attempt.lms and attempt.lms_id):
                    continue
                if systems()[attempt.lms].numbers_people and not student.on_roster:
                    numbers.add(attempt.lms_id)
                if folder.name == assignment or _lasts(attempt.lms):
                    student.lms_ids[attempt.lms] = attempt.lms_id
                    known = self._held_here if folder.name == assignment else self.by_lms_id
                    known[attempt.lms, attempt.lms_id] = student.id
        # An id that is known to be an LMS's number for them is of no other kind.
        plain = [written_id(student.id), *others.values(), student.lms_user_id]
        student.plain_ids = [each for each in plain if each and each not in numbers]

    def _index(self, student: Student) -> None:
        self._written[written_id(student.id)] = student.id
        self._loose[loosely(written_id(student.id))].add(student.id)
        for each in filter(None, [*student.plain_ids, student.email, student.email.split("@")[0]]):
            self._plain[loosely(each)].add(student.id)
        for name in filter(folded, student.names):
            self._names[_letters(name)].add(student.id)


def _lasts(lms: str) -> bool:
    return systems()[lms].ids_last


def _letters(name: str) -> str:
    return "".join(sorted(folded(name)))
