"""Works out each student's lateness afresh, from the dates and settings as they are now."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from nbgrader.api import Gradebook
from nbgrader.preprocessors import AssignLatePenalties

from autograder.folder.attempts import Attempt, History
from autograder.folder.clock import as_utc
from autograder.folder.course import Course
from autograder.folder.dates import read_stamp, zone_of
from autograder.folder.students import written_id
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
        when, doubt = read_stamp(self._course.submitted(student, self._assignment)), ""
        if attempt is None or attempt.is_overtaken_by(when):
            attempt, when = Attempt(""), when or submission.timestamp
        elif attempt.received:
            when = attempt.received
        elif attempt.local_time:
            when = as_utc(attempt.local_time, self._zone or "UTC")
            doubt = self._doubt_of_time(student, attempt, attempt.local_time)
        due = self.due and self.due + (submission.extension or timedelta())
        if when and due:
            seconds = max(0.0, (when - due).total_seconds())
            note = f"Handed in {seconds / 3600:.1f} hours late." if seconds else ""
            return Timing(when, seconds, doubt if self.costs_marks else "", note)
        if attempt.late:
            if self.due and due and self.due <= (attempt.downloaded or datetime.max) <= due:
                return Timing(note="The LMS marks this as late, but it is within the extension.")
            doubt = self._doubt_of_lateness(student) if self.costs_marks else ""
            return Timing(when, 0, doubt, "The LMS marks this as late.")
        if due and self.costs_marks and self._was_late(history, due):
            doubt = (
                "An earlier attempt was late, and this one's time is not known. Export with the "
                f"LMS's own sheet, or give it with {self._received(student)}."
            )
            return Timing(doubt=doubt)
        on_time = attempt.lms and systems()[attempt.lms].flags_late_work
        if due and self.costs_marks and not on_time:
            return Timing(note="No time of handing in is known, so there is no late penalty.")
        return Timing(when)

    def _was_late(self, history: History, due: datetime) -> bool:
        earlier = (each for each in history.attempts[: history.number] if not each.set_aside)
        zone = self._zone or "UTC"
        times = (a.received or (a.local_time and as_utc(a.local_time, zone)) for a in earlier)
        return any(when > due for when in times if when)

    def _doubt_of_time(self, student: str, attempt: Attempt, local_time: datetime) -> str:
        if attempt.replaced_at:
            return (
                f"The LMS has a later hand-in, from {attempt.replaced_at:%d %b %Y, %H:%M}. Take in "
                f"a new download, or keep this one with {self._received(student)}."
            )
        if not (self._zone or local_time.tzinfo):
            return "The LMS's time has no zone. Set CourseClock.time_zone in nbgrader_config.py."
        return ""

    def _doubt_of_lateness(self, student: str) -> str:
        step = (
            f"time with {self._received(student)}" if self.due else "due date with `boneyard due`"
        )
        return (
            "The LMS says that this is late, but not by how much, so no penalty was guessed. "
            f"Give the {step}."
        )

    def _received(self, student: str) -> str:
        return f"`boneyard received {self._assignment} {written_id(student)} TIME`"
