"""Matches the rows of an LMS's sheet to the course's students, and records what only it knows."""

from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from itertools import takewhile
from typing import Any, NamedTuple

from msgspec.structs import replace

from autograder.course.clock import as_utc, later_by, read_local_time
from autograder.errors import BoneyardError
from autograder.intake.people import explained, match
from autograder.intake.register import Register, loosely
from autograder.ledger.database import Ledger
from autograder.ledger.facts import Excused, Extended, Updated, Upload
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
    is_older = any(
        _is_before(marks.times.get(key, ""), work.upload(work.current), rules.zone)
        for student, key in sheet.rows.items()
        if (work := ledger.record.work(name, student)).current
    )
    for student, key in sheet.rows.items():
        work = ledger.record.work(name, student)
        about: dict[str, Any] = {"assignment": name, "student": student, "author": lms.title()}
        until = marks.extensions.get(key, "")
        if new := _new_extension(ledger, name, work, until, is_older):
            ledger.add(replace(new, **about))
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
        if not _is_before(marks.times.get(key, ""), was, rules.zone):
            now = replace(now, draft=marks.drafts.get(key, now.draft))
        if now != was:
            ledger.add(Updated(attempt.number, now, **about))
    return sheet


def unshown_extensions(ledger: Ledger, name: str, sheet: MatchedSheet) -> Iterator[str]:
    """Whose extension from the LMS this sheet does not show. Sheets do not say which is newer."""
    for student, key in sheet.rows.items():
        given = ledger.record.work(name, student).extensions
        if given and given[-1].until not in ("", sheet.marks.extensions.get(key)):
            yield written_id(student)


class _OutOfDate(Exception):
    pass


def _utc(text: str, zone: str) -> datetime | None:
    try:
        return as_utc(read_local_time(text, zone), zone) if text else None
    except BoneyardError:
        return None


def _is_before(text: str, upload: Upload, zone: str) -> bool:
    when, known = _utc(text, zone), _utc(upload.replaced_at or upload.time, zone)
    return bool(when and known and when < known)


def _new_extension(
    ledger: Ledger, name: str, work: Work, until: str, is_older: bool
) -> Extended | None:
    """The LMS can shorten its own, but not the instructor's. One seen before is an old sheet's."""
    given, zone = work.extensions, ledger.rules(name).zone
    last_is_theirs = bool(given and given[-1].until)
    if not until or any(each.until == until for each in given) or (is_older and last_is_theirs):
        return None
    seconds = next((each.seconds for each in reversed(given) if not each.until), 0)
    due, when = ledger.record.due.get(name), _utc(until, zone)
    # Moodle gives times to the minute.
    if due and when and when < later_by(due, timedelta(seconds=seconds + 60), zone):
        return Extended(seconds) if last_is_theirs else None
    return Extended(until=until)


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
