"""Adds a hand-in to a student's attempts, and decides whether it is the one that counts."""

from collections.abc import Iterable
from enum import IntEnum, auto
from pathlib import Path

from msgspec.structs import replace

from autograder.course.assignment import Assignment
from autograder.course.files import decoded
from autograder.course.folder import SECRET, STAMP
from autograder.course.settings import InputLimits
from autograder.errors import BoneyardError
from autograder.intake.folders import may_hold_work
from autograder.intake.sorting import HandIn
from autograder.ledger.database import Ledger
from autograder.ledger.facts import Chosen, HandedIn, Hashes, Updated, Upload
from autograder.ledger.noticing import hand_in_digest
from autograder.ledger.record import Work
from autograder.lms import SYSTEMS
from autograder.rebuild.documents import base_name
from autograder.rebuild.hand_in import lessons_in


class Outcome(IntEnum):
    """What came of a hand-in, from the least news to the most."""

    KNOWN = auto()
    OLDER = auto()
    CUT_SHORT = auto()
    CHOSEN_AGAIN = auto()
    NEW = auto()


def add_attempt(
    ledger: Ledger, release: Assignment, student: str, hand_in: HandIn, upload: Upload, group: str
) -> Outcome:
    work, store = ledger.record.work(release.name, student), ledger.store
    paths = {name: each for name, each in hand_in.files.items() if isinstance(each, Path)}
    if stamp := paths.pop(STAMP, None):
        upload = replace(upload, time=decoded(stamp.read_bytes()), is_stamp=True)
    new = HandedIn(store.add_all(paths), "", upload, hand_in.source, group=group)
    new.assignment, new.student = release.name, student
    new.refused = [
        f"{name} was not taken in: {why}."
        for name, why in hand_in.files.items()
        if isinstance(why, str) and may_hold_work(name)
    ]
    if (current := work.current) and hand_in.is_addition:
        _join_earlier_files(ledger, release, new, current)
    is_over_an_lms = current and work.upload(current).lms and not (upload.lms or upload.time)
    if current and (hand_in.is_by_hand or hand_in.is_addition or is_over_an_lms):
        new.files |= {name: each for name, each in current.files.items() if name == SECRET}
        new.digest = hand_in_digest(new.files)
        return _mend(ledger, work, new, current)
    new.digest = hand_in_digest(new.files)
    return _deliver(ledger, work, new)


def choose_attempt(ledger: Ledger, name: str, student: str, number: int) -> None:
    """The rest of their group get the same attempt."""
    work = ledger.record.work(name, student)
    if not 1 <= number <= len(work.attempts):
        raise BoneyardError(f"There is no attempt {number}. Choose from 1 to {len(work.attempts)}.")
    chosen = work.attempts[number - 1]
    for member in ledger.record.groups(name).get(work.group, [student]):
        theirs = [a for a in ledger.record.work(name, member).attempts if a.digest == chosen.digest]
        attempt = chosen if member == student else theirs[-1] if theirs else None
        if attempt is None:
            attempt = ledger.add(copy_for(ledger, chosen, member, work.upload(chosen)))
        ledger.add(Chosen(attempt.number, assignment=name, student=member))


def copy_for(ledger: Ledger, attempt: HandedIn, member: str, upload: Upload) -> HandedIn:
    """Another's attempt as one of the group's, under the member's own id and name."""
    known = ledger.record.work(attempt.assignment, member).grouped
    lms_id = known.lms_id if known.lms == upload.lms else ""
    # Feedback goes back under the name of the file, which only its sender's may have.
    prefix = upload.prefix if lms_id and lms_id == upload.lms_id else ""
    upload = replace(upload, lms_id=lms_id, name=known.name, prefix=prefix)
    copy = HandedIn(attempt.files, attempt.digest, upload, attempt.source, attempt.refused)
    return replace(copy, group=known.group, assignment=attempt.assignment, student=member)


