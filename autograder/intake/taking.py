"""Takes in what an instructor was given. Nothing that was handed in before is ever deleted."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from nbgrader.api import Gradebook

from autograder.errors import BoneyardError
from autograder.folder.assignment import Assignment
from autograder.folder.attempts import History, current_attempts
from autograder.folder.course import EXCHANGE_FILES, Course
from autograder.folder.dates import zone_of
from autograder.folder.gradebook import scratch_folder
from autograder.folder.students import add_other_ids
from autograder.intake.folders import Folders, may_hold_work
from autograder.intake.groups import Groups
from autograder.intake.mending import still_refused, with_earlier_files
from autograder.intake.opening import Delivery, open_all
from autograder.intake.owners import Owners, Share
from autograder.intake.people import match
from autograder.intake.register import Register
from autograder.intake.regrouping import regroup
from autograder.intake.shelf import Shelf, Shelved
from autograder.intake.sorting import HandIn, Sorted, by_folders, by_lms
from autograder.lms import Pattern, systems
from autograder.rebuild.limits import InputLimits
from autograder.sheets.who import Who


@dataclass(frozen=True)
class Hints:
    """What the instructor says of whose the files are. With a `student`, all are theirs."""

    student: str = ""
    pattern: str = ""
    groups: Groups = field(default_factory=dict)
    matches: Mapping[str, str] = field(default_factory=dict)


@dataclass
class Arrival:
    """What came for one student, and under whose name. `files` are those that count."""

    student: str
    name: str
    sent_as: Who
    outcome: Shelved
    history: History
    files: list[str]
    is_shared: bool
    by_name: bool
    off_roster: bool


@dataclass
class Intake:
    """`left_out` gives the reason for each file that is nobody's."""

    arrivals: list[Arrival]
    left_out: dict[str, str]


def take_in(
    course: Course, assignment: Assignment, book: Gradebook, paths: Sequence[Path], hints: Hints
) -> Intake:
    """Nothing changes unless every path opens, and every hand-in in them has an owner."""
    with scratch_folder(course) as scratch:
        sources = open_all(course, paths, scratch)
        plan = _Plan(course, assignment, book, sources, hints)
        if regroup(course, book, assignment.name, hints.groups if plan.owners.stand_ins else {}):
            plan = _Plan(course, assignment, book, sources, hints)
        intake = plan.intake()
        for student, who in plan.owners.vouched_for.items():
            add_other_ids(course, student, {"name": who.name} if who.name else {})
        for shelf in plan.shelves.values():
            shelf.save(scratch)
    regroup(course, book, assignment.name, hints.groups)
    return intake


def preview(
    course: Course, assignment: Assignment, book: Gradebook, paths: Sequence[Path], hints: Hints
) -> Intake:
    """What `take_in` would do. Nothing is written in the course folder."""
    with TemporaryDirectory() as scratch:
        sources = open_all(course, paths, Path(scratch))
        return _Plan(course, assignment, book, sources, hints).intake()


