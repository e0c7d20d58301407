"""The facts, sorted by student and assignment. It decides no mark."""

from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field
from datetime import datetime

from autograder.course.files import short_digest
from autograder.course.rubrics import Rubric
from autograder.ledger import facts as kinds
from autograder.ledger.facts import NBGRADER, Examined, Fact, HandedIn, Upload


@dataclass
class Person:
    details: dict[str, str] = field(default_factory=dict)
    ids: dict[str, str] = field(default_factory=dict)
    listed: bool = False

    @property
    def name(self) -> str:
        return " ".join(filter(None, map(self.details.get, ("first_name", "last_name"))))


class Work:
    """All that is recorded of one student in one assignment. Lists are oldest first."""

    def __init__(self) -> None:
        self.attempts: list[HandedIn] = []
        # For each group that they have left, all this as it was then.
        self.left: dict[str, Work] = {}
        self._uploads: dict[int, Upload] = {}
        # For each attempt, the one that brought its upload.
        self._origins: dict[int, int] = {}
        self._passed_over: set[int] = set()
        self._delivered = 0
        # The attempt that the instructor chose, until another comes.
        self.chosen = 0
        self.grouped = kinds.Grouped("")
        self.examined: list[Examined] = []
        self.marks: dict[str, list[kinds.Marked]] = {}
        self.flags: dict[tuple[str, str], str] = {}
        self.dealt: dict[str, kinds.Dealt] = {}
        self.accepted: list[kinds.Accepted] = []
        self.extensions: list[kinds.Extended] = []
        self.adjustments: list[kinds.Adjusted] = []
        self.excused = kinds.Excused(False)
        self.exported: kinds.Exported | None = None

    @property
    def group(self) -> str:
        return self.grouped.group

    @property
    def in_play(self) -> list[HandedIn]:
        """The attempts that were not passed over. The last is the current one."""
        return [a for a in self.attempts if a.number not in self._passed_over] or self.attempts[-1:]

    @property
    def current(self) -> HandedIn | None:
        return next(reversed(self.in_play), None)

    @property
    def last_delivered(self) -> HandedIn | None:
        """The attempt that the newest download held, whatever was mended or chosen since."""
        sent = [each for each in self.attempts if not each.mends]
        return next((a for a in sent if a.number == self._delivered), sent[-1] if sent else None)

    @property
    def is_empty(self) -> bool:
        decided = self.extensions or self.adjustments or self.excused.is_excused
        return not (self.attempts or self.group or decided)

    def upload(self, attempt: HandedIn) -> Upload:
        return self._uploads[self._origins[attempt.number]]

    def with_earlier(self, attempt: HandedIn | None) -> list[HandedIn]:
        """An attempt, and those from which a lesson that it lacks is taken, newest first."""
        if attempt is None:
            return []
        before = self.in_play[: self.in_play.index(attempt)]
        overwritten = {each.overwrites for each in (*before, attempt)}
        return [attempt, *(each for each in reversed(before) if each.number not in overwritten)]

    def apply(self, fact: Fact) -> None:
        match fact:
            case Examined():
                self.examined.append(fact)
            case kinds.Marked():
                self.marks.setdefault(fact.question, []).append(fact)
            case HandedIn():
                self._add(fact)
            case kinds.Exported():
                self.exported = fact
            case kinds.Updated() if fact.attempt in self._origins:
                self._uploads[self._origins[fact.attempt]] = fact.upload
            case kinds.Chosen() if any(each.number == fact.attempt for each in self.attempts):
                numbers = [each.number for each in self.attempts]
                self._passed_over.discard(fact.attempt)
                self._passed_over.update(numbers[numbers.index(fact.attempt) + 1 :])
                self._delivered = fact.attempt if fact.by_download else self._delivered
                self.chosen = 0 if fact.by_download else fact.attempt
            case kinds.Grouped():
                self._join(fact)
            case kinds.Flagged():
                self.flags[fact.question, fact.given_on] = fact.author if fact.is_flagged else ""
            case kinds.Dealt():
                self.dealt[fact.fingerprint] = fact
            case kinds.Accepted():
                self.accepted.append(fact)
            case kinds.Extended():
                self.extensions.append(fact)
            case kinds.Adjusted():
                self.adjustments.append(fact)
            case kinds.Excused():
                self.excused = fact

    def _join(self, group: kinds.Grouped) -> None:
        """A group's work, and what was given to a partner for it, stay with that group."""
        if any(each.group for each in self.attempts):
            self.left[self.group] = copy(self)
        self.grouped = group
        self.attempts = [each for each in self.attempts if not each.group]
        own = {q: [m for m in marks if not m.is_shared] for q, marks in self.marks.items()}
        self.marks = {question: marks for question, marks in own.items() if marks}

    def _add(self, attempt: HandedIn) -> None:
        origin = self._origins[attempt.number] = self._origins.get(attempt.mends, attempt.number)
        self._uploads.setdefault(origin, attempt.upload)
        if attempt.is_older:
            orders = (each.upload.order for each in self.attempts)
            at = next((n for n, order in enumerate(orders) if order > attempt.upload.order), 0)
            self.attempts.insert(at, attempt)
        else:
            self.attempts.append(attempt)
            self._delivered, self.chosen = self._delivered if attempt.mends else attempt.number, 0


