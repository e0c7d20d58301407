"""Where each student stands. It only reads."""

from collections.abc import Iterator
from typing import Any

from nbgrader.api import Gradebook
from sqlalchemy import select

from autograder.folder import rows
from autograder.folder.assignment import Assignment, points_of, role_of
from autograder.folder.attempts import History, partners
from autograder.folder.course import Course
from autograder.folder.results import Mark, MarkStatus, Result, Standing, read_result
from autograder.grading.change_notes import note_on
from autograder.grading.currency import Currency
from autograder.grading.lateness import Lateness
from autograder.grading.manual_marks import is_by_hand
from autograder.rebuild.places import same_words
from tabletop.notebooks import id_of, text_of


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
        self._currency = Currency(course, assignment, self._submissions, self._grades)
        self._possible = assignment.possible
        self._cells = [
            (lesson, id_of(cell), points_of(cell), role, text_of(cell))
            for lesson in assignment.lessons
            for cell in lesson.cells
            if (role := role_of(cell)) != "fixed"
        ]
        self._partners = partners(course, name)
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
        result = read_result(course, student, assignment)
        if fault := self._currency.fault(student, result, history):
            reason = f"{fault} Run `boneyard grade {assignment}`."
            return Standing(student, name, "needs attention", self._possible, attention=(reason,))
        marks = tuple(self._marks(student, result))
        timing = self._lateness.timing(student, self._submissions[student], history)
        reasons = _reasons(result, history, marks)
        accepted = reasons if result and result.accepted else []
        attention = [*([] if accepted else reasons), *_above_their_points(marks)]
        if timing.doubt and not (result and result.accepted and result.lateness_accepted):
            attention.append(timing.doubt)
        waiting = any(mark.earned is None and mark.possible is not None for mark in marks)
        status: MarkStatus = "waiting for manual marks" if waiting else "graded"
        status = "needs attention" if attention else status
        penalties = self._penalties(student, marks, 0 if attention else timing.seconds_late)
        total = round(sum(mark.earned or 0 for mark in marks) - sum(penalties.values()), 6)
        notes = [timing.note, history.note, *self._changes(student, marks)]
        notes += result.notices() if result else []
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
            tuple(accepted),
        )

    def _marks(self, student: str, result: Result | None) -> Iterator[Mark]:
        group = [student, *self._same_work(student, result)]
        answers = result.answers if result and result.gradable else {}
        for lesson, cell, points, role, outline in self._cells:
            keys = [(member, lesson.name, cell) for member in group]
            grades = [self._grades[key] for key in keys if key in self._grades]
            grade = next(filter(is_by_hand, grades), self._grades.get(keys[0]))
            said = (self._comments[key].manual_comment for key in keys if key in self._comments)
            text = answers.get(lesson.name, {}).get(cell, "")
            yield Mark(
                lesson.name,
                cell,
                lesson.exercise_of[cell],
                points,
                _earned(grade),
                written=role != "test",
                by_hand=grade is not None and grade.manual_score is not None,
                comment=next(filter(None, said), ""),
                extra_credit=(grade and grade.extra_credit) or 0,
                answer=text if text and not same_words(text, outline) else "",
            )

    def _same_work(self, student: str, result: Result | None) -> Iterator[str]:
        """The partners whose manual marks are for this student's very answers."""
        for partner in self._partners.get(student, ()) if result else ():
            theirs = read_result(self._course, partner, self._assignment.name)
            if theirs and result and _work(theirs) == _work(result):
                yield partner

    def _penalties(self, student: str, marks: tuple[Mark, ...], late: float) -> dict[str, float]:
        return {
            lesson.name: self._lateness.penalty(
                student, sum(m.earned or 0 for m in marks if m.notebook == lesson.name), late
            )
            for lesson in self._assignment.lessons
        }

    def _changes(self, student: str, marks: tuple[Mark, ...]) -> Iterator[str]:
        for (lesson, cell, *_), mark in zip(self._cells, marks, strict=True):
            comment = self._comments.get((student, lesson.name, cell))
            if comment and not mark.by_hand and (note := note_on(lesson, comment, self._grades)):
                yield f"{cell}: {note}"


def _work(result: Result) -> tuple[object, ...]:
    return result.hand_in, result.release, result.answers, result.pictures


def _earned(grade: Any) -> float | None:
    if grade is None or (grade.manual_score is None and grade.needs_manual_grade):
        return None
    score = grade.auto_score if grade.manual_score is None else grade.manual_score
    return None if score is None else float(score + (grade.extra_credit or 0))


def _reasons(result: Result | None, history: History, marks: tuple[Mark, ...]) -> list[str]:
    """Why a person should look. The grader's own reasons go once they have marked every test."""
    tests = [mark for mark in marks if mark.possible is not None and not mark.written]
    is_overruled = tests and all(mark.by_hand for mark in tests)
    refused = history.current.refused if history.current else []
    return [*refused, *(result.attention if result and not is_overruled else ())]


def _above_their_points(marks: tuple[Mark, ...]) -> Iterator[str]:
    for mark in marks:
        score = round((mark.earned or 0) - mark.extra_credit, 6)
        if mark.by_hand and score > (mark.possible or 0):
            yield (
                f"{mark.cell} has {score:g} by hand, but is worth {mark.possible:g}. "
                "Mark it again, and give any more as extra credit."
            )
