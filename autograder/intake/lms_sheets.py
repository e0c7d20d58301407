"""Matches the rows of an LMS's sheet to the course's students, and takes in its times."""

from collections.abc import Mapping
from datetime import datetime
from itertools import takewhile
from typing import NamedTuple

from nbgrader.api import Gradebook

from autograder.errors import BoneyardError
from autograder.folder.attempts import Attempt, History, current_attempts
from autograder.folder.clock import as_utc, read_local_time
from autograder.folder.course import Course
from autograder.folder.dates import zone_of
from autograder.folder.students import written_id
from autograder.intake.people import explained, match
from autograder.intake.register import Register, loosely
from autograder.lms import systems
from autograder.sheets.marks_sheet import MarksSheet
from autograder.sheets.who import Who, names_agree


class MatchedSheet(NamedTuple):
    """`rows` gives the key of each student's row. `by_name` are those that only a name matched."""

    marks: MarksSheet
    rows: dict[str, str]
    by_name: tuple[str, ...] = ()


def matched(
    course: Course, assignment: str, book: Gradebook, lms: str, marks: MarksSheet
) -> MatchedSheet:
    """Stops if a name contradicts the id of a student who has handed in."""
    keys = {who: key for key, who in marks.people.items()}
    senders = _senders(marks, lms, current_attempts(course, assignment))
    found = match(Register(course, book, assignment), keys, senders)
    with_work = set(course.students_with_work(assignment))
    if conflicts := [each for each in found.conflicts if each.students & with_work]:
        raise BoneyardError(
            f"{explained(conflicts)}\nNothing was written. Check that {marks.sheet.name} "
            f"is the {lms.title()} sheet for this class and assignment. If so, make the names in "
            "it agree with the roster, or take out the rows of anyone who is not in the course. "
            f"If one is a group, give its members with `boneyard grade {assignment} --sheet FILE`."
        )
    if not found.students:
        raise BoneyardError(
            f"No row of {marks.sheet.name} has the id of a student in this course. "
            f"Check that it is the {lms.title()} sheet for this class and assignment."
        )
    rows = {student: keys[who] for who, student in found.students.items()}
    by_name = sorted(with_work.intersection(found.students[who] for who in found.by_name))
    return MatchedSheet(marks, rows, tuple(by_name))


def as_known_to(register: Register, lms: str, student: str, name: str) -> Who:
    """A student, by the ids that an LMS could know them by."""
    known = register.students[student]
    own = written_id(student)
    is_plain = own in known.plain_ids
    lms_id = known.lms_ids.get(lms, "")
    if lms_id and not systems()[lms].ids_last and register.has_roster and not known.on_roster:
        # It may be a group's number, which the LMS would take for another person's.
        lms_id = ""
    return Who(lms, lms_id, name, known.email, (own,) if is_plain else ())


def take_in_times(course: Course, assignment: str, sheet: MatchedSheet) -> int:
    """Store the times that only the sheet has, and say how many were new. All or none."""
    changed = {}
    for student, key in sheet.rows.items():
        history = History.read(folder := course.attempts(student, assignment))
        if history.current and not history.current.received and key in sheet.marks.times:
            try:
                if _note_time(history, sheet.marks.times[key], zone_of(course)):
                    changed[folder] = history
            except BoneyardError as error:
                raise BoneyardError(
                    f"In {sheet.marks.sheet.name}, the time for {sheet.marks.people[key]} is "
                    f"needed for the late penalty. {error} Or give it with "
                    f"`boneyard received {assignment} {written_id(student)} TIME`."
                ) from None
    for folder, history in changed.items():
        history.write(folder)
    return len(changed)


def _note_time(history: History, text: str, zone: str) -> bool:
    """The sheet has the time of the LMS's last attempt, which may not be the one that counts."""
    attempt, when = history.attempts[history.number - 1], read_local_time(text, zone)
    uploads = [each for each in history.attempts if not each.is_repair]
    last = history.last_delivered
    if last and last.set_aside:
        return False

    def utc(moment: datetime) -> datetime:
        return as_utc(moment, zone or "UTC")

    before = [
        utc(a.local_time) for a in takewhile(lambda a: a is not last, uploads) if a.local_time
    ]
    if any(utc(when) < each for each in before):
        raise BoneyardError("The sheet is older than their hand-in, so download it again.")
    known = attempt.local_time
    if known and utc(when) <= utc(attempt.replaced_at or known):
        return False
    # A time that an earlier attempt has too came from a sheet that was out of date.
    if known and utc(known) not in before:
        attempt.replaced_at = when
    else:
        attempt.local_time = when
    return True


def _senders(marks: MarksSheet, lms: str, attempts: Mapping[str, Attempt]) -> dict[Who, str]:
    """The rows with the id and the name under which this assignment's work came."""
    people = {loosely(who.lms_id): who for who in marks.people.values() if who.lms_id}
    return {
        who: student
        for student, attempt in attempts.items()
        if attempt.lms == lms and attempt.lms_id and (who := people.get(loosely(attempt.lms_id)))
        if not (who.name and attempt.name) or names_agree(who.name, attempt.name)
    }
