"""Works out each student's lateness afresh, from the dates and settings as they are now."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from nbgrader.api import Gradebook
from nbgrader.preprocessors import AssignLatePenalties
from nbgrader.utils import parse_utc

from autograder.folder.attempts import History
from autograder.folder.clock import as_utc
from autograder.folder.course import Course
from autograder.folder.dates import zone_of
from autograder.lms import systems

_YEAR = timedelta(days=365).total_seconds()


@dataclass(frozen=True)
class Timing:
    """`doubt` says why no penalty can be worked out, when one may be owed."""

    handed_in: datetime | None = None
    seconds_late: float = 0
    doubt: str = ""
    note: str = ""


class Lateness:
    def __init__(self, course: Course, book: Gradebook, assignment: str) -> None:
        self._course, self._assignment = course, assignment
        self._zone = zone_of(course)
        self._plugin = AssignLatePenalties(config=course.config).plugin_class(config=course.config)
        self.due: datetime | None = book.find_assignment(assignment).duedate
        self.costs_marks = self.penalty("", 1.0, _YEAR) > 0

    def penalty(self, student: str, score: float, seconds_late: float) -> float:
        if seconds_late <= 0:
            return 0.0
        asked = self._plugin.late_submission_penalty(student, score, seconds_late)
        return max(0.0, min(score, float(asked or 0)))

    def timing(self, student: str, submission: Any, history: History) -> Timing:
        attempt = history.current
        when, doubt = self._stamp(student), ""
        if attempt and attempt.received:
            when = attempt.received
        elif attempt and attempt.local_time:
            when = as_utc(attempt.local_time, self._zone or "UTC")
            if not self._zone and self.due:
                doubt = (
                    "The LMS's time has no zone. Set CourseClock.time_zone in nbgrader_config.py."
                )
        elif not attempt:
            when = when or submission.timestamp
        if when and self.due:
            late = when - self.due - (submission.extension or timedelta())
            seconds = max(0.0, late.total_seconds())
            note = f"Handed in {seconds / 3600:.1f} hours late." if seconds else ""
            return Timing(when, seconds, doubt if self.costs_marks else "", note)
        if attempt and attempt.late:
            step = f"`boneyard received {self._assignment} {student} TIME`" if self.due else ""
            doubt = (
                "The LMS says that this is late, but not by how much, so no penalty was guessed. "
                f"Give the {f'time with {step}' if step else 'due date with `boneyard due`'}."
            )
            return Timing(when, 0, doubt if self.costs_marks else "", "The LMS marks this as late.")
        on_time = attempt and attempt.lms and systems()[attempt.lms].flags_late_work
        if self.due and self.costs_marks and not on_time:
            return Timing(note="No time of handing in is known, so there is no late penalty.")
        return Timing(when)

    def _stamp(self, student: str) -> datetime | None:
        path = self._course.submitted(student, self._assignment) / "timestamp.txt"
        try:
            stamp: datetime = parse_utc(path.read_text(encoding="utf-8").strip())
        except (OSError, ValueError, OverflowError):
            return None
        return stamp
