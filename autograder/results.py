"""What grading knows about one student. Marks themselves live in nbgrader's gradebook."""

from dataclasses import dataclass, field
from typing import Literal

from tabletop.checks.model import Remark, Verdict
from tabletop.engine.loading import Problem

# Stored beside the student's notebooks in autograded/<student>/<assignment>/.
RESULT_FILE = "boneyard.json"


@dataclass
class Result:
    """Why a hand-in earned its marks.

    `verdicts` are keyed by test cell id, plain `assert` cells included, and `answers` by
    answer cell id, written ones included. `attention` is for what a person must look at.
    """

    student: str
    assignment: str
    fingerprint: str = ""
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    advice: dict[str, list[Remark]] = field(default_factory=dict)
    repairs: list[str] = field(default_factory=list)
    attention: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Mark:
    """One graded cell, as the gradebook has it. `earned` is None while it waits for a person."""

    notebook: str
    cell: str
    exercise: str
    possible: float
    earned: float | None
    written: bool = False
    by_hand: bool = False
    comment: str = ""


Status = Literal["graded", "waiting for manual marks", "needs attention", "missing"]


@dataclass(frozen=True)
class Standing:
    """Where one student stands in one assignment, marks in the lessons' order.

    `total` is after the late penalty, and None unless the status is `graded`. `comments` are
    the instructor's, on answer cells that have no mark of their own. `notes` hold nothing up.
    """

    student: str
    name: str
    status: Status
    possible: float
    total: float | None = None
    penalty: float = 0.0
    marks: tuple[Mark, ...] = ()
    comments: dict[str, str] = field(default_factory=dict)
    attention: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    result: Result | None = None
