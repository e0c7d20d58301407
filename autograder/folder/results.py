"""What grading knows about one student. Marks themselves live in nbgrader's gradebook."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Literal, TypeVar

import msgspec

from autograder.files import short_digest, write_whole
from autograder.folder.course import Course
from tabletop.engine.loading import Problem
from tabletop.verdicts.model import Remark, Verdict

T = TypeVar("T")
# By notebook name, then by cell id.
ByCell = dict[str, dict[str, T]]


@dataclass
class Result:
    """Why a hand-in earned its marks. The gradebook's manual marks are for these `answers`.

    `hand_in`, `earlier` (work), `release` and `checks` (Boneyard itself) are digests of what
    was graded, and by what. A score of None is for a person to give. `attention` holds the marks
    back until an instructor has `accepted` them.
    """

    student: str
    hand_in: str = ""
    earlier: str = ""
    # The other assignments whose hand-ins count as earlier work.
    builds_on: list[str] = field(default_factory=list)
    release: str = ""
    checks: str = ""
    # The size of each autograded notebook, which shows whether nbgrader has written it again.
    sizes: dict[str, int] = field(default_factory=dict)
    gradable: bool = True
    accepted: bool = False
    # Whether it was accepted with its lateness in doubt. The first release did not say.
    lateness_accepted: bool = True
    scores: ByCell[float | None] = field(default_factory=dict)
    verdicts: ByCell[Verdict] = field(default_factory=dict)
    answers: ByCell[str] = field(default_factory=dict)
    # A digest of the pictures in each written answer that has any.
    pictures: ByCell[str] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    advice: dict[str, list[Remark]] = field(default_factory=dict)
    repairs: list[str] = field(default_factory=list)
    attention: list[str] = field(default_factory=list)

    def notices(self) -> list[str]:
        verdicts = (verdict for cells in self.verdicts.values() for verdict in cells.values())
        return list(dict.fromkeys(verdict.notice for verdict in verdicts if verdict.notice))

    def automatic_marks(self) -> list[tuple[str, str, float | None]]:
        """Work that could not be graded has no marks, and not zeros, until it is accepted."""
        return [
            (lesson, cell, score if self.gradable else 0.0 if self.accepted else None)
            for lesson, cells in self.scores.items()
            for cell, score in cells.items()
        ]


def read_result(course: Course, student: str, assignment: str) -> Result | None:
    """None if there is none that can be read, which only means grading again."""
    for path in _result_files(course, student, assignment):
        with suppress(OSError, msgspec.DecodeError):
            result = msgspec.json.decode(path.read_bytes(), type=Result)
            # A student who is renamed keeps their files.
            result.student = student
            return result
    return None


def write_result(course: Course, assignment: str, result: Result) -> None:
    path, first_releases = _result_files(course, result.student, assignment)
    write_whole(path, msgspec.json.encode(replace(result, student="")))
    first_releases.unlink(missing_ok=True)


def has_first_releases_results(course: Course, assignment: str) -> bool:
    students = course.students_with_work(assignment)
    return any(_result_files(course, student, assignment)[1].exists() for student in students)


def _result_files(course: Course, student: str, assignment: str) -> tuple[Path, Path]:
    """Ours, and the first release's, which `nbgrader autograde` would delete."""
    return (
        course.attempts(student, assignment) / "result.json",
        course.autograded(student, assignment) / "boneyard.json",
    )


def answer_key(text: str) -> str:
    """A short name for a written answer, however it is spaced."""
    return short_digest(text.split())


@dataclass(frozen=True)
class Mark:
    """One cell, as the gradebook has it. `earned` is None while it waits for a person.

    `possible` is None for an answer cell, which has only a comment. `earned` includes the
    `extra_credit`. `answer` is the student's text, or empty if they wrote none that was read.
    """

    notebook: str
    cell: str
    exercise: str
    possible: float | None
    earned: float | None
    written: bool = False
    by_hand: bool = False
    comment: str = ""
    extra_credit: float = 0
    answer: str = ""


MarkStatus = Literal["graded", "waiting for manual marks", "needs attention", "missing"]


@dataclass(frozen=True)
class Standing:
    """Where one student stands in one assignment, with marks in the lessons' order.

    `total` is after the late penalty, and None unless the status is `graded`. `notes` hold
    nothing up. `penalties` are by lesson. `accepted` has the reasons for attention that an
    instructor has let stand.
    """

    student: str
    name: str
    status: MarkStatus
    possible: float
    total: float | None = None
    marks: tuple[Mark, ...] = ()
    attention: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    result: Result | None = None
    handed_in: datetime | None = None
    penalties: Mapping[str, float] = field(default_factory=dict)
    accepted: tuple[str, ...] = ()

    @property
    def penalty(self) -> float:
        return round(sum(self.penalties.values()), 6)

    @property
    def notices(self) -> list[str]:
        """What the checks have to tell the instructor. They are among the `notes` too."""
        return self.result.notices() if self.result else []

    @property
    def so_far(self) -> float:
        return sum(mark.earned or 0 for mark in self.marks)

    def possible_in(self, exercise: str) -> float:
        return sum(mark.possible or 0 for mark in self.marks if mark.exercise == exercise)

    def earned_in(self, exercise: str) -> float | None:
        """None while any mark of the exercise is unfinished."""
        earned = [m.earned for m in self.marks if m.exercise == exercise and m.possible is not None]
        held_up = None in earned or self.status in ("needs attention", "missing")
        return None if held_up else sum(each or 0 for each in earned)
