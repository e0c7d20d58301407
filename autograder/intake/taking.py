"""Takes in what an instructor was given. Nothing that was handed in before is ever deleted."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.settings import InputLimits
from autograder.errors import BoneyardError
from autograder.intake.attempts import Outcome, add_attempt
from autograder.intake.folders import Folders
from autograder.intake.groups import Owners, Share, read_groups, share_marks
from autograder.intake.lms_sheets import take_in_sheet
from autograder.intake.people import match
from autograder.intake.sorting import Delivery, HandIn, Sorted, by_folders, by_lms, open_all
from autograder.ledger.database import Ledger, scratch_folder
from autograder.ledger.facts import Upload
from autograder.ledger.record import Work
from autograder.lms import SYSTEMS, WITH_SHEETS
from autograder.lms.pattern import Pattern
from autograder.lms.who import Who
from autograder.rebuild.hand_in import is_of_another_assignment

# So many hand-ins, from all through a download, tell whether it is the right one.
_SAMPLED = 12


@dataclass(frozen=True)
class Hints:
    """What the instructor says of whose the files are. With a `student`, all are theirs."""

    student: str = ""
    pattern: str = ""
    sheet: Path | None = None
    matches: Mapping[str, str] = field(default_factory=dict)


@dataclass
class Arrival:
    """What came for one student, and under whose name."""

    student: str
    name: str
    sent_as: Who
    outcome: Outcome
    work: Work
    is_shared: bool
    by_name: bool
    off_roster: bool


@dataclass
class Intake:
    """`left_out` gives the reason for each file that is nobody's."""

    arrivals: list[Arrival]
    left_out: dict[str, str]


def take_in(ledger: Ledger, name: str, paths: Sequence[Path], hints: Hints) -> Intake:
    """Adds the facts, as one batch. It stops unless every hand-in in them has an owner."""
    ledger.end_batch()
    with scratch_folder(ledger) as scratch:
        taker = _Taker(ledger, ledger.release(name), hints)
        for source in open_all(ledger.course, paths, scratch):
            taker.take(source)
    for lms, system in WITH_SHEETS.items() if hints.sheet else ():
        if hints.sheet and (marks := system.read_hand_ins(hints.sheet)):
            take_in_sheet(ledger, name, lms, marks)
    return taker.intake()


class _Taker:
    def __init__(self, ledger: Ledger, release: Assignment, hints: Hints) -> None:
        self._ledger, self._release, self._hints = ledger, release, hints
        groups = read_groups(hints.sheet) if hints.sheet else {}
        self.owners = Owners(ledger, release.name, groups, hints.matches)
        self._register = self.owners.register
        self._folders = Folders(release, self._register)
        self._news: dict[str, tuple[Outcome, Share]] = {}
        self._left_out: dict[str, str] = {}

    def take(self, source: Delivery) -> None:
        ledger, shares = self._ledger, self._shares(source)
        for share in shares:
            student = share.student
            outcome = add_attempt(
                ledger, self._release, student, share.hand_in, share.upload, share.group
            )
            earlier, _ = self._news.get(student, (outcome, share))
            self._news[student] = max(earlier, outcome), share
        share_marks(ledger, self._release.name, (each.student for each in shares if each.group))

    def intake(self) -> Intake:
        arrivals = [
            Arrival(
                student,
                next(iter(self._register.students[student].names), ""),
                share.hand_in.people[0],
                outcome,
                self._ledger.record.work(self._release.name, student),
                is_shared=bool(share.group),
                by_name=student in self.owners.by_name,
                off_roster=self._register.has_roster and student in self.owners.strangers,
            )
            for student, (outcome, share) in sorted(self._news.items())
        ]
        return Intake(arrivals, self._left_out)

    def _require_this_assignment(self, source: Delivery, hand_ins: Sequence[HandIn]) -> None:
        limits, name = InputLimits(config=self._ledger.course.config), self._release.name
        readable = (
            {file: each for file, each in hand_in.files.items() if isinstance(each, Path)}
            for hand_in in hand_ins[:: -(-len(hand_ins) // _SAMPLED)]
        )
        # Those with a lesson of the same name. One that gave its lesson to this one is no other.
        course, lessons = self._ledger.course, {each.name for each in self._release.lessons}
        others = [
            a
            for a in course.assignments()
            if a != name and lessons & {p.stem for p in course.notebooks(a)}
        ]
        votes = [
            is_of_another_assignment(files, self._release, others, limits) for files in readable
        ]
        if votes.count(True) > votes.count(False):
            raise BoneyardError(
                f"The notebooks in {source.path.name} are not those of {name}, so nothing was "
                f"taken in. Give {name}'s own download. To take in one student's files whatever "
                "they are, add --student ID."
            )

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
        self._require_this_assignment(source, found.hand_ins)
        self._left_out |= found.left_out
        return self.owners.share_out(found.hand_ins)

    def _named(self, source: Delivery) -> Sorted | None:
        pattern, zone = self._hints.pattern, self._ledger.rules(self._release.name).zone
        readers = [Pattern(pattern, zone)] if pattern else [*SYSTEMS.values()]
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
        if own and not (
            source.is_loose and theirs & {*self._ledger.record.with_work(self._release.name)}
        ):
            return self.owners.share_out(own)
        files = own[0].files if len(own) == 1 else source.files
        sent = Upload(downloaded=source.saved)
        whole = HandIn((Who(lms_id=student),), files, sent, source.path.name, source.is_loose, True)
        return self.owners.share_out([whole])
