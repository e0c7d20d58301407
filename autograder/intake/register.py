"""All that a course knows of who its students are, with the kind of every id."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from autograder.errors import BoneyardError
from autograder.ledger.facts import Grouped, Upload
from autograder.ledger.record import Person, Record
from autograder.lms import SYSTEMS
from autograder.lms.sheet import folded
from autograder.lms.who import Who, same_name, written_id

# What else is kept among a student's ids.
NOT_IDS = ("name", "section")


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

    def __init__(self, record: Record, assignment: str = "") -> None:
        self.students = {each: Student(each) for each in record.students()}
        self.by_lms_id: dict[tuple[str, str], str] = {}
        self._written: dict[str, str] = {}
        self._loose: dict[str, set[str]] = defaultdict(set)
        self._plain: dict[str, set[str]] = defaultdict(set)
        self._names: dict[str, set[str]] = defaultdict(set)
        self._held_here: dict[tuple[str, str], str] = {}
        for student in self.students.values():
            self._read(record, student, assignment)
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
        lasting = (self.by_lms_id.get((lms, text)) for lms in SYSTEMS if _lasts(lms))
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

    def require_all(self, text: str) -> list[str]:
        """One student, or the several of `105+106`."""
        return [*map(self.require, self.ids_in(text))]

    def ids_in(self, text: str) -> list[str]:
        """`105+106` names two students, unless it is itself an id."""
        parts = [part for part in re.split(r"\s*[+&,]\s*|\s+and\s+", text) if part]
        if len(parts) < 2:
            parts = text.split("_")
            if not all(map(self.called, parts)):
                return [text]
        if self.called(text) or self.with_name(text):
            return [text]
        are_ids = any(map(self.called, parts)) or all(map(str.isdecimal, parts))
        return parts if are_ids or all(map(self.with_name, parts)) else [text]

    def listed(self, students: Iterable[str]) -> str:
        return " or ".join(str(self.students[each]) for each in sorted(students))

    def learn(self, student: str, who: Who) -> None:
        """Hold a match, and any new student, for the rest of this command."""
        known = self.students.setdefault(student, Student(student))
        if not known.names and not known.plain_ids:
            is_number = who.lms and SYSTEMS[who.lms].numbers_people
            known.plain_ids = [*who.other_ids, *([] if is_number else [written_id(student)])]
        known.names += [who.name] if who.name and who.name not in known.names else []
        if who.lms and who.lms_id:
            known.lms_ids[who.lms], self.by_lms_id[who.lms, who.lms_id] = who.lms_id, student
        self._index(known)

    def _read(self, record: Record, student: Student, assignment: str) -> None:
        person = record.people.get(student.id) or Person()
        others = {kind: id_ for kind, id_ in person.ids.items() if kind not in NOT_IDS}
        student.on_roster, student.email = person.listed, person.details.get("email", "")
        student.lms_user_id = person.details.get("lms_user_id", "")
        student.names = [*filter(None, [person.name, person.ids.get("name")])]
        student.lms_ids = {lms: others.pop(lms) for lms in SYSTEMS if lms in others}
        numbers = set(student.lms_ids.values())
        self.by_lms_id |= dict.fromkeys(student.lms_ids.items(), student.id)
        for name in sorted(name for name, works in record.works.items() if student.id in works):
            work = record.work(name, student.id)
            sendings: list[Grouped | Upload] = [work.grouped, *map(work.upload, work.attempts)]
            for sent in sendings:
                if sent.name and not person.name and sent.name not in student.names:
                    student.names.append(sent.name)
                if not (sent.lms and sent.lms_id):
                    continue
                if SYSTEMS[sent.lms].numbers_people and not student.on_roster:
                    numbers.add(sent.lms_id)
                if name == assignment or _lasts(sent.lms):
                    student.lms_ids[sent.lms] = sent.lms_id
                    known = self._held_here if name == assignment else self.by_lms_id
                    known[sent.lms, sent.lms_id] = student.id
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
    return SYSTEMS[lms].ids_last


def _letters(name: str) -> str:
    return "".join(sorted(folded(name)))
