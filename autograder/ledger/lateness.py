"""The late rules: how late each attempt is, which one counts, and what slip days cover."""

import math
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Self

from autograder.course.clock import (
    as_utc,
    in_words,
    later_by,
    read_local_time,
    span_between,
    zone_named,
)
from autograder.course.folder import Course
from autograder.course.settings import DAY, CourseClock, LatePenalty, grading_digest
from autograder.course.stock_settings import LatePlugin, late_plugin
from autograder.errors import BoneyardError, with_step
from autograder.ledger.facts import HandedIn, Upload
from autograder.ledger.record import Record, Work
from autograder.lms import SYSTEMS
from autograder.lms.who import written_id

_YEAR = 365 * DAY


@dataclass(frozen=True)
class Rules:
    """The settings that a standing follows from. `grading` is a digest of the grader's."""

    zone: str
    late: LatePenalty
    # The course's own, in place of `late`.
    plugin: LatePlugin | None
    in_words: str
    grading: str

    @classmethod
    def of(cls, course: Course, assignment: str) -> Self:
        config = course.config
        late, zone = LatePenalty(config=config), CourseClock(config=config).time_zone
        zone_named(zone or "UTC")
        plugin, words = None, _rule_in_words(late)
        method = config.LateSubmissionPlugin.get("penalty_method", "none")
        if "plugin_class" in config.AssignLatePenalties or method != "none":
            from nbgrader.preprocessors import AssignLatePenalties

            is_ours = issubclass(AssignLatePenalties(config=config).plugin_class, LatePenalty)
            if late.share_per_day and not is_ours:
                raise BoneyardError(
                    "There are two late rules: LatePenalty.share_per_day, and nbgrader's "
                    f"plugin_class or penalty_method. Take one out of {course.settings_file}."
                )
            plugin, words = late_plugin(course, assignment), "The course's own late rule applies."
        return cls(zone, late, plugin, words, grading_digest(config, assignment))

    def penalty(self, student: str, score: float, seconds_late: float, lesson: str) -> float:
        """Raises `BoneyardError` if the course's own plugin fails."""
        if seconds_late <= 0:
            return 0.0
        ours = self.late.late_submission_penalty(student, score, seconds_late)
        asked = self.plugin(student, score, seconds_late, lesson) if self.plugin else ours
        return max(0.0, min(score, asked))

    def charges(self, student: str) -> bool:
        """A plugin is asked only about late work, as nbgrader asks it."""
        return bool(self.plugin) or self.penalty(student, 1.0, _YEAR, "") > 0

    @property
    def grace(self) -> float:
        return 60 * self.late.grace_minutes


@dataclass(frozen=True)
class Timing:
    """`due` is the student's own deadline. `doubt` says why the lateness is not known."""

    handed_in: datetime | None = None
    due: datetime | None = None
    seconds_late: float = 0
    doubt: str = ""
    note: str = ""
    is_known: bool = True


@dataclass(frozen=True)
class Counted:
    """The attempt that counts. If it is a resubmission, `on_time` is the one that it may better."""

    attempt: HandedIn
    timing: Timing
    on_time: HandedIn | None = None
    note: str = ""


def time_of(upload: Upload, zone: str) -> datetime | None:
    """In UTC. Raises `BoneyardError` if a time was given and cannot be read."""
    if upload.received or not (upload.time or upload.is_stamp):
        return upload.received
    return as_utc(read_local_time(upload.time.strip(), zone), "UTC" if upload.is_stamp else zone)


def deadline(record: Record, assignment: str, student: str, zone: str) -> datetime | None:
    """With their extension. Raises `BoneyardError` if that cannot be read."""
    due, extensions = record.due.get(assignment), record.work(assignment, student).extensions
    if due is None or not extensions:
        return due
    if until := extensions[-1].until:
        return as_utc(read_local_time(until, zone), zone)
    return later_by(due, timedelta(seconds=extensions[-1].seconds), zone)


def last_deadline(record: Record, assignment: str, rules: Rules) -> datetime | None:
    """After it, no extension, slip day or resubmission lets anyone hand in as if on time."""
    deadlines = [record.due.get(assignment)]
    for student, work in record.works[assignment].items():
        try:
            deadlines += [deadline(record, assignment, student, rules.zone)] * bool(work.extensions)
        except BoneyardError:
            return datetime.max
    if not (last := max(filter(None, deadlines), default=None)):
        return None
    days = max(rules.late.slip_days, rules.late.resubmission.get("days", 0))
    return later_by(last, timedelta(days, rules.grace), rules.zone)


def timing_of(record: Record, attempt: HandedIn, rules: Rules) -> Timing:
    """It has a doubt only where a late rule could apply."""
    timing = _timing(record, attempt, rules)
    matters = rules.late.resubmission or rules.charges(attempt.student)
    return timing if matters else replace(timing, doubt="")


def counted(record: Record, work: Work, rules: Rules) -> Counted | None:
    """The current attempt, unless a resubmission window says otherwise."""
    if (latest := work.current) is None:
        return None
    timing, window = timing_of(record, latest, rules), rules.late.resubmission
    if not (window and timing.due) or (timing.seconds_late <= rules.grace and not timing.doubt):
        return Counted(latest, timing)
    # A mended copy takes the place of its original.
    mended = {each.mends for each in work.in_play}
    tried = [(a, timing_of(record, a, rules)) for a in work.in_play if a.number not in mended]
    on_time = [n for n, (_, t) in enumerate(tried) if t.is_known and t.seconds_late <= rules.grace]
    if not on_time:
        if any(not each.is_known for _, each in tried[:-1]):
            cause = "This may be a resubmission, but the time of an earlier attempt is not known."
            step = "Choose that one with --attempt, give its time, and choose this one again."
            timing = replace(timing, doubt=timing.doubt or with_step(cause, step))
        return Counted(latest, timing)
    first, *later = tried[on_time[-1] :]
    longest = window["days"] * DAY + rules.grace
    within = [(a, t) for a, t in later if t.seconds_late <= longest or a.number == work.chosen]
    closed = "The latest attempt came after the time for resubmitting, so an earlier one counts."
    note = "" if within and within[-1][0] is latest else closed
    return Counted(*within[-1], first[0], note) if within else Counted(*first, None, note)


