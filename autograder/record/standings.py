"""Where each student stands, read from the gradebook. It settles late penalties on the way."""

from collections.abc import Iterator
from typing import Any

from nbgrader.api import Gradebook
from sqlalchemy import select

from autograder.course.assignment import Assignment, points_of, role_of
from autograder.course.digests import hand_in_digest
from autograder.course.folder import Course
from autograder.intake.attempts import History
from autograder.record import rows
from autograder.record.lateness import Lateness
from autograder.record.marks import CHANGED
from autograder.results import Mark, Result, Standing, Status
from tabletop.notebooks import id_of


def standings(course: Course, assignment: Assignment, book: Gradebook) -> list[Standing]:
    """Everyone on the roster or with a hand-in, in order of their ids."""
    reader = _Reader(course, assignment, book)
    found = [reader.standing(student) for student in sorted(reader.names.keys() | reader.with_work)]
    rows.update(book, rows.SUBMISSIONS, reader.new_times)
    rows.update(book, rows.SUBMITTED_NOTEBOOKS, reader.new_penalties)
    book.db.commit()
    return found


class _Reader:
    def __init__(self, course: Course, assignment: Assignment, book: Gradebook) -> None:
        self._course, self._assignment, name = course, assignment, assignment.name
        self._lateness = Lateness(course, book, name)
        self._submissions = rows.submissions(book, name)
        self._notebooks = rows.notebook_rows(book, name)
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
        self.new_times: list[dict[str, Any]] = []
        self.new_penalties: list[dict[str, Any]] = []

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
        if timing.handed_in != submission.timestamp:
            self.new_times.append({"row": submission.id, "timestamp": timing.handed_in})
        attention = [*(history.current.refused if history.current else ()), timing.doubt]
        if result and not (tests and all(mark.by_hand for mark in tests)):
            attention += result.attention
        attention = [] if result and result.accepted else list(filter(None, attention))
        waiting = any(mark.earned is None and mark.possible is not None for mark in marks)
        status: Status = "waiting for manual marks" if waiting else "graded"
        status = "needs attention" if attention else status
        penalty = self._penalty(student, marks, 0 if attention else timing.seconds_late)
        total = round(sum(mark.earned or 0 for mark in marks) - penalty, 6)
        notes = [timing.note, history.note, *self._changes(student)]
        return Standing(
            student,
            name,
            status,
            self._possible,
            total if status == "graded" else None,
            penalty,
            marks,
            tuple(attention),
            tuple(filter(None, notes)),
            result,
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

    def _penalty(self, student: str, marks: tuple[Mark, ...], seconds_late: float) -> float:
        total = 0.0
        for lesson in self._assignment.lessons:
            score = sum(mark.earned or 0 for mark in marks if mark.notebook == lesson.name)
            penalty = self._lateness.penalty(student, score, seconds_late)
            row = self._notebooks.get((student, lesson.name))
            if row and (row.late_submission_penalty or 0) != penalty:
                self.new_penalties.append({"row": row.id, "late_submission_penalty": penalty})
            total += penalty
        return round(total, 6)

    def _changes(self, student: str) -> Iterator[str]:
        for lesson, cell, *_ in self._cells:
            comment = self._comments.get((student, lesson, cell))
            if comment and (comment.auto_comment or "").startswith(CHANGED):
                yield f"{cell}: {comment.auto_comment}"
