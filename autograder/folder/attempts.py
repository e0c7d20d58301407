"""A student's attempts at an assignment: one counts, and the rest are kept in attempts/.

Each attempt has a folder in attempts/. The folder of the one that counts is moved to submitted/.
"""

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Self

import msgspec

from autograder.errors import BoneyardError
from autograder.files import digest_of, files_under, write_whole
from autograder.folder.course import EXCHANGE_FILES, Course

_HISTORY_FILE = "attempts.json"


@dataclass
class Attempt:
    digest: str
    lms: str = ""
    lms_id: str = ""
    name: str = ""
    # What the names of its files start with in the download.
    prefix: str = ""
    # The file that had `prefix`, where each file has a prefix of its own.
    carrier: str = ""
    # Grows from one attempt to the next, where the LMS gives anything that does.
    order: int = 0
    late: bool = False
    # The LMS's time, in the course's zone unless it names another.
    local_time: datetime | None = None
    # A time that the instructor gave, in UTC.
    received: datetime | None = None
    # A time in UTC by which the download had been made.
    downloaded: datetime | None = None
    # The time of a later attempt that the LMS's sheet shows, and that has not been taken in.
    replaced_at: datetime | None = None
    refused: list[str] = field(default_factory=list)
    folder: str = ""
    # Given by the instructor, to mend the attempt before it.
    is_repair: bool = False
    # Passed over in favour of an earlier attempt.
    set_aside: bool = False
    # The same for all the members of a group who share this hand-in.
    group: str = ""
    # What Boneyard last wrote in timestamp.txt. Any other time there is the exchange's.
    stamped: datetime | None = None

    def is_overtaken_by(self, stamp: datetime | None) -> bool:
        """Has nbgrader's exchange put newer work in this attempt's place?"""
        return bool(stamp and self.stamped and stamp != self.stamped)

    def as_repair_of(self, mended: Self) -> Self:
        """These files, with all that was known of who handed in `mended`, and when."""
        return replace(
            mended, digest=self.digest, refused=self.refused, group=self.group, is_repair=True
        )