def _deliver(ledger: Ledger, work: Work, new: HandedIn) -> Outcome:
    """From a download. If it brings nothing new, the instructor's file or choice stands."""

    def identity(attempt: HandedIn) -> object:
        sent = attempt.upload
        stamp = sent.time if sent.is_stamp else ""
        return attempt.digest, attempt.refused, sent.lms, sent.order, stamp

    same = (a for a in reversed(work.attempts) if not a.mends and identity(a) == identity(new))
    known, last = next(same, None), work.last_delivered
    was = work.upload(known) if known else None
    is_behind = bool(last and known is not last and is_older(new.upload, work.upload(last), was))
    if known and was:
        _update(ledger, known, was, new.upload, counts_again=known is not last and not is_behind)
    if known and (known is last or is_behind):
        return Outcome.KNOWN
    if is_behind:
        ledger.add(replace(new, is_older=True))
        return Outcome.OLDER
    is_same_upload = last and (last.upload.lms, last.upload.order) == (
        new.upload.lms,
        new.upload.order,
    )
    if (
        last
        and is_same_upload
        and new.upload.order
        and _is_cut_short(ledger, new.files, last.files)
    ):
        return Outcome.CUT_SHORT
    if known is None:
        ledger.add(new)
        return Outcome.NEW
    was_current = known is work.current
    ledger.add(Chosen(known.number, True, assignment=new.assignment, student=new.student))
    return Outcome.KNOWN if was_current else Outcome.CHOSEN_AGAIN


def is_older(new: Upload, last: Upload, known: Upload | None) -> bool:
    """An earlier attempt is current all the same if a download that knew of the later says so."""
    if new.lms != last.lms or not new.order or new.order == last.order:
        return False
    is_later = bool(new.confirmed and last.confirmed and new.confirmed > last.confirmed)
    is_by_class = bool(new.lms and SYSTEMS[new.lms].gives_current_attempts)
    if new.order > last.order:
        was_passed_over = new.order <= last.as_of and (known or not is_by_class)
        return bool(was_passed_over) and not (is_later and new.as_of >= last.as_of + is_by_class)
    newest = max(last.as_of, last.order, known.as_of if known else 0)
    return not (is_later and new.as_of >= newest + is_by_class)


def _update(
    ledger: Ledger, known: HandedIn, was: Upload, again: Upload, counts_again: bool
) -> None:
    """Take what a newer download says. Canvas stops saying LATE once a student is given longer."""
    if again.confirmed and was.confirmed and again.confirmed < was.confirmed:
        return
    now = replace(was, late=again.late, time=was.replaced_at or was.time, replaced_at="")
    if now != was or (counts_again and again.order):
        now = replace(now, as_of=max(was.as_of, again.as_of), confirmed=again.confirmed)
        ledger.add(Updated(known.number, now, assignment=known.assignment, student=known.student))


def _mend(ledger: Ledger, work: Work, new: HandedIn, current: HandedIn) -> Outcome:
    """From the instructor. It keeps the LMS's id and time from the attempt that it mends."""
    about = {"assignment": new.assignment, "student": new.student}
    if new.upload.is_stamp and not (upload := work.upload(current)).time:
        stamped = replace(upload, time=new.upload.time, is_stamp=True)
        ledger.add(replace(Updated(current.number, stamped), **about))
    same = [
        each
        for each in work.attempts
        if (each.digest, each.refused) == (new.digest, new.refused)
        if work.upload(each) is work.upload(current)
    ]
    if current in same:
        return Outcome.KNOWN
    if same:
        ledger.add(replace(Chosen(same[-1].number), **about))
        return Outcome.CHOSEN_AGAIN
    ledger.add(replace(new, mends=current.number, upload=work.upload(current)))
    return Outcome.NEW


def _is_cut_short(ledger: Ledger, files: Hashes, whole: Hashes) -> bool:
    """Is each file one of `whole`, or the start of one, with something lacking?"""
    read = ledger.store.read
    return files != whole and all(
        name in whole and read(whole[name]).startswith(read(each)) for name, each in files.items()
    )


def _join_earlier_files(ledger: Ledger, release: Assignment, new: HandedIn, old: HandedIn) -> None:
    """A file that a new one replaces stays behind. Any other lesson in it carries over later."""
    limits = InputLimits(config=ledger.course.config)

    def lessons(files: Hashes, names: Iterable[str]) -> set[str]:
        held = (
            lessons_in({name: ledger.store.path(files[name])}, release, limits) for name in names
        )
        return {lesson for each in held for lesson in each}

    given = lessons(new.files, new.files)
    names = {(base_name(name), Path(name).suffix) for name in new.files}
    names |= {(lesson.lower(), ".ipynb") for lesson in given}

    def is_replaced(name: str) -> bool:
        held = lessons(old.files, [name])
        return bool(held & given) if held else (base_name(name), Path(name).suffix) in names

    kept = {n: each for n, each in old.files.items() if not (may_hold_work(n) and is_replaced(n))}
    new.files = kept | new.files
    # A file that could not be taken in matters as long as any lesson is lacking.
    if old.refused and len(lessons(new.files, new.files)) < len(release.lessons):
        new.refused = [
            r for r in old.refused if not r.startswith(tuple(f"{n} " for n in new.files))
        ]