class Record:
    """`facts` has them all, under each student's present id. Tables are by assignment first."""

    def __init__(self, facts: Sequence[Fact] = ()) -> None:
        self.facts: list[Fact] = []
        self.people: dict[str, Person] = {}
        self.works: dict[str, dict[str, Work]] = defaultdict(dict)
        self.due: dict[str, datetime | None] = {}
        self.releases: dict[str, list[kinds.Released]] = {}
        self.rubrics: dict[str, dict[str, list[Rubric]]] = defaultdict(dict)
        self.written: dict[str, kinds.Wrote] = {}
        self.undone = {each.intake for each in facts if isinstance(each, kinds.Undone)}
        _follow_renames(facts)
        for fact in facts:
            self.apply(fact)

    def apply(self, fact: Fact) -> None:
        """A rename or an undo changes earlier facts too, so it needs a new record."""
        self.facts.append(fact)
        if fact.batch in self.undone:
            return
        name, student = fact.assignment, fact.student
        if name and student:
            if student not in self.works[name] or isinstance(fact, kinds.Withdrawn):
                self.works[name][student] = Work()
            self.works[name][student].apply(fact)
        elif isinstance(fact, kinds.Enrolled):
            person = self.people.setdefault(student, Person())
            person.details = {k: v for k, v in (person.details | fact.details).items() if v}
            person.ids |= fact.ids
            person.listed = person.listed if fact.listed is None else fact.listed
        elif isinstance(fact, kinds.Due):
            self.due[name] = fact.when
        elif isinstance(fact, kinds.Released):
            self.releases.setdefault(name, []).append(fact)
        elif isinstance(fact, kinds.RubricEdited):
            self.rubrics[name].setdefault(fact.question, []).append(Rubric(fact.points))
        elif isinstance(fact, kinds.Wrote):
            self.written[fact.path] = fact

    def work(self, assignment: str, student: str) -> Work:
        return self.works[assignment].get(student) or Work()

    def students(self) -> list[str]:
        """Everyone on the roster, or of whom an assignment has anything."""
        works = (each for table in self.works.values() for each in table.items())
        listed = (student for student, person in self.people.items() if person.listed)
        return sorted({*listed, *(student for student, work in works if not work.is_empty)})

    def with_work(self, assignment: str) -> list[str]:
        return sorted(student for student, work in self.works[assignment].items() if work.attempts)

    def name_of(self, student: str) -> str:
        """The roster's, or else one that their work came under."""
        if student in self.people and self.people[student].name:
            return self.people[student].name
        works = (table[student] for table in self.works.values() if student in table)
        names = (w.upload(w.current).name if w.current else w.grouped.name for w in works)
        return next(filter(None, names), "")

    def groups(self, assignment: str) -> dict[str, list[str]]:
        found = defaultdict(list)
        for student, work in sorted(self.works[assignment].items()):
            if work.group:
                found[work.group].append(student)
        return found

    def partners(self, assignment: str, student: str) -> list[str]:
        """The others in their group for whom the same hand-in counts."""
        own = self.work(assignment, student)
        if not (own.group and own.current):
            return []
        return [
            other
            for other, work in sorted(self.works[assignment].items())
            if work.group == own.group and other != student
            if work.current and work.current.digest == own.current.digest
        ]

    def drawn_on(self, attempt: HandedIn, builds_on: Sequence[str]) -> dict[str, list[HandedIn]]:
        """All that is read to grade an attempt, by assignment."""
        others = {name: self.work(name, attempt.student) for name in builds_on}
        own = self.work(attempt.assignment, attempt.student).with_earlier(attempt)
        return {attempt.assignment: own} | {n: w.with_earlier(w.current) for n, w in others.items()}

    def work_digest(self, attempt: HandedIn, builds_on: Sequence[str]) -> str:
        tables = self.drawn_on(attempt, builds_on).values()
        return short_digest([[each.digest for each in attempts] for attempts in tables])

    def examination(self, attempt: HandedIn, basis: str, settings: str) -> Examined | None:
        """The newest that still holds for this attempt. Ours comes before nbgrader's."""
        found = [
            each
            for each in self.work(attempt.assignment, attempt.student).examined
            if (each.hand_in, each.basis, each.settings) == (attempt.digest, basis, settings)
            if each.work == self.work_digest(attempt, each.builds_on)
        ]
        return max(found, key=lambda each: (each.engine != NBGRADER, each.number), default=None)


def intakes_in(facts: Sequence[Fact], assignment: str) -> dict[int, list[Fact]]:
    """The attempts that each batch took in. None may be left, once a student is removed."""
    found: dict[int, list[Fact]] = defaultdict(list)
    for fact in facts:
        match fact:
            case kinds.Removed():
                found |= {batch: found[batch] for batch in fact.intakes.get(assignment, ())}
            case HandedIn() | kinds.Chosen(by_download=True):
                if fact.assignment == assignment and fact.author != kinds.MIGRATION:
                    found[fact.batch].append(fact)
    return found


def _follow_renames(facts: Sequence[Fact]) -> None:
    now: dict[str, str] = {}
    for fact in reversed(facts):
        if now:
            fact.student = now.get(fact.student, fact.student)
            if isinstance(fact, kinds.Wrote):
                fact.students = [now.get(each, each) for each in fact.students]
        if isinstance(fact, kinds.Renamed):
            now[fact.old] = fact.student