class _Plan:
    def __init__(
        self,
        course: Course,
        assignment: Assignment,
        book: Gradebook,
        sources: Sequence[Delivery],
        hints: Hints,
    ) -> None:
        self._course, self._assignment, self._hints = course, assignment, hints
        self._limits = InputLimits(config=course.config)
        self._register = Register(course, book, assignment.name)
        self._current = current_attempts(course, assignment.name)
        self.owners = Owners(self._register, self._current, hints.groups, hints.matches)
        self._folders = Folders(assignment, course.handout(assignment.name), self._register)
        self.shelves: dict[str, Shelf] = {}
        self._news: dict[str, tuple[Shelved, Share]] = {}
        self._left_out: dict[str, str] = {}
        for source in sources:
            for share in self._shares(source):
                outcome = self._shelve(share)
                earlier, _ = self._news.get(share.student, (outcome, share))
                self._news[share.student] = max(earlier, outcome), share

    def intake(self) -> Intake:
        arrivals = []
        for student, (outcome, share) in sorted(self._news.items()):
            shelf = self.shelves[student]
            arrivals.append(
                Arrival(
                    student,
                    next(iter(self._register.students[student].names), ""),
                    share.hand_in.people[0],
                    outcome,
                    shelf.history,
                    [n for n in shelf.files(shelf.history.current) if n not in EXCHANGE_FILES],
                    is_shared=bool(share.group),
                    by_name=student in self.owners.by_name,
                    off_roster=self._register.has_roster and student in self.owners.strangers,
                )
            )
        return Intake(arrivals, self._left_out)

    def _shares(self, source: Delivery) -> list[Share]:
        if self._hints.student:
            return self._of_one_student(source, self._hints.student)
        found = self._named(source)
        if found is None and self._hints.pattern:
            raise BoneyardError(
                f"Most names in {source.path.name}, such as {min(source.files, default='')!r}, do "
                f"not fit the pattern {self._hints.pattern!r}. Nothing was taken in."
            )
        found = found or by_folders(source, self._folders)
        if not found.hand_ins:
            raise BoneyardError(
                f"No hand-in was found in {source.path}. Give an LMS's download, a folder with one "
                "folder for each student, or one student's files with --student."
            )
        self._left_out |= found.left_out
        return self.owners.share_out(found.hand_ins)

    def _named(self, source: Delivery) -> Sorted | None:
        pattern = self._hints.pattern
        readers = [Pattern(pattern, zone_of(self._course))] if pattern else [*systems().values()]
        return by_lms(source, readers, self._register.known_ids, self._folders)

    def _of_one_student(self, source: Delivery, student: str) -> list[Share]:
        """Out of a download, only their own files. Of anything else, all."""
        hand_ins: list[HandIn] = []
        with suppress(BoneyardError):
            hand_ins = found.hand_ins if (found := self._named(source)) else []
        people = {who for each in hand_ins for who in each.people}
        owners = match(self._register, sorted(people), {}).students
        theirs = self._register.called(student)
        own = [
            each
            for each in hand_ins
            if any(owners[w] in theirs if w in owners else w.lms_id == student for w in each.people)
        ]
        if not own and len({each.people for each in hand_ins}) > 1:
            raise BoneyardError(
                f"{source.path.name} holds several students' work, and none under the id "
                f"{student}. Nothing was taken in. Give that student's files alone."
            )
        if not source.files:
            raise BoneyardError(f"{source.path} has no files. Nothing was taken in.")
        # Loose files mend the work that is there, even under the names that the LMS gave them.
        if own and not (source.is_loose and theirs & self._current.keys()):
            return self.owners.share_out(own)
        files = own[0].files if len(own) == 1 else source.files
        whole = HandIn((Who(lms_id=student),), files, is_addition=source.is_loose, is_by_hand=True)
        return self.owners.share_out([whole])

    def _shelve(self, share: Share) -> Shelved:
        if share.student not in self.shelves:
            self.shelves[share.student] = Shelf(self._course, share.student, self._assignment.name)
        shelf, hand_in, attempt = self.shelves[share.student], share.hand_in, share.attempt()
        files = {name: each for name, each in hand_in.files.items() if isinstance(each, Path)}
        attempt.refused = [
            f"{name} was not taken in: {why}."
            for name, why in hand_in.files.items()
            if isinstance(why, str) and may_hold_work(name)
        ]
        current = shelf.history.current
        if current and hand_in.is_addition:
            files = with_earlier_files(files, shelf.files(current), self._assignment, self._limits)
            attempt.refused = still_refused(current, files, self._assignment, self._limits)
        is_over_an_lms = current and current.lms and not (attempt.lms or attempt.local_time)
        if hand_in.is_by_hand or hand_in.is_addition or is_over_an_lms:
            return shelf.repair(attempt, files)
        return shelf.deliver(attempt, files)
