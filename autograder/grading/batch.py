"""Grades a class. Only this process writes, and a result is stored last, as the sign of done."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from nbgrader.api import Gradebook

from autograder.errors import BoneyardError
from autograder.files import write_whole
from autograder.folder.assignment import Assignment
from autograder.folder.attempts import hand_in_digest
from autograder.folder.course import Course
from autograder.folder.results import ByCell, Result
from autograder.grading.digests import checks_digest
from autograder.grading.saving import save_marks
from autograder.grading.student import Graded
from autograder.grading.workers import grade_all
from tabletop.notebooks import cells_of, id_of, nbgrader_of, text_of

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
    students = course.students_with_work(assignment.name)
    require_work(course, assignment.name, only)
    checks = checks_digest(course, assignment)
    stale: dict[str, str] = {}
    kept: list[Result] = []
    for student in only or students:
        hand_in = hand_in_digest(course.submitted(student, assignment.name))
        old = Result.read(course.autograded(student, assignment.name))
        is_current = old and old.gradable and (old.hand_in, old.checks) == (hand_in, checks)
        if old and is_current and not force and _has_notebooks(course, assignment, student):
            kept.append(Result(student, scores=old.scores, answers=old.answers))
        else:
            stale[student] = hand_in
    # Recording again costs little, and mends a gradebook that was restored from a backup.
    for start in range(0, len(kept), _RECORDED_AT_ONCE):
        save_marks(book, assignment, kept[start : start + _RECORDED_AT_ONCE], {})
    graded = progress(grade_all(course, assignment, list(stale), jobs), len(stale))
    for batch in _batches(graded):
        for result, _ in batch:
            result.hand_in, result.checks = stale[result.student], checks
        _save(course, assignment, book, batch)
    return len(stale)


def accept(course: Course, assignment: Assignment, book: Gradebook, student: str) -> None:
    """Let a student's marks stand as they are, until their hand-in changes."""
    require_work(course, assignment.name, [student])
    if result := Result.read(folder := course.autograded(student, assignment.name)):
        result.accepted = True
        save_marks(book, assignment, [result], {})
        result.write(folder)


def require_work(course: Course, assignment: str, students: Iterable[str]) -> None:
    if unknown := set(students) - set(course.students_with_work(assignment)):
        raise BoneyardError(
            f"There is no hand-in of {assignment} from {', '.join(sorted(unknown))}. "
            f"A student's id is the name of their folder in {course.root / 'submitted'}."
        )


def _has_notebooks(course: Course, assignment: Assignment, student: str) -> bool:
    folder = course.autograded(student, assignment.name)
    return all((folder / f"{lesson.name}.ipynb").exists() for lesson in assignment.lessons)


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


def _save(course: Course, assignment: Assignment, book: Gradebook, batch: Sequence[Graded]) -> None:
    before = {}
    for result, _ in batch:
        old = Result.read(course.autograded(result.student, assignment.name))
        before[result.student] = old.answers if old else _stock_answers(course, assignment, result)
        if not result.gradable:
            # Any manual marks are still for the answers that were last graded.
            result.answers = before[result.student] or result.answers
        if old and (old.hand_in, old.attention) == (result.hand_in, result.attention):
            result.accepted = old.accepted
    save_marks(book, assignment, [result for result, _ in batch], before)
    for result, notebooks in batch:
        folder = course.autograded(result.student, assignment.name)
        for name, content in notebooks.items():
            write_whole(folder / f"{name}.ipynb", content)
        result.write(folder)


def _stock_answers(course: Course, assignment: Assignment, result: Result) -> ByCell[str]:
    """The answers that were there to be marked by hand, if `nbgrader autograde` came first."""
    return {
        path.stem: {id_of(c): text_of(c) for c in cells_of(path) if nbgrader_of(c).get("solution")}
        for path in course.autograded(result.student, assignment.name).glob("*.ipynb")
    }
