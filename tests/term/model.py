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


@dataclass
class Student:
    attempts: list[Attempt] = field(default_factory=list)
    extension: int = 0
    # What Formgrader shows: the work when it was last graded.
    shown: dict[str, Lesson] | None = None
    is_stale: bool = False
    is_accepted: bool = False
    # By lesson, text and points.
    marks: dict[tuple[str, str, int], float] = field(default_factory=dict)

    @property
    def standing(self):
        return [each for each in self.attempts if not each.passed_over]

    @property
    def work(self):
        return {name: each for one in self.standing for name, each in one.lessons.items()}

    @property
    def is_late_by_an_unknown_time(self):
        """The LMS says so, or an earlier attempt was late."""
        last = self.standing[-1]
        follows_a_late_one = any(
            (each.day or 0) > DUE_DAY + self.extension for each in self.standing
        )
        return last.day is None and (last.late or follows_a_late_one)

    @property
    def is_damaged(self):
        return any(each.cut_off for each in self.work.values())


@dataclass
class Term:
    students: dict[str, Student]
    points: dict[str, int] = field(
        default_factory=lambda: {f"{n}{end}": 2 for n in LESSONS for end in ("-works", "_why")}
    )

    def grade(self, *only):
        for student in map(self.students.get, only or self.students):
            if student.attempts:
                student.shown, student.is_stale = student.work, False

    def mark(self, who, lesson, score):
        student = self.students[who]
        student.marks[lesson, student.shown[lesson].why, self.points[f"{lesson}_why"]] = score

    def expected(self, who):
        """The status, a word that the notes must have, and the total."""
        student = self.students[who]
        if not student.attempts:
            return "missing", "", None
        attempt = student.standing[-1]
        if student.is_stale:
            return "needs attention", "boneyard grade", None
        if student.is_damaged and not student.is_accepted:
            return "needs attention", ".ipynb", None
        if student.is_late_by_an_unknown_time and not student.is_accepted:
            return "needs attention", "late", None
        earned = 0
        for name, lesson in student.work.items():
            if lesson.cut_off:
                continue
            key = name, lesson.why, self.points[f"{name}_why"]
            if lesson.why and key not in student.marks:
                return "waiting for manual marks", "", None
            earned += student.marks.get(key, 0) + lesson.right * self.points[f"{name}-works"]
        days_late = max(0, (attempt.day or 0) - DUE_DAY - student.extension)
        return "graded", "", round(earned * (1 - min(CAP, days_late * SHARE_PER_DAY)), 2)
