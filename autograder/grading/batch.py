"""Grades a class. Only this process writes, and a stored result is the sign of done."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator

from nbgrader.api import Gradebook

from autograder.errors import BoneyardError
from autograder.folder.assignment import Assignment
from autograder.folder.attempts import History
from autograder.folder.course import Course
from autograder.folder.results import Result, read_result, write_result
from autograder.folder.rows import submissions
from autograder.folder.stock_notebooks import is_rewritten
from autograder.folder.students import written_id
from autograder.grading.digests import (
    assignments_built_on,
    checks_digest,
    release_digest,
    work_digests,
)
from autograder.grading.exported import remember_first_releases_export
from autograder.grading.lateness import Lateness
from autograder.grading.manual_marks import put_back, set_aside_changed
from autograder.grading.saving import save_graded, save_scores
from autograder.grading.student import Graded
from autograder.grading.workers import grade_all

_SECONDS_BETWEEN_SAVES = 2
_RECORDED_AT_ONCE = 200
Progress = Callable[[Iterable[Graded], int], Iterable[Graded]]


def grade_class(
    course: Course,
    assignment: Assignment,
    book: Gradebook,
    jobs: int,
    only: Collection[str] = (),
    force: bool = False,
    progress: Progress = lambda graded, count: graded,
) -> int:
    """Grade whatever has changed, or `only` these students, and say how many that was."""
    assignment.require_python()
    require_work(course, assignment.name, only)
    remember_first_releases_export(course, assignment, book)
    graded_by = release_digest(course, assignment), checks_digest(assignment)
    builds_on = assignments_built_on(course, assignment)
    stale: dict[str, tuple[str, str]] = {}
    kept: list[Result] = []
    for student in only or course.students_with_work(assignment.name):
        work = work_digests(course, student, assignment.name, builds_on)
        old = None if force else read_result(course, student, assignment.name)
        if (
            old
            and old.gradable
            and ((old.hand_in, old.earlier), (old.release, old.checks)) == (work, graded_by)
            and not is_rewritten(old, course.autograded(student, assignment.name))
        ):
            kept.append(old)
        else:
            stale[student] = work
        if len(kept) == _RECORDED_AT_ONCE:
            _record_again(course, assignment, book, kept)
            kept = []
    _record_again(course, assignment, book, kept)
    graded = progress(grade_all(course, assignment, list(stale), jobs), len(stale))
    for batch in _batches(graded):
        for result, _ in batch:
            result.hand_in, result.earlier = stale[result.student]
            result.release, result.checks = graded_by
            result.builds_on = builds_on
        save_graded(course, assignment, book, batch)
    return len(stale)


def accept(course: Course, assignment: Assignment, book: Gradebook, student: str) -> None:
    """Let a student's marks stand as they are, until their hand-in changes."""
    name = assignment.name
    grade_class(course, assignment, book, 1, [student])
    if result := read_result(course, student, name):
        history = History.read(course.attempts(student, name))
        submission = submissions(book, name)[student]
        timing = Lateness(course, book, name).timing(student, submission, history)
        result.accepted, result.lateness_accepted = True, bool(timing.doubt)
        write_result(course, name, result)
        _record_again(course, assignment, book, [result])


def scale_marks(course: Course, assignment: Assignment, book: Gradebook) -> None:
    """Bring back the manual marks of cells whose points have changed, as the same share."""
    for student in course.students_with_work(assignment.name):
        result = read_result(course, student, assignment.name)
        put_back(course, assignment, book, [result] if result else [], scale=True)


def require_work(course: Course, assignment: str, students: Iterable[str]) -> None:
    if unknown := set(students) - set(course.students_with_work(assignment)):
        ids = ", ".join(sorted(map(written_id, unknown)))
        raise BoneyardError(
            f"There is no hand-in of {assignment} from {ids}. "
            f"A student's id is the name of their folder in {course.step_folder('submitted')}."
        )


def _record_again(
    course: Course, assignment: Assignment, book: Gradebook, results: list[Result]
) -> None:
    """It costs little, and mends a gradebook that was restored from a backup."""
    save_scores(book, assignment, results)
    set_aside_changed(course, assignment, book, [(each, each) for each in results])
    put_back(course, assignment, book, results)


def _batches(graded: Iterable[Graded]) -> Iterator[list[Graded]]:
    batch: list[Graded] = []
    saved = time.monotonic()
    for each in graded:
        batch.append(each)
        if time.monotonic() - saved > _SECONDS_BETWEEN_SAVES or len(batch) == _RECORDED_AT_ONCE:
            yield batch
            batch, saved = [], time.monotonic()
    if batch:
        yield batch
