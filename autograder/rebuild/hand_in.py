"""Rebuilds a student's lessons from their attempts, and accounts for every file in them."""

import zipfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from traitlets.config import Config

from autograder.course.assignment import Assignment
from autograder.course.folder import KIT
from autograder.course.settings import InputLimits, editable_files
from autograder.errors import with_step
from autograder.ledger.facts import HandedIn
from autograder.rebuild.attempt import ReadAttempt, clues, plain_lines, unexplained
from autograder.rebuild.choosing import choose
from autograder.rebuild.documents import base_name
from autograder.rebuild.gathering import gather
from autograder.rebuild.lesson_copy import stamp_of
from autograder.rebuild.rebuilt import Rebuilt
from tabletop.notebooks import id_of

if TYPE_CHECKING:
    from autograder.ledger.database import Ledger

Paths = Mapping[str, Path]


@dataclass(frozen=True)
class HandInFiles:
    """A student's `attempts`, newest first, and the same for the `others` that they build on.

    `donors` are classmates' right answers, by lesson and then by cell id.
    """

    student: str
    attempts: Sequence[Paths]
    others: Mapping[str, Sequence[Paths]] = field(default_factory=dict)
    donors: Mapping[str, Sequence[Mapping[str, str]]] = field(default_factory=dict)


def files_of(ledger: "Ledger", attempt: HandedIn, builds_on: Sequence[str] = ()) -> HandInFiles:
    drawn_on = ledger.record.drawn_on(attempt, builds_on).items()
    paths = {name: [ledger.store.paths(a.files) for a in attempts] for name, attempts in drawn_on}
    return HandInFiles(attempt.student, paths.pop(attempt.assignment), paths)


def lessons_in(files: Paths, assignment: Assignment, limits: InputLimits) -> set[str]:
    """The lessons that these files hold a copy of, or answers for."""
    works = choose(assignment.lessons, gather(files, limits).documents)
    return {work.lesson.name for work in works if work.used}


def is_of_another_assignment(
    files: Paths, release: Assignment, others: Collection[str], limits: InputLimits
) -> bool | None:
    """None if nothing in them tells. `pack` puts the lessons that one builds on in earlier/."""
    documents = [d for d in gather(files, limits).documents if "/earlier/" not in f"/{d.name}"]
    works = choose(release.lessons, documents)
    copies = [copy for work in works for copy in work.used if not copy.is_doubtful]
    if stamps := [stamp_of(copy.document.metadata) for copy in copies if copy.is_lesson]:
        return all(each.get("assignment") in others for each in stamps)
    if any(cell.marks.get("solution") for document in documents for cell in document.cells):
        return True
    return False if copies else None


class Rebuilder:
    """`builds_on` are the exercises, in the `others` of the course, that its answers may use."""

    def __init__(
        self,
        config: Config,
        assignment: Assignment,
        others: Sequence[Assignment] = (),
        builds_on: Collection[str] = (),
    ) -> None:
        self._assignment, self._limits = assignment, InputLimits(config=config)
        self._groundwork = [
            (other.name, lesson)
            for other in others
            for lesson in other.lessons
            if any(id_of(cell) in builds_on for cell in lesson.with_role("answer"))
        ]
        self.builds_on = sorted({name for name, _ in self._groundwork})
        self._others = {
            c.id: e.name for e in others for c in e.cells.values() if c.role == "answer"
        }
        self._lessons = [*assignment.lessons, *(lesson for _, lesson in self._groundwork)]
        editable = editable_files(config, assignment.name)
        self._fixed = {path: c for path, c in assignment.files.items() if path not in editable}
        given = [*assignment.files.values(), *_packed_with(assignment.handout)]
        self._handed_out = {b"", *map(plain_lines, given)}

    def rebuild(self, hand_in: HandInFiles) -> Rebuilt:
        @cache
        def read(place: tuple[str, int]) -> ReadAttempt:
            attempts = hand_in.others[place[0]] if place[0] else hand_in.attempts
            return ReadAttempt(attempts[place[1]], self._lessons, self._limits)

        latest, count = read(("", 0)), len(self._assignment.lessons)
        works = latest.works[:count]
        rebuilt = Rebuilt(gradable=any(work.used for work in works))
        rebuilt.lacks_work = any(work.lacking or not work.used for work in works)
        rebuilt.add_companions(latest)
        earlier = [("", n) for n in range(1, len(hand_in.attempts)) if rebuilt.gradable]
        for n, work in enumerate(works):
            if not work.used:
                self._carry_over(n, latest, map(read, earlier), rebuilt)
                continue
            rebuilt.lay_in(work, latest)
            if work.is_untouched and any(_has_work(read(each), n) for each in earlier):
                rebuilt.attention.append(
                    with_step(
                        f"{work.lesson.name} is untouched, but an earlier attempt has work in it.",
                        "Remove that file to count the work, or use --attempt or --accept.",
                    )
                )
        for n, (other, _) in enumerate(self._groundwork, count):
            theirs = [(other, each) for each in range(len(hand_in.others.get(other, ())))]
            places = [("", 0), *earlier, *theirs]
            if source := next((each for each in map(read, places) if _has_work(each, n)), None):
                rebuilt.groundwork.append(source.works[n].notebook())
                rebuilt.add_companions(source)
        rebuilt.companions = self._assignment.files | rebuilt.companions | self._fixed
        if rebuilt.gradable and rebuilt.absent:
            rebuilt.notes.append(f"Nothing was handed in for {', '.join(rebuilt.absent)}.")
        self._account_for(latest, rebuilt)
        return rebuilt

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
                rebuilt.notes.append(f"{work.lesson.name} {note}.")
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
        found, others = attempt.found, self._others
        overruled = {
            name: f"{name} was changed, but the released file was used in its place."
            for path, name in attempt.paths.items()
            if path in self._fixed and plain_lines(found.files[name]) not in self._handed_out
            if not attempt.is_graded(name)
        }
        return unexplained(found, attempt.works, attempt.used, self._handed_out, others) | overruled


def _has_work(attempt: ReadAttempt, n: int) -> bool:
    return bool(attempt.works[n].used) and not attempt.works[n].is_untouched


def _packed_with(handout: Path | None) -> Sequence[bytes]:
    """What the students' zip has besides the kit, such as its README."""
    if not (handout and zipfile.is_zipfile(handout)):
        return []
    with zipfile.ZipFile(handout) as packed:
        return [packed.read(name) for name in packed.namelist() if f"/{KIT}/" not in name]
