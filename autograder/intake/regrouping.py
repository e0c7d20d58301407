"""Applies a sheet's groups to work that was taken in before the groups were known."""

import shutil
from collections import defaultdict

from nbgrader.api import Gradebook

from autograder.errors import BoneyardError
from autograder.folder.attempts import History, current_attempts
from autograder.folder.course import Course
from autograder.folder.moving import assignments_with_work, move_work, remove_student
from autograder.folder.students import written_id
from autograder.intake.groups import Groups, group_key
from autograder.intake.owners import Owners, Share
from autograder.intake.register import Register
from autograder.intake.sorting import HandIn
from autograder.sheets.sheet import folded
from autograder.sheets.who import Who


def regroup(course: Course, book: Gradebook, assignment: str, groups: Groups) -> list[str]:
    """Gives the students who now have a group's hand-in that was under the group's own name."""
    if not any(groups):
        return []
    register, current = Register(course, book, assignment), current_attempts(course, assignment)
    owners = Owners(register, current, groups, {})
    shared = {
        student: owners.of_named_group(HandIn((Who(a.lms, a.lms_id, a.name),), {}, a))
        for student, a in owners.stand_ins.items()
    }
    for stand_in, shares in shared.items():
        if busy := [each.student for each in shares if each.student in current.keys() - {stand_in}]:
            raise BoneyardError(
                f"{register.listed(busy[:1])} has a hand-in of their own, and is in the group "
                f"{current[stand_in].name}, whose hand-in is under the id {written_id(stand_in)}. "
                f"Run `boneyard student remove {written_id(stand_in)}`, and take in the download "
                "again with --sheet."
            )
    for stand_in, shares in shared.items():
        _share(course, book, assignment, stand_in, shares)
        if not (register.students[stand_in].on_roster or assignments_with_work(course, stand_in)):
            remove_student(course, book, stand_in)
    for name, members in owners.groups.items():
        alone = [s for s in members if s in current and not current[s].group and s not in shared]
        _link_copies(course, assignment, name, alone)
    return [share.student for shares in shared.values() for share in shares]


def _share(
    course: Course, book: Gradebook, assignment: str, stand_in: str, shares: list[Share]
) -> None:
    """The first member gets the gradebook's rows, whose manual marks count for the others too."""
    first, *others = sorted(shares, key=lambda share: share.student != stand_in)
    history = History.with_folders(course.attempts(stand_in, assignment))
    for share in others:
        for place in (course.attempts, course.submitted):
            source, target = place(stand_in, assignment), place(share.student, assignment)
            shutil.copytree(source, target, dirs_exist_ok=True, symlinks=True)
    if first.student != stand_in:
        move_work(course, book, assignment, stand_in, first.student)
    prefixes = [attempt.prefix for attempt in history.attempts]
    for share in shares:
        own = share.attempt()
        for attempt, prefix in zip(history.attempts, prefixes, strict=True):
            attempt.lms_id, attempt.name, attempt.group = own.lms_id, own.name, own.group
            attempt.prefix = prefix if share.is_sender else ""
        history.write(course.attempts(share.student, assignment))


def _link_copies(course: Course, assignment: str, group: str, students: list[str]) -> None:
    """Moodle may give each member a copy of the hand-in. Equal copies are marked once."""
    alike = defaultdict(list)
    for student in students:
        history = History.read(folder := course.attempts(student, assignment))
        if history.current:
            alike[history.current.digest].append((folder, history, history.current))
    for copies in alike.values():
        for folder, history, attempt in copies if len(copies) > 1 else ():
            attempt.group = group_key("copies", folded(group))
            history.write(folder)
