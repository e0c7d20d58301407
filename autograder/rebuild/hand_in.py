"""Rebuilds a student's lessons from their attempts, and accounts for every file in them."""

import zipfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from autograder.folder.assignment import Assignment, Lesson
from autograder.folder.attempts import earlier_folders
from autograder.folder.course import KIT, Course
from autograder.rebuild.accounting import clues, plain_lines, unexplained
from autograder.rebuild.attempt import ReadAttempt
from autograder.rebuild.choosing import choose
from autograder.rebuild.documents import base_name
from autograder.rebuild.gathering import gather
from autograder.rebuild.limits import InputLimits
from autograder.rebuild.rebuilt import Rebuilt
from tabletop.notebooks import cells_of, id_of


def lessons_in(path: Path, assignment: Assignment, limits: InputLimits) -> set[str]:
    """The lessons that one file holds a copy of, or answers for."""
    works = choose(assignment.lessons, gather(path, limits).documents)
    return {work.lesson.name for work in works if work.used}


class Rebuilder:
    """`builds_on` are the exercises of other assignments that this one's answers may use."""

    def __init__(self, course: Course, assignment: Assignment, builds_on: Collection[str]) -> None:
        self._course, self._assignment = course, assignment
        self._limits = InputLimits(config=course.config)
        self._groundwork = list(_lessons_with(builds_on, course, assignment))
        self._lessons = [*assignment.lessons, *(lesson for _, lesson in self._groundwork)]
        editable = course.config.Autograde.get("exclude_overwriting", {}).get(assignment.name, [])
        self._fixed = {path: c for path, c in assignment.files.items() if path not in editable}
        given = [*assignment.files.values(), *_packed_with(course.handout(assignment.name))]
        self._handed_out = {b"", *map(plain_lines, given)}

    def rebuild(self, student: str, folder: Path) -> Rebuilt:
        """It only reads. With no `student`, there is nothing but the folder."""
        read = cache(partial(ReadAttempt, lessons=self._lessons, limits=self._limits))
        latest, count = read(folder), len(self._assignment.lessons)
        works = latest.works[:count]
        rebuilt = Rebuilt(gradable=any(work.used for work in works))
        rebuilt.lacks_work = any(work.lacking or not work.used for work in works)
        rebuilt.add_companions(latest)
        earlier = self._earlier(student, self._assignment.name) if rebuilt.gradable else []
        for n, work in enumerate(works):
            if not work.used:
                self._carry_over(n, latest, map(read, earlier), rebuilt)
                continue
            rebuilt.lay_in(work, latest)
            if work.is_untouched and any(_has_work(read(each), n) for each in earlier):
                rebuilt.attention.append(
                    f"{work.lesson.name} is untouched, but an earlier attempt has work in it. "
                    "Remove the untouched file to count that work, or use --attempt or --accept."
                )
        for n, (other, _) in enumerate(self._groundwork, count):
            theirs = [self._course.submitted(student, other)] if student else []
            folders = [folder, *earlier, *theirs, *self._earlier(student, other)]
            if source := next((each for each in map(read, folders) if _has_work(each, n)), None):
                rebuilt.groundwork.append(source.works[n].notebook())
                rebuilt.add_companions(source)
        rebuilt.companions = self._assignment.files | rebuilt.companions | self._fixed
        if rebuilt.gradable and rebuilt.absent:
            rebuilt.repairs.append(f"Nothing was handed in for {', '.join(rebuilt.absent)}.")
        self._account_for(latest, rebuilt)
        return rebuilt

    def _earlier(self, student: str, assignment: str) -> list[Path]:
        return earlier_folders(self._course, student, assignment) if student else []

    def _carry_over(
        self, n: int, latest: ReadAttempt, earlier: Iterator[ReadAttempt], rebuilt: Rebuilt
    ) -> None:
        """Take lesson `n` from the newest attempt that has it. A file passed over may have it."""
        replaced = {work.lesson.name.lower() for work in latest.works if work.used}
        for attempt in earlier:
            work = attempt.works[n]
            if work.used:
                rebuilt.lay_in(work, attempt)
                rebuilt.add_companions(attempt)
                note = "is not in the latest attempt, so it was carried over from an earlier one"
                rebuilt.repairs.append(f"{work.lesson.name} {note}.")
            if work.lacking or not work.used:
                rebuilt.attention += [
                    f"In an earlier attempt, {sentence}"
                    for name, sentence in self._unexplained(attempt).items()
                    if base_name(name) not in replaced
                ]
            if work.used:
                return
        rebuilt.lay_in(latest.works[n], latest)

    def _account_for(self, latest: ReadAttempt, rebuilt: Rebuilt) -> None:
        found, told = latest.found, self._unexplained(latest)
        works = latest.works[: len(self._assignment.lessons)]
        rebuilt.attention += filter(None, [found.past_limit, *clues(found, works, self._limits)])
        rebuilt.unexplained = list(told.values())
        # A stray picture or PDF beside finished work is worth a note only if an answer names it.
        said = " ".join(text for each in rebuilt.answers.values() for text in each.values())
        read = {*found.unreadable, *(document.name for document in found.documents)}
        rebuilt.left_out = [told[n] for n in told if n in read or n.rpartition("/")[2] in said]

    def _unexplained(self, attempt: ReadAttempt) -> dict[str, str]:
        found, others = attempt.found, self._assignment.others
        overruled = {
            name: f"{name} was changed, but the released file was used in its place."
            for path, name in attempt.paths.items()
            if path in self._fixed and plain_lines(found.files[name]) not in self._handed_out
            if not attempt.is_graded(name)
        }
        return unexplained(found, attempt.works, attempt.used, self._handed_out, others) | overruled


def _has_work(attempt: ReadAttempt, n: int) -> bool:
    return bool(attempt.works[n].used) and not attempt.works[n].is_untouched


def _lessons_with(
    names: Collection[str], course: Course, assignment: Assignment
) -> Iterator[tuple[str, Lesson]]:
    """The other assignments' lessons that have these exercises, each with its assignment."""
    for other in sorted({assignment.others[name] for name in names if name in assignment.others}):
        for path in sorted(course.release(other).glob("*.ipynb")):
            cells = [dict(cell) for cell in cells_of(path)]
            if any(id_of(cell) in names for cell in cells):
                yield other, Lesson(path.stem, cells, {})


def _packed_with(handout: Path) -> Sequence[bytes]:
    """What the students' zip has besides the kit, such as its README."""
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(handout) as packed:
        return [packed.read(name) for name in packed.namelist() if f"/{KIT}/" not in name]
    return []
