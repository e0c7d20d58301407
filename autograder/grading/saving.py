"""Stores results, marks and penalties, in an order that a killed run can be finished from."""

from collections.abc import Sequence
from dataclasses import replace

from nbgrader.api import Gradebook

from autograder.files import write_whole
from autograder.folder.assignment import Assignment
from autograder.folder.course import Course
from autograder.folder.results import Result, Standing, read_result, write_result
from autograder.folder.rows import (
    GRADES,
    SUBMISSIONS,
    SUBMITTED_NOTEBOOKS,
    add_missing_rows,
    cell_rows,
    notebook_rows,
    submissions,
    update,
)
from autograder.folder.stock_notebooks import answers_in, has_same_work, is_rewritten
from autograder.grading.manual_marks import put_back, set_aside_changed
from autograder.grading.student import Graded
from autograder.rebuild.places import same_words


def save_graded(
    course: Course, assignment: Assignment, book: Gradebook, batch: Sequence[Graded]
) -> None:
    """Manual marks leave the gradebook before their answer does, and return after it."""
    results = [each.result for each in batch]
    changes = []
    for result in results:
        old = read_result(course, result.student, assignment.name)
        if old and _is_still_accepted(old, result):
            result.accepted, result.lateness_accepted = True, old.lateness_accepted
        if shown := _on_show(course, assignment, old, result):
            changes.append((shown, result))
    save_scores(book, assignment, results)
    set_aside_changed(course, assignment, book, changes)
    book.db.commit()
    for result, notebooks in batch:
        folder = course.autograded(result.student, assignment.name)
        for name, content in notebooks.items():
            write_whole(folder / f"{name}.ipynb", content)
        result.sizes = {name: len(content) for name, content in notebooks.items()}
        write_result(course, assignment.name, result)
    put_back(course, assignment, book, results)


def save_scores(book: Gradebook, assignment: Assignment, results: Sequence[Result]) -> None:
    """Write the automatic marks. The caller commits."""
    students = [result.student for result in results]
    add_missing_rows(book, assignment.name, students)
    grades = cell_rows(book, GRADES, assignment.name, students)
    scores = [
        (row, score)
        for result in results
        for notebook, cell, score in result.automatic_marks()
        if (row := grades[result.student, notebook, cell]).auto_score != score
    ]
    for waits in (True, False):
        rows = ({"row": row.id, "auto_score": s} for row, s in scores if (s is None) == waits)
        update(book, GRADES, rows, needs_manual_grade=waits and GRADES.c.manual_score.is_(None))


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


def _is_still_accepted(old: Result, new: Result) -> bool:
    """For the same hand-in, with the same reasons or, if they were reworded, the same marks."""
    same_marks = (old.gradable, old.scores) == (new.gradable, new.scores)
    same_case = old.attention == new.attention or same_marks
    return old.accepted and old.hand_in == new.hand_in and same_case


def _on_show(
    course: Course, assignment: Assignment, old: Result | None, new: Result
) -> Result | None:
    """The work on which the gradebook's manual marks were given. None if nothing has changed."""
    folder = course.autograded(new.student, assignment.name)
    if old and not is_rewritten(old, folder):
        # The first release, which did not store `earlier`, did not look at pictures either.
        return old if old.earlier else replace(old, pictures=new.pictures)
    if old is None and has_same_work(course.submitted(new.student, assignment.name), folder):
        return None
    stock = answers_in(folder)
    known = old or replace(new, gradable=True)
    answers = {lesson: dict(texts) for lesson, texts in known.answers.items()}
    for lesson, texts in answers.items():
        for cell, text in stock.get(lesson, {}).items():
            if not same_words(text, texts.get(cell, text)):
                # If two texts have been on show, a mark cannot be tied to either.
                texts[cell] = f"{texts[cell]} or {text}" if old else text
    hand_in = known.hand_in if answers == known.answers else ""
    return replace(known, answers=answers, hand_in=hand_in)
