"""The note that tells a marker, in Formgrader's comment box, of a mark that was set aside."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from nbgrader.api import Gradebook

from autograder.folder.assignment import Assignment, Lesson
from autograder.folder.rows import (
    COMMENTS,
    GRADES,
    SUBMITTED_NOTEBOOKS,
    RowKey,
    cell_rows,
    update,
)
from autograder.folder.set_aside import SetAside

_CHANGED = "The answer has changed since it was marked."
_REPRICED = "Its points have changed since it was marked."


def answer_of(lesson: Lesson, cell: str) -> str:
    """The cell whose text is being marked: for a test, the answer that it tests."""
    return lesson.exercise_of[cell] if cell in lesson.tests else cell


def note_on(lesson: Lesson, comment: Any, grades: Mapping[RowKey, Any]) -> str:
    """The note in this comment's row, unless its answer has been marked again."""
    note = _stored_note(comment)
    return note if note and not _is_marked_again(lesson, comment, grades) else ""


def write_notes(
    book: Gradebook,
    assignment: Assignment,
    aside: Mapping[str, Sequence[SetAside]],
    repriced: Collection[tuple[str, SetAside]],
) -> None:
    """Bring these students' notes, and their notebooks' flags, up to date. The caller commits."""
    lessons = {lesson.name: lesson for lesson in assignment.lessons}
    comments = [
        row
        for row in cell_rows(book, COMMENTS, assignment.name, aside).values()
        if aside[row.student_id] or _stored_note(row)
    ]
    grades = cell_rows(book, GRADES, assignment.name, {row.student_id for row in comments})
    notes = {}
    for row in comments:
        lesson, student = lessons[row.lesson], row.student_id
        marks = [
            each
            for each in aside[student]
            if each.lesson == lesson.name and answer_of(lesson, each.cell) == row.cell
        ]
        missed = [m for m in marks if m.comment or _waits(grades.get((student, m.lesson, m.cell)))]
        same_text = [each for each in missed if (student, each) in repriced]
        if missed:
            note = _note(_REPRICED, same_text) if same_text else _note(_CHANGED, missed)
        else:
            # The first release wrote a note, and kept no more than that.
            note = "" if marks else _stored_note(row)
        notes[row] = "" if _is_marked_again(lesson, row, grades) else note
    changed = {row: note for row, note in notes.items() if note != _stored_note(row)}
    update(book, COMMENTS, ({"row": r.id, "auto_comment": n or None} for r, n in changed.items()))
    noted = {row.notebook_id for row, note in notes.items() if note}
    flags = ({"row": row.notebook_id, "flagged": row.notebook_id in noted} for row in changed)
    update(book, SUBMITTED_NOTEBOOKS, flags)


def _stored_note(comment: Any) -> str:
    note = comment.auto_comment or ""
    return note if note.startswith((_CHANGED, _REPRICED)) else ""


def _is_marked_again(lesson: Lesson, comment: Any, grades: Mapping[RowKey, Any]) -> bool:
    cells = [comment.cell, *(t for t in lesson.tests if lesson.exercise_of[t] == comment.cell)]
    keys = [(comment.student_id, lesson.name, cell) for cell in cells]
    rows = [grades[key] for key in keys if key in grades]
    if any(map(_waits, rows)):
        return False
    return bool(comment.manual_comment) or any(row.manual_score is not None for row in rows)


def _waits(grade: Any) -> bool:
    return bool(grade and grade.manual_score is None and grade.needs_manual_grade)


def _note(cause: str, marks: Iterable[SetAside]) -> str:
    said = {}
    for each in marks:
        if each.comment:
            said[""] = f"The comment was: {each.comment}"
        elif each.score is None:
            said[each.cell] = f"{each.cell} had {each.extra_credit:g} of extra credit."
        else:
            out_of = f" of {each.out_of:g}" if cause is _REPRICED else ""
            said[each.cell] = f"{each.cell} had {each.score:g}{out_of} by hand."
    return " ".join([cause, *(said[cell] for cell in sorted(said, reverse=True))])
