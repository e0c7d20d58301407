"""Writes automatic marks. Manual ones are touched only when the answer under them has changed."""

from collections.abc import Mapping, Sequence
from typing import Any

from nbgrader.api import Gradebook

from autograder.folder.assignment import Assignment, Lesson
from autograder.folder.results import ByCell, Result, Standing
from autograder.folder.rows import (
    COMMENTS,
    GRADES,
    SUBMISSIONS,
    SUBMITTED_NOTEBOOKS,
    add_missing_rows,
    cell_rows,
    notebook_rows,
    submissions,
    update,
)
from autograder.rebuild.lesson_copy import same_words

CHANGED = "The answer has changed since it was marked."
Key = tuple[str, str, str]


def save_marks(
    book: Gradebook,
    assignment: Assignment,
    results: Sequence[Result],
    before: Mapping[str, ByCell[str]],
) -> None:
    """One transaction for all. `before` has each student's answers as they were last graded."""
    students = [result.student for result in results]
    add_missing_rows(book, assignment.name, students)
    grades = cell_rows(book, GRADES, assignment.name, students)
    scores = []
    for result in results:
        for notebook, cell, score in _scores(result):
            row = grades[result.student, notebook, cell]
            if row.auto_score != score:
                scores.append((row, score))
    for waits in (True, False):
        rows = ({"row": row.id, "auto_score": s} for row, s in scores if (s is None) == waits)
        update(book, GRADES, rows, needs_manual_grade=waits and GRADES.c.manual_score.is_(None))
    changed = [
        (result.student, lesson, cell)
        for result in results
        if result.gradable
        for lesson in assignment.lessons
        for cell, old in before.get(result.student, {}).get(lesson.name, {}).items()
        if not same_words(old, result.answers[lesson.name].get(cell, old))
    ]
    comments = cell_rows(book, COMMENTS, assignment.name, students) if changed else {}
    for student, lesson, cell in changed:
        _withdraw(book, lesson, cell, student, grades, comments[student, lesson.name, cell])
    book.db.commit()


def save_lateness(book: Gradebook, assignment: str, everyone: Sequence[Standing]) -> None:
    """Store the times and penalties, for Formgrader and `nbgrader export` to show."""
    graded = [each for each in everyone if each.marks]
    submitted, notebooks = submissions(book, assignment), notebook_rows(book, assignment)
    times = ({"row": submitted[each.student].id, "timestamp": each.handed_in} for each in graded)
    update(book, SUBMISSIONS, times)
    penalties = (
        {"row": row.id, "late_submission_penalty": penalty}
        for each in graded
        for lesson, penalty in each.penalties.items()
        if (row := notebooks.get((each.student, lesson)))
        if (row.late_submission_penalty or 0) != penalty
    )
    update(book, SUBMITTED_NOTEBOOKS, penalties)
    book.db.commit()


def _scores(result: Result) -> list[tuple[str, str, float | None]]:
    """Work that could not be graded has no marks, and not zeros, until an instructor says so."""
    return [
        (lesson, cell, score if result.gradable else 0.0 if result.accepted else None)
        for lesson, cells in result.scores.items()
        for cell, score in cells.items()
    ]


def _withdraw(
    book: Gradebook, lesson: Lesson, cell: str, student: str, grades: dict[Key, Any], comment: Any
) -> None:
    """Move a changed answer's manual marks and comment into a note, and flag its notebook."""
    names = [cell, *(test for test in lesson.tests if lesson.exercise_of[test] == cell)]
    rows = [grades[key] for name in names if (key := (student, lesson.name, name)) in grades]
    marked = [row for row in rows if row.manual_score is not None]
    if not marked and not comment.manual_comment:
        return
    had = [f"{row.cell} had {row.manual_score:g} by hand." for row in marked]
    if comment.manual_comment:
        had.append(f"The comment was: {comment.manual_comment}")
    note = {"auto_comment": " ".join([CHANGED, *had]), "manual_comment": None}
    update(book, COMMENTS, [{"row": comment.id}], **note)
    rows_marked = [{"row": row.id} for row in marked]
    update(book, GRADES, rows_marked, manual_score=None, needs_manual_grade=True)
    update(book, SUBMITTED_NOTEBOOKS, [{"row": comment.notebook_id}], flagged=True)
