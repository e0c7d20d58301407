"""What grading knows about one student. Marks themselves live in nbgrader's gradebook."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal, Self, TypeVar

import msgspec

from autograder.files import write_whole
from tabletop.engine.loading import Problem
from tabletop.verdicts.model import Remark, Verdict

T = TypeVar("T")
# By notebook name, then by cell id.
ByCell = dict[str, dict[str, T]]

_RESULT_FILE = "boneyard.json"


@dataclass
class Result:
    """Why a hand-in earned its marks. It is stored beside the student's autograded notebooks.

    `hand_in` and `checks` are digests of what was graded, and by what. A score of None is for a
    person to give. `attention` holds the marks back until an instructor has `accepted` them.
    """

    student: str
    hand_in: str = ""
    checks: str = ""
    gradable: bool = True
    accepted: bool = False
    scores: ByCell[float | None] = field(default_factory=dict)
    verdicts: ByCell[Verdict] = field(default_factory=dict)
    answers: ByCell[str] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    advice: dict[str, list[Remark]] = field(default_factory=dict)
    repairs: list[str] = field(default_factory=list)
    attention: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """None if there is none that can be read, which only means grading again."""
        try:
            return msgspec.json.decode((folder / _RESULT_FILE).read_bytes(), type=cls)
        except (OSError, msgspec.DecodeError):
            return None

    def write(self, folder: Path) -> None:
        write_whole(folder / _RESULT_FILE, msgspec.json.encode(self))


@dataclass(frozen=True)
class Mark:
    """One cell, as the gradebook has it. `earned` is None while it waits for a person.

    `possible` is None for an answer cell, which has only a comment.
    """

    notebook: str
    cell: str
    exercise: str
    possible: float | None
    earned: float | None
    written: bool = False
    by_hand: bool = False
    comment: str = ""


MarkStatus = Literal["graded", "waiting for manual marks", "needs attention", "missing"]


@dataclass(frozen=True)
class Standing:
    """Where one student stands in one assignment, with marks in the lessons' order.

    `total` is after the late penalty, and None unless the status is `graded`. `notes` hold
    nothing up. `penalties` are by lesson.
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

    @property
    def penalty(self) -> float:
        return round(sum(self.penalties.values()), 6)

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