@dataclass
class History:
    """Oldest first.

    `placed` is the folder of the attempt that is in submitted/. `delivered` is the digest of the
    newest attempt that a download has held. The first release stored neither.
    """

    attempts: list[Attempt] = field(default_factory=list)
    placed: str = ""
    delivered: str = ""

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / _HISTORY_FILE
        try:
            history = msgspec.json.decode(path.read_bytes(), type=cls)
        except (FileNotFoundError, NotADirectoryError):
            return cls()
        except msgspec.DecodeError as error:
            raise BoneyardError(
                f"{path} is damaged ({error}). Delete it, and take in the download again."
            ) from error
        # The first release dropped the LMS's id and time from a repair.
        for n, attempt in enumerate(history.attempts[1:], start=1):
            if history.attempts[n - 1].lms and not (attempt.lms or attempt.folder):
                history.attempts[n] = attempt.as_repair_of(history.attempts[n - 1])
                history.attempts[n].received = attempt.received or history.attempts[n].received
        return history

    @classmethod
    def with_folders(cls, folder: Path) -> Self:
        """The history, with a folder's name for every attempt."""
        history = cls.read(folder)
        last = history.current
        if last and history.placed:
            if not (folder / last.folder).is_dir():
                history.placed = last.folder
            return history
        kept = {path.name: path for path in folder.glob("[0-9]*-*") if path.is_dir()}
        named = {each.folder for each in history.attempts}
        spare = sorted(kept.keys() - named, key=lambda name: (name.index("-"), name))
        unnamed = [each for each in history.attempts[:-1] if not each.folder]
        for attempt in unnamed:
            same = (n for n in spare if attempt_digest(by_name(kept[n]), attempt) == attempt.digest)
            if name := next(same, ""):
                attempt.folder = name
                spare.remove(name)
        for attempt in reversed(unnamed):
            attempt.folder = attempt.folder or (spare.pop() if spare else "")
        # Work that was put straight into submitted/ has a folder, but no record.
        history.attempts[:0] = [Attempt("", folder=name) for name in spare]
        for attempt in history.attempts:
            attempt.folder = attempt.folder or history._free_name(attempt)
        history.placed = history.attempts[-1].folder if last else ""
        return history

    def write(self, folder: Path) -> None:
        write_whole(folder / _HISTORY_FILE, msgspec.json.format(msgspec.json.encode(self)))

    def add(self, attempt: Attempt, at: int | None = None) -> str:
        """Gives the name of its folder."""
        attempt.folder = self._free_name(attempt)
        self.attempts.insert(len(self.attempts) if at is None else at, attempt)
        return attempt.folder

    def _free_name(self, attempt: Attempt) -> str:
        numbers = [each.folder.partition("-")[0] for each in self.attempts]
        last = max((int(each) for each in numbers if each.isdecimal()), default=0)
        return f"{last + 1}-{attempt.digest[:8] or 'placed'}"

    @property
    def number(self) -> int:
        """Of the attempt that counts, from 1. It is 0 if there is none."""
        standing = (n for n, each in enumerate(self.attempts, start=1) if not each.set_aside)
        return max(standing, default=0)

    @property
    def current(self) -> Attempt | None:
        return self.attempts[self.number - 1] if self.number else None

    @property
    def last_delivered(self) -> Attempt | None:
        sent = [each for each in self.attempts if each.digest and not each.is_repair]
        return next((a for a in sent if a.digest == self.delivered), sent[-1] if sent else None)

    def choose(self, number: int) -> None:
        for n, attempt in enumerate(self.attempts[number - 1 :], start=number):
            attempt.set_aside = n > number

    @property
    def note(self) -> str:
        count, attempt = len(self.attempts), self.current
        if count < 2 or attempt is None:
            return ""
        which = "The latest" if self.number == count else f"Number {self.number}"
        when = f", from {attempt.local_time:%d %b %Y, %H:%M}" if attempt.local_time else ""
        return f"{which} of {count} attempts counts{when}."


def current_attempt(course: Course, student: str, assignment: str) -> Attempt | None:
    return History.read(course.attempts(student, assignment)).current


def current_attempts(course: Course, assignment: str) -> dict[str, Attempt]:
    """Of each student with work, unless it was put straight into submitted/."""
    students = course.students_with_work(assignment)
    return {s: attempt for s in students if (attempt := current_attempt(course, s, assignment))}


def earlier_folders(course: Course, student: str, assignment: str) -> list[Path]:
    """The attempts before the one that counts, newest first, less any that were set aside."""
    history = History.with_folders(kept := course.attempts(student, assignment))
    before = (each for each in history.attempts[: history.number] if not each.set_aside)
    return [kept / each.folder for each in before if (kept / each.folder).is_dir()][::-1]


def partners(course: Course, assignment: str) -> dict[str, list[str]]:
    """For each student whose hand-in is a group's, the others for whom that hand-in counts."""
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for student, attempt in current_attempts(course, assignment).items():
        if attempt.group:
            groups[attempt.group, attempt.digest].append(student)
    return {one: [s for s in group if s != one] for group in groups.values() for one in group}


def by_name(folder: Path) -> dict[str, Path]:
    return {path.relative_to(folder).as_posix(): path for path in files_under(folder)}


def attempt_digest(files: Mapping[str, Path], attempt: Attempt) -> str:
    facts = f"{digest_of(files)} {attempt.order} {attempt.refused}"
    return hashlib.sha256(facts.encode("utf-8", "replace")).hexdigest()[:16]


def hand_in_digest(folder: Path) -> str:
    """A new time stamp alone changes no mark, so the exchange's own files are left out."""
    files = {
        name: path for name, path in by_name(folder).items() if path.name not in EXCHANGE_FILES
    }
    try:
        return digest_of(files)
    except OSError:
        return ""