def with_slip_days(record: Record, found: Counted, rules: Rules) -> tuple[Timing, str]:
    """The lateness that is left to charge, and a note. Slip days go to the earliest due first."""
    timing, attempt, left = found.timing, found.attempt, rules.late.slip_days
    if not (left and (needed := _days_late(found, rules)) and rules.charges(attempt.student)):
        return timing, ""
    dated = sorted((due, name) for name, due in record.due.items() if due)
    for _, name in dated[: [name for _, name in dated].index(attempt.assignment)]:
        work = record.work(name, attempt.student)
        if left and not work.excused.is_excused and (earlier := counted(record, work, rules)):
            causes = {cause for each in work.accepted for cause in each.causes}
            if earlier.timing.doubt and not any(map(earlier.timing.doubt.startswith, causes)):
                cause = f"It is not known how many slip days {name} has used."
                return replace(timing, doubt=with_step(cause, f"Settle {name} first.")), ""
            left -= min(left, _days_late(earlier, rules))
    used = min(left, needed)
    note = f"Slip days: {used} used here, and {left - used} of {rules.late.slip_days} left."
    return replace(timing, seconds_late=max(0, timing.seconds_late - used * DAY)), note


def _days_late(found: Counted, rules: Rules) -> int:
    return 0 if found.on_time else math.ceil(max(0, found.timing.seconds_late - rules.grace) / DAY)


def _timing(record: Record, attempt: HandedIn, rules: Rules) -> Timing:
    name, student, zone = attempt.assignment, attempt.student, rules.zone
    work, usual = record.work(name, student), record.due.get(name)
    upload = work.upload(attempt)
    give = f"Give the time with `boneyard received {name} {written_id(student)} TIME`."

    def unknown(cause: str, step: str = give, note: str = "") -> Timing:
        return Timing(None, due, 0, with_step(cause, step), note, is_known=False)

    due = usual
    try:
        when = time_of(upload, zone)
    except BoneyardError as error:
        cause = f"The time of handing in, {upload.time.strip()[:80]!r}, cannot be read."
        return unknown(cause, f"{error} {give}") if usual else Timing()
    try:
        due = deadline(record, name, student, zone)
    except BoneyardError as error:
        if not (when and usual and when <= usual):
            step = f"{error} Give it with `boneyard extend {name} {written_id(student)} DAYS`."
            return replace(unknown("The extension's date cannot be read.", step), handed_in=when)
    if when and due:
        seconds = max(0.0, span_between(due, when, zone).total_seconds())
        note = f"Handed in {seconds / 3600:.1f} hours late." if seconds else ""
        return Timing(when, due, seconds, _doubt_of_time(upload, zone, give), note)
    # An LMS that calls this late has another due date, unless that is an extension's doing.
    earliest = usual if upload.late and usual else datetime.min
    if due and upload.downloaded and earliest <= upload.downloaded <= due:
        note = "The LMS marks this as late, but it is within the extension."
        return Timing(due=due, note=note if upload.late else "")
    if upload.late:
        cause = "The LMS says that this is late, but not by how much, so no penalty was guessed."
        step = give if due else "Give the due date with `boneyard due`."
        return unknown(cause, step, "The LMS marks this as late.")
    earlier = (a for a in work.with_earlier(attempt)[1:] if work.upload(a) is not upload)
    if due and any(_timing(record, each, rules).seconds_late for each in earlier):
        cause = "An earlier attempt was late, and this one's time is not known."
        return unknown(cause, f"Export with the LMS's own sheet. Or {give[0].lower()}{give[1:]}")
    if due and not (upload.lms and SYSTEMS[upload.lms].flags_late_work):
        note = "No time of handing in is known, so there is no late penalty."
        return Timing(due=due, note=note if rules.charges(student) else "", is_known=False)
    return Timing(when, due)


def _doubt_of_time(upload: Upload, zone: str, give: str) -> str:
    if upload.received or upload.is_stamp:
        return ""
    if upload.replaced_at:
        cause = f"The LMS has a later hand-in, from {upload.replaced_at}."
        return with_step(cause, f"Take in a new download, or keep this one. {give}")
    if not (zone or read_local_time(upload.time.strip(), zone).tzinfo):
        step = "Set CourseClock.time_zone in nbgrader_config.py."
        return with_step("The LMS's time has no zone.", step)
    return ""


def _rule_in_words(late: LatePenalty) -> str:
    if not late.share_per_day:
        return "Lateness costs no marks."
    grace = f", after a grace of {late.grace_minutes:g} minutes" if late.grace_minutes else ""
    cap = f", up to {100 * late.cap:g}%" if late.cap < 1 else ""
    return f"Each day begun costs {100 * late.share_per_day:g}% of the marks earned{grace}{cap}."


def late_story(timing: Timing, rules: Rules) -> str:
    """For a late student: when the work was due and received."""
    if not (timing.seconds_late and timing.due and timing.handed_in):
        return ""
    due, received = (in_words(each, rules.zone) for each in (timing.due, timing.handed_in))
    return f"It was due on {due}, and was received on {received}."
