"""One student's attempts at one assignment: which counts when another comes, and storing them."""

import shutil
from enum import IntEnum, auto
from itertools import takewhile
from pathlib import Path

from autograder.files import digest_of
from autograder.folder.attempts import Attempt, History, attempt_digest, by_name
from autograder.folder.course import EXCHANGE_FILES, Course
from autograder.folder.placing import put_in_place

Paths = dict[str, Path]


class Shelved(IntEnum):
    """What came of a hand-in, from the least news to the most."""

    KNOWN = auto()
    OLDER = auto()
    CUT_SHORT = auto()
    CHOSEN_AGAIN = auto()
    NEW = auto()


class Shelf:
    """Nothing is written until `save`."""

    def __init__(self, course: Course, student: str, assignment: str) -> None:
        self._where = course, student, assignment
        self._kept = course.attempts(student, assignment)
        self._submitted = course.submitted(student, assignment)
        self._unsaved: dict[str, Paths] = {}
        self.history = History.with_folders(self._kept)
        if self._submitted.is_dir() and not self.history.placed:
            self.history.placed = self.history.add(Attempt(""))

    def files(self, attempt: Attempt | None) -> Paths:
        if attempt is None:
            return {}
        if attempt.folder in self._unsaved:
            return self._unsaved[attempt.folder]
        if (self._kept / attempt.folder).is_dir() or attempt.folder != self.history.placed:
            return by_name(self._kept / attempt.folder)
        return by_name(self._submitted)

    def deliver(self, attempt: Attempt, files: Paths) -> Shelved:
        """From a download. One that brings nothing new leaves any repair or choice standing."""
        history = self.history
        attempt.digest = attempt_digest(files, attempt)
        last = history.last_delivered
        is_ordered = last is not None and last.lms == attempt.lms and attempt.order > 0
        known = self._known(attempt, files)
        if known:
            self._refresh(known, attempt)
        if known and known is last:
            return Shelved.KNOWN
        if last and is_ordered and attempt.order < last.order:
            if not known:
                later = (n for n, each in enumerate(history.attempts) if each.order > attempt.order)
                self._unsaved[history.add(attempt, at=next(later, 0))] = files
            return Shelved.KNOWN if known else Shelved.OLDER
        is_same_upload = last and is_ordered and attempt.order == last.order
        if is_same_upload and _is_cut_short(files, self.files(last)):
            return Shelved.CUT_SHORT
        history.delivered = attempt.digest
        return self._make_count(attempt, files, known)

    def repair(self, attempt: Attempt, files: Paths) -> Shelved:
        """From the instructor. It keeps the LMS's id and time from the attempt that it mends."""
        current, own = self.history.current, _without_stamps(files)
        attempt.digest, attempt.is_repair = attempt_digest(own, attempt), True
        if current is None:
            return self._make_count(attempt, files, None)
        has_same_files = digest_of(own) == digest_of(_without_stamps(self.files(current)))
        if has_same_files and attempt.refused == current.refused:
            current.group = attempt.group
            return Shelved.KNOWN
        attempt, files = (
            attempt.as_repair_of(current),
            (own | stamps if (stamps := self._stamps()) else files),
        )
        known = self._known(attempt, files)
        # The same files, given for another upload, have another time.
        is_same = known and (known.order, known.local_time) == (current.order, current.local_time)
        return self._make_count(attempt, files, known if is_same else None)

    def save(self, scratch: Path) -> None:
        for name, files in self._unsaved.items():
            staged = scratch / "staged"
            staged.mkdir()
            for file, path in files.items():
                (staged / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, staged / file)
            self._kept.mkdir(parents=True, exist_ok=True)
            shutil.rmtree(self._kept / name, ignore_errors=True)
            staged.rename(self._kept / name)
        self._unsaved.clear()
        if not self.history.placed and self.history.current:
            self.history.placed = self.history.current.folder
        if self.history != History.read(self._kept):
            self.history.write(self._kept)
        put_in_place(*self._where)

    def _stamps(self) -> Paths:
        files = self.files(self.history.current)
        return {name: files[name] for name in EXCHANGE_FILES if name in files}

    def _known(self, attempt: Attempt, files: Paths) -> Attempt | None:
        """The same attempt from before. If its files have been deleted, they are put back."""
        same = [each for each in self.history.attempts if each.digest == attempt.digest]
        if not attempt.is_repair:
            # An upload has an id and a time of its own, even if the files are those of a repair.
            same = [each for each in same if each.lms == attempt.lms and not each.is_repair]
        known = same[-1] if same else None
        if known and not self._has_folder(known):
            self._unsaved[known.folder] = files
        return known

    def _has_folder(self, attempt: Attempt) -> bool:
        is_placed = attempt.folder == self.history.placed and self._submitted.is_dir()
        return is_placed or (self._kept / attempt.folder).is_dir()

    def _refresh(self, known: Attempt, again: Attempt) -> None:
        """Take what a newer download says of an attempt, for it and for the repairs of it."""
        attempts = self.history.attempts
        after = attempts[attempts.index(known) + 1 :]
        for each in (known, *takewhile(lambda later: later.is_repair, after)):
            # Canvas stops saying LATE once the student is given longer there.
            each.late, each.group = again.late, again.group or each.group
            each.downloaded = each.downloaded or again.downloaded
            each.local_time, each.replaced_at = each.replaced_at or each.local_time, None

    def _make_count(self, attempt: Attempt, files: Paths, known: Attempt | None) -> Shelved:
        history = self.history
        if known is None:
            self._unsaved[history.add(attempt)] = files
            return Shelved.NEW
        known.group = attempt.group
        if known is history.current:
            return Shelved.KNOWN
        history.choose(history.attempts.index(known) + 1)
        return Shelved.CHOSEN_AGAIN


def _without_stamps(files: Paths) -> Paths:
    return {name: path for name, path in files.items() if name not in EXCHANGE_FILES}


def _is_cut_short(files: Paths, whole: Paths) -> bool:
    """Is each file one of `whole`, or the start of one, with something lacking?"""
    whole = _without_stamps(whole)
    sizes = [sum(path.stat().st_size for path in each.values()) for each in (files, whole)]
    return sizes[0] < sizes[1] and all(
        name in whole and whole[name].read_bytes().startswith(path.read_bytes())
        for name, path in files.items()
    )
