"""Where each student stands. It only reads."""

from collections.abc import Iterator

from nbgrader.api import Gradebook
from sqlalchemy import select

from autograder.folder import rows
from autograder.folder.assignment import Assignment, points_of, role_of
from autograder.folder.attempts import History, hand_in_digest
from autograder.folder.course import Course
from autograder.folder.results import Mark, MarkStatus, Result, Standing
from autograder.grading.lateness import Lateness
from autograder.grading.saving import CHANGED
from tabletop.notebooks import id_of


def standings(course: Course, assignment: Assignment, book: Gradebook) -> list[Standing]:
    """Everyone on the roster or with a hand-in, in order of their ids."""
    reader = _Reader(course, assignment, book)
    return [reader.standing(student) for student in sorted(reader.names.keys() | reader.with_work)]


class _Reader:
    def __init__(self, course: Course, assignment: Assignment, book: Gradebook) -> None:
        self._course, self._assignment, name = course, assignment, assignment.name
        self._lateness = Lateness(course, book, name)
        self._submissions = rows.submissions(book, name)
        self._grades = rows.cell_rows(book, rows.GRADES, name)
        self._comments = rows.cell_rows(book, rows.COMMENTS, name)
        self._possible = assignment.possible
        self._cells = [
            (lesson.name, id_of(cell), lesson.exercise_of[id_of(cell)], points_of(cell), role)
            for lesson in assignment.lessons
            for cell in lesson.cells
            if (role := role_of(cell)) != "fixed"
        ]
        self.with_work = set(course.students_with_work(name))
        self.names = {
            row.id: " ".join(filter(None, [row.first_name, row.last_name]))
            for row in book.db.execute(select(rows.STUDENTS))
        }

    def standing(self, student: str) -> Standing:
        course, assignment = self._course, self._assignment.name
        history = History.read(course.attempts(student, assignment))
        name = self.names.get(student) or (history.current.name if history.current else "")
        if student not in self.with_work:
            return Standing(student, name, "missing", self._possible)
        result = Result.read(course.autograded(student, assignment))
        marks = tuple(self._marks(student))
        tests = [mark for mark in marks if mark.possible is not None and not mark.written]
        submission = self._submissions.get(student)
        if not submission or self._is_ungraded(student, result, tests):
            reason = (
                f"This hand-in is not graded as it now stands. Run `boneyard grade {assignment}`."
            )
            return Standing(student, name, "needs attention", self._possible, attention=(reason,))
        timing = self._lateness.timing(student, submission, history)
        attention = [*(history.current.refused if history.current else ()), timing.doubt]
        if result and not (tests and all(mark.by_hand for mark in tests)):
            attention += result.attention
        attention = [] if result and result.accepted else list(filter(None, attention))
        waiting = any(mark.earned is None and mark.possible is not None for mark in marks)
        status: MarkStatus = "waiting for manual marks" if waiting else "graded"
        status = "needs attention" if attention else status
        penalties = self._penalties(student, marks, 0 if attention else timing.seconds_late)
        total = round(sum(mark.earned or 0 for mark in marks) - sum(penalties.values()), 6)
        notes = [timing.note, history.note, *self._changes(student)]
        return Standing(
            student,
            name,
            status,
            self._possible,
            total if status == "graded" else None,
            marks,
            tuple(attention),
            tuple(filter(None, notes)),
            result,
            timing.handed_in,
            penalties,
        )

    def _is_ungraded(self, student: str, result: Result | None, tests: list[Mark]) -> bool:
        """With no result, the marks are those of `nbgrader autograde`, if it has run."""
        if result is None:
            return any(mark.earned is None for mark in tests)
        folder = self._course.submitted(student, self._assignment.name)
        unseen = any(mark.cell not in result.scores.get(mark.notebook, {}) for mark in tests)
        return unseen or result.hand_in != hand_in_digest(folder)

    def _marks(self, student: str) -> Iterator[Mark]:
        for lesson, cell, exercise, points, role in self._cells:
            grade = self._grades.get((student, lesson, cell))
            comment = self._comments.get((student, lesson, cell))
            by_hand = grade is not None and grade.manual_score is not None
            earned = None
            if grade is not None and (by_hand or not grade.needs_manual_grade):
                earned = grade.manual_score if by_hand else grade.auto_score
                earned = None if earned is None else earned + (grade.extra_credit or 0)
            said = (comment and comment.manual_comment) or ""
            yield Mark(lesson, cell, exercise, points, earned, role != "test", by_hand, said)

    def _penalties(self, student: str, marks: tuple[Mark, ...], late: float) -> dict[str, float]:
        return {
            lesson.name: self._lateness.penalty(
                student, sum(m.earned or 0 for m in marks if m.notebook == lesson.name), late
            )
            for lesson in self._assignment.lessons
        }

    def _changes(self, student: str) -> Iterator[str]:
        for lesson, cell, *_ in self._cells:
            comment = self._comments.get((student, lesson, cell))
            if comment and (comment.auto_comment or "").startswith(CHANGED):
                yield f"{cell}: {comment.auto_comment}"
