"""Matches the rows of an LMS's sheet to the course's students, and records what only it knows."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import takewhile
from typing import Any, NamedTuple

from msgspec.structs import replace

from autograder.course.clock import as_utc, read_local_time
from autograder.errors import BoneyardError
from autograder.intake.people import explained, match
from autograder.intake.register import Register, loosely
from autograder.ledger.database import Ledger
from autograder.ledger.facts import Excused, Extended, Updated, Upload
from autograder.ledger.lateness import deadline
from autograder.ledger.record import Work
from autograder.lms import SYSTEMS
from autograder.lms.system import MarksSheet
from autograder.lms.who import Who, names_agree, written_id


class MatchedSheet(NamedTuple):
    """`rows` gives the key of each student's row. `by_name` are those that only a name matched."""

    marks: MarksSheet
    rows: dict[str, str]
    by_name: tuple[str, ...] = ()


def _matched(ledger: Ledger, assignment: str, lms: str, marks: MarksSheet) -> MatchedSheet:
    """Stops if a name contradicts the id of a student who has handed in."""
    keys = {who: key for key, who in marks.people.items()}
    works = ledger.record.works[assignment].items()
    uploads = {student: work.upload(work.current) for student, work in works if work.current}
    found = match(Register(ledger.record, assignment), keys, _senders(marks, lms, uploads))
    with_work = set(uploads)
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
    for who, student in () if SYSTEMS[lms].ids_last else found.students.items():
        sent = uploads.get(student, Upload())
        if sent.lms == lms and sent.lms_id and loosely(sent.lms_id) != loosely(who.lms_id):
            raise BoneyardError(
                f"{marks.sheet.name} has {who}, whose work came under the number {sent.lms_id}. "
                f"Nothing was written. Download the worksheet of {assignment} itself."
            )
    by_name = sorted(with_work.intersection(found.students[who] for who in found.by_name))
    return MatchedSheet(marks, rows, tuple(by_name))


def as_known_to(register: Register, lms: str, student: str, name: str) -> Who:
    """A student, by the ids that an LMS could know them by."""
    known = register.students[student]
    own = written_id(student)
    is_plain = own in known.plain_ids
    lms_id = known.lms_ids.get(lms, "")
    if lms_id and not SYSTEMS[lms].ids_last and register.has_roster and not known.on_roster:
        # It may be a group's number, which the LMS would take for another person's.
        lms_id = ""
    return Who(lms, lms_id, name, known.email, (own,) if is_plain else ())


def take_in_sheet(ledger: Ledger, name: str, lms: str, marks: MarksSheet) -> MatchedSheet:
    """Record its times, drafts, extensions and excuses. An older sheet changes none of them."""
    sheet, rules = _matched(ledger, name, lms, marks), ledger.rules(name)
    for student, key in sheet.rows.items():
        work = ledger.record.work(name, student)
        about: dict[str, Any] = {"assignment": name, "student": student, "author": lms.title()}
        if _is_longer(ledger, name, student, until := marks.extensions.get(key, "")):
            ledger.add(Extended(until=until, **about))
        # The instructor's own decision, either way, comes first.
        if marks.rows[key][marks.column].strip().upper() == "EX" and not work.excused.number:
            ledger.add(Excused(True, **about))
        last, attempt = work.last_delivered, work.current
        if not (attempt and last) or last not in work.in_play:
            continue  # The sheet is about the LMS's last attempt, which was passed over.
        was = now = work.upload(attempt)
        if key in marks.times and not was.received:
            try:
                now = _with_time(work, was, marks.times[key], rules.zone)
            except _OutOfDate:
                if not (ledger.record.due.get(name) and rules.charges(student)):
                    continue
                raise BoneyardError(
                    f"In {marks.sheet.name}, the time for {marks.people[key]} is needed for the "
                    "late penalty. The sheet is older than their hand-in, so download it again. Or "
                    f"give it with `boneyard received {name} {written_id(student)} TIME`."
                ) from None
        when, known = (
            _utc(t, rules.zone) for t in (marks.times.get(key, ""), was.replaced_at or was.time)
        )
        if not (when and known and when < known):
            now = replace(now, draft=marks.drafts.get(key, now.draft))
        if now != was:
            ledger.add(Updated(attempt.number, now, **about))
    return sheet


class _OutOfDate(Exception):
    pass


def _utc(text: str, zone: str) -> datetime | None:
    try:
        return as_utc(read_local_time(text, zone), zone) if text else None
    except BoneyardError:
        return None


def _is_longer(ledger: Ledger, name: str, student: str, until: str) -> bool:
    """One that was given before has been overruled since, or else stands."""
    given, zone = ledger.record.work(name, student).extensions, ledger.rules(name).zone
    if not until or any(each.until == until for each in given):
        return False
    with suppress(BoneyardError):
        own = deadline(ledger.record, name, student, zone) or _utc(
            given[-1].until if given else "", zone
        )
        # Moodle gives times to the minute.
        return not (own and (when := _utc(until, zone)) and when < own + timedelta(minutes=1))
    return True


def _with_time(work: Work, upload: Upload, text: str, zone: str) -> Upload:
    """The sheet has the time of the LMS's last attempt, which may not have been taken in."""
    when, known = _utc(text, zone), _utc(upload.time, zone)
    earlier = takewhile(lambda each: each is not work.last_delivered, work.attempts)
    before = [*filter(None, (_utc(work.upload(each).time, zone) for each in earlier))]
    if when is None:
        return upload if known else replace(upload, time=text)
    if any(when < each for each in before):
        raise _OutOfDate
    if known and when <= (_utc(upload.replaced_at, zone) or known):
        return upload
    # A time that an earlier attempt has too came from a sheet that was out of date.
    is_replaced = known and known not in before
    return replace(upload, replaced_at=text) if is_replaced else replace(upload, time=text)


def _senders(marks: MarksSheet, lms: str, uploads: Mapping[str, Upload]) -> dict[Who, str]:
    """The rows with the id and the name under which this assignment's work came."""
    people = {loosely(who.lms_id): who for who in marks.people.values() if who.lms_id}
    return {
        who: student
        for student, sent in uploads.items()
        if sent.lms == lms and sent.lms_id and (who := people.get(loosely(sent.lms_id)))
        if not (who.name and sent.name) or names_agree(who.name, sent.name)
    }
