"""A manual mark belongs to an answer's text, and to what its cell was worth.

It is set aside when either changes, and put back when both are as they were. Each step can be
done twice, so a killed run loses nothing.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from nbgrader.api import Gradebook

from autograder.files import short_digest
from autograder.folder.assignment import Assignment, Lesson
from autograder.folder.course import Course
from autograder.folder.results import Result, answer_key
from autograder.folder.rows import COMMENTS, GRADES, cell_rows, update
from autograder.folder.set_aside import SetAside, read_set_aside, write_set_aside
from autograder.grading.change_notes import answer_of, write_notes
from autograder.rebuild.lesson_copy import same_words
from tabletop.notebooks import id_of, text_of


def set_aside_changed(
    course: Course,
    assignment: Assignment,
    book: Gradebook,
    changes: Sequence[tuple[Result, Result]],
) -> None:
    """Each change is the work that was marked, and what replaces it. The caller commits."""
    lessons, points = _lessons(assignment), _points(assignment)
    by_student = {old.student: (old, new) for old, new in changes}
    leaving: dict[str, list[SetAside]] = defaultdict(list)
    grades, comments = [], []
    for table in (GRADES, COMMENTS):
        rows = cell_rows(book, table, assignment.name, by_student)
        for (student, name, cell), row in rows.items():
            if not (is_by_hand(row) if table is GRADES else row.manual_comment):
                continue
            was, now = (given_on(each, lessons[name], cell) for each in by_student[student])
            if was != now and table is GRADES:
                leaving[student].append(_score(row, was, points[name, cell]))
                # A test that was overruled on readable code deserves a second look.
                overruled = cell in lessons[name].tests and was != by_student[student][0].hand_in
                grades.append((row, overruled or row.auto_score is None))
            elif was != now:
                leaving[student].append(SetAside(name, cell, was, comment=row.manual_comment))
                comments.append({"row": row.id})
    for student, (old, _) in by_student.items():
        before = [
            replace(each, given_on=each.given_on or given_on(old, lessons[each.lesson], each.cell))
            for each in read_set_aside(course, student, assignment.name)
            if each.given_on or each.lesson in lessons
        ]
        write_set_aside(course, student, assignment.name, [*before, *leaving[student]])
    _clear(book, grades)
    update(book, COMMENTS, comments, manual_comment=None)


def set_aside_scores(
    course: Course, assignment: str, book: Gradebook, worth: Mapping[tuple[str, str], float]
) -> None:
    """For cells whose points are to change from `worth`. The caller commits."""
    rows = cell_rows(book, GRADES, assignment, cells=[cell for _, cell in worth]).values()
    marked = [r for r in rows if (r.lesson, r.cell) in worth and r.manual_score is not None]
    for row in marked:
        before = read_set_aside(course, row.student_id, assignment)
        leaving = _score(row, "", worth[row.lesson, row.cell])
        write_set_aside(course, row.student_id, assignment, [*before, leaving])
    _clear(book, [(row, True) for row in marked])


def put_back(
    course: Course,
    assignment: Assignment,
    book: Gradebook,
    results: Sequence[Result],
    scale: bool = False,
) -> None:
    """Return what was given on these very answers, unless a person has marked them since."""
    name, lessons, points = assignment.name, _lessons(assignment), _points(assignment)
    aside = {each.student: read_set_aside(course, each.student, name) for each in results}
    students = [student for student, marks in aside.items() if marks]
    grades, comments = (cell_rows(book, table, name, students) for table in (GRADES, COMMENTS))
    scores, remarks = {}, {}
    left: dict[str, list[SetAside]] = {student: [] for student in aside}
    repriced: set[tuple[str, SetAside]] = set()
    for result in results:
        for each in aside[result.student]:
            key = result.student, each.lesson, each.cell
            row = (comments if each.out_of is None else grades).get(key)
            if not row or each.given_on not in ("", given_on(result, lessons[key[1]], each.cell)):
                left[result.student].append(each)
            elif each.out_of is None:
                remarks[row.id] = row.manual_comment or each.comment
            elif each.out_of != points[key[1:]] and not (scale and each.out_of):
                left[result.student].append(each)
                repriced.add((result.student, each))
            elif row.manual_score is None:
                scores[row.id] = _returned(each, points[key[1:]], row)
    update(book, GRADES, ({"row": row} | values for row, values in scores.items()))
    update(book, COMMENTS, ({"row": row, "manual_comment": text} for row, text in remarks.items()))
    write_notes(book, assignment, left, repriced)
    book.db.commit()
    for student in students:
        if left[student] != aside[student]:
            write_set_aside(course, student, name, left[student])


def given_on(result: Result, lesson: Lesson, cell: str) -> str:
    """Names the work that a person marks in this cell.

    That is the whole hand-in if the cell has no one answer, or if its answer could not be read.
    """
    answer = answer_of(lesson, cell)
    text = result.answers.get(lesson.name, {}).get(answer)
    outline = next((each for each in lesson.cells if id_of(each) == answer), None)
    if outline is None or text is None or not result.gradable:
        return result.hand_in or "unknown"
    if result.attention and same_words(text, text_of(outline)):
        return result.hand_in or "unknown"
    if outline["cell_type"] == "code":
        return short_digest([line.rstrip() for line in text.splitlines() if line.strip()])
    return answer_key(text) + result.pictures.get(lesson.name, {}).get(answer, "")


def is_by_hand(grade: Any) -> bool:
    return grade.manual_score is not None or bool(grade.extra_credit)


def _lessons(assignment: Assignment) -> dict[str, Lesson]:
    return {lesson.name: lesson for lesson in assignment.lessons}


def _points(assignment: Assignment) -> dict[tuple[str, str], float]:
    return {(lesson.name, id_of(cell)): most for lesson, cell, most in assignment.marked_cells()}


def _score(row: Any, work: str, out_of: float) -> SetAside:
    return SetAside(row.lesson, row.cell, work, out_of, row.manual_score, row.extra_credit)


def _returned(mark: SetAside, points: float, row: Any) -> dict[str, Any]:
    score = mark.score
    if score and mark.out_of and mark.out_of != points:
        score = min(points, round(score * points / mark.out_of, 2))
    return {
        "manual_score": score,
        "extra_credit": row.extra_credit or mark.extra_credit,
        "needs_manual_grade": score is None and row.auto_score is None,
    }


def _clear(book: Gradebook, grades: Sequence[tuple[Any, bool]]) -> None:
    """Each row comes with whether it is now to wait for a person."""
    rows = ({"row": row.id, "needs_manual_grade": waits} for row, waits in grades)
    update(book, GRADES, rows, manual_score=None, extra_credit=None)
