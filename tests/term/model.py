"""What the marks of the tiny assignment should be, worked out with none of the product's code."""

from dataclasses import dataclass, field
from typing import NamedTuple

LESSONS = ("double", "square")
DUE_DAY, SHARE_PER_DAY, CAP = 6, 0.1, 0.5


class Lesson(NamedTuple):
    """`why` is None if untouched. `cut_off` tells one unreadable file from another."""

    right: bool = False
    why: str | None = None
    cut_off: int = 0


@dataclass
class Attempt:
    """`day` is of November, if it is known. `late` is an LMS's word, with no time."""

    lessons: dict[str, Lesson]
    day: int | None = None
    late: bool = False
    passed_over: bool = False
    # A repair shares it with the attempt that it mends.
    upload: object = field(default_factory=object, repr=False)


class Given(NamedTuple):
    """A mark by hand. One from a sheet says which dealing and which version of it."""

    score: float
    dealing: int = 0
    version: int = 0
    is_shared: bool = False


@dataclass
class Work:
    """What one student or one group has handed in."""

    attempts: list[Attempt] = field(default_factory=list)
    # What Formgrader shows: the work when it was last graded.
    shown: dict[str, Lesson] | None = None
    is_stale: bool = False
    is_accepted: bool = False

    @property
    def standing(self):
        return [each for each in self.attempts if not each.passed_over]

    @property
    def lessons(self):
        return {name: each for one in self.standing for name, each in one.lessons.items()}

    @property
    def is_damaged(self):
        return any(each.cut_off for each in self.lessons.values())


@dataclass
class Student:
    """Partners have one `work` between them."""

    work: Work = field(default_factory=Work)
    extension: int = 0
    adjustment: float = 0
    is_excused: bool = False
    # By lesson, text and points.
    marks: dict[tuple[str, str, int], Given] = field(default_factory=dict)

    @property
    def is_late_by_an_unknown_time(self):
        """The LMS says so, or an earlier attempt was late."""
        *earlier, last = self.work.standing
        follows_a_late_one = any((each.day or 0) > DUE_DAY + self.extension for each in earlier)
        return last.day is None and (last.late or follows_a_late_one)


@dataclass
class Term:
    students: dict[str, Student]
    points: dict[str, int] = field(
        default_factory=lambda: {f"{n}{end}": 2 for n in LESSONS for end in ("-works", "_why")}
    )

    def grade(self, *only):
        for student in map(self.students.get, only or self.students):
            if (work := student.work).attempts:
                # Nothing is carried over into an attempt of which nothing can be read.
                latest = work.standing[-1].lessons
                tried = (each for attempt in work.standing for each in attempt.lessons.items())
                whole = {name: each for name, each in tried if not each.cut_off}
                is_read = not all(each.cut_off for each in latest.values())
                work.shown, work.is_stale = whole if is_read else latest, False

    def key(self, student, lesson):
        """Of the answer that a marker would see now."""
        shown = (student.work.shown or {}).get(lesson)
        is_read = shown and not shown.cut_off
        return (lesson, shown.why, self.points[f"{lesson}_why"]) if is_read else None

    def mark(self, student, lesson, score):
        """In Formgrader."""
        key = self.key(student, lesson)
        if key not in student.marks or student.marks[key].score != score:
            student.marks[key] = Given(score)
            self.share(student, [key])

    def share(self, student, keys):
        """A partner gets each, unless they have a mark of their own for that text."""
        for other in self.students.values():
            for key in keys if other is not student and other.work is student.work else ():
                if key not in other.marks or other.marks[key].is_shared:
                    other.marks[key] = student.marks[key]._replace(is_shared=True)

    def share_all(self, work):
        for student in (each for each in self.students.values() if each.work is work):
            self.share(student, list(student.marks) if work.attempts else [])

    def take_row(self, key, given):
        """It replaces nothing but an earlier version of itself."""
        for student in self.students.values():
            if not student.is_excused and self.key(student, key[0]) == key:
                was = student.marks.get(key)
                if was is None or (was.dealing == given.dealing and was.version < given.version):
                    student.marks[key] = given if not was or was.score != given.score else was

    def expected(self, who):
        """The status, a word that the notes must have, and the total."""
        student = self.students[who]
        work = student.work
        if student.is_excused:
            return "excused", "Excused", None
        if not work.attempts:
            return "missing", "", None
        if work.is_stale:
            return "needs attention", "boneyard grade", None
        if work.is_damaged and not work.is_accepted:
            return "needs attention", ".ipynb", None
        if student.is_late_by_an_unknown_time and not work.is_accepted:
            return "needs attention", "late", None
        earned = 0
        for name, lesson in work.lessons.items():
            if lesson.cut_off:
                continue
            given = student.marks.get(self.key(student, name))
            if lesson.why and not given:
                return "waiting for manual marks", "", None
            earned += (given.score if given else 0) + lesson.right * self.points[f"{name}-works"]
        days_late = max(0, (work.standing[-1].day or 0) - DUE_DAY - student.extension)
        kept = earned * (1 - min(CAP, days_late * SHARE_PER_DAY))
        return "graded", "", round(max(0, kept + student.adjustment), 2)
