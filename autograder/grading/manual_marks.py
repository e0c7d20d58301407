"""A manual mark belongs to an answer's text, and to what its cell was worth.

It is set aside when either changes, and put back when both are as they were. Each step can be
done twice, so a killed run loses nothing.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from nbgrader.api import Gradebook, new_uuid

from autograder.files import short_digest
from autograder.folder.assignment import Assignment
from autograder.folder.course import Course
from autograder.folder.results import Result, answer_key
from autograder.folder.rows import COMMENTS, GRADES, cell_rows, update
from autograder.folder.set_aside import SetAside, read_set_aside, write_set_aside
from autograder.grading.change_notes import answer_of, write_notes
from autograder.rebuild.places import same_words
from tabletop.notebooks import id_of, text_of


def set_aside_changed(
    course: Course,
    assignment: Assignment,
    book: Gradebook,
    changes: Sequence[tuple[Result, Result]],
) -> None:
    """Each change is the work that was on show, and what is to be. The caller commits."""
    name, cells = assignment.name, _Cells(assignment)
    aside = {old.student: read_set_aside(course, old.student, name) for old, _ in changes}
    work = {old.student: (old, new) for old, new in changes if old is not new or aside[old.student]}
    for student, (old, new) in work.items():
        if old.hand_in == new.hand_in:
            # A new doubt about the same files, or the end of one, changes no answer.
            work[student] = old, replace(new, attention=old.attention)
    # A row that was retired is back only if the gradebook was restored from a backup.
    retired = {each.row: each.given_on for marks in aside.values() for each in marks}
    leaving: dict[str, list[SetAside]] = defaultdict(list)
    grades, comments = [], []
    for table in (GRADES, COMMENTS):
        for (student, lesson, cell), row in cell_rows(book, table, name, work).items():
            old, new = work[student]
            was = retired.get(row.id) or cells.given_on(old, lesson, cell)
            if was == cells.given_on(new, lesson, cell):
                continue
            if table is COMMENTS:
                comments.append(row)
                if said := row.manual_comment:
                    leaving[student].append(SetAside(lesson, cell, was, row.id, comment=said))
                continue
            if is_by_hand(row):
                leaving[student].append(_score(row, was, cells.points[lesson, cell]))
            # A test that was overruled on readable code deserves a second look.
            was_overruled = row.manual_score is not None and cells.is_test(lesson, cell)
            waits = row.auto_score is None or (was_overruled and was != old.hand_in)
            grades.append((row, waits))
    for student, (old, _) in work.items():
        before = [
            replace(each, given_on=each.given_on or cells.given_on(old, each.lesson, each.cell))
            for each in aside[student]
        ]
        if before + leaving[student] != aside[student]:
            write_set_aside(course, student, name, before + leaving[student])
    _retire(book, grades)
    update(book, COMMENTS, map(_renumbered, comments), manual_comment=None)


def set_aside_scores(
    course: Course, assignment: str, book: Gradebook, worth: Mapping[tuple[str, str], float]
) -> None:
    """For cells whose points are to change from `worth`. The caller commits."""
    found = cell_rows(book, GRADES, assignment, cells=[cell for _, cell in worth]).values()
    rows = [row for row in found if (row.lesson, row.cell) in worth]
    marked = [row for row in rows if row.manual_score is not None]
    for row in marked:
        before = read_set_aside(course, row.student_id, assignment)
        leaving = _score(row, "", worth[row.lesson, row.cell])
        write_set_aside(course, row.student_id, assignment, [*before, leaving])
    _retire(book, [(row, True) for row in marked])
    update(book, GRADES, (_renumbered(row) for row in rows if row.manual_score is None))


def put_back(
    course: Course,
    assignment: Assignment,
    book: Gradebook,
    results: Sequence[Result],
    scale: bool = False,
) -> None:
    """Return what was given on these very answers, unless a person has marked them since."""
    name, cells = assignment.name, _Cells(assignment)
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
            if not row or each.given_on not in ("", cells.given_on(result, *key[1:])):
                left[result.student].append(each)
            elif each.out_of is None:
                remarks[row.id] = row.manual_comment or each.comment
            elif each.out_of != cells.points[key[1:]] and not (scale and each.out_of):
                left[result.student].append(each)
                repriced.add((result.student, each))
            elif row.manual_score is None:
                scores[row.id] = _returned(each, cells.points[key[1:]], row)
    update(book, GRADES, ({"row": row} | values for row, values in scores.items()))
    update(book, COMMENTS, ({"row": row, "manual_comment": text} for row, text in remarks.items()))
    write_notes(book, assignment, left, repriced)
    book.db.commit()
    for student in students:
        if left[student] != aside[student]:
            write_set_aside(course, student, name, left[student])


def is_by_hand(grade: Any) -> bool:
    return grade.manual_score is not None or bool(grade.extra_credit)


class _Cells:
    def __init__(self, assignment: Assignment) -> None:
        marked = assignment.marked_cells()
        self.points = {(lesson.name, id_of(cell)): most for lesson, cell, most in marked}
        self._lessons = {lesson.name: lesson for lesson in assignment.lessons}
        self._outlines = {
            (lesson.name, id_of(cell)): cell
            for lesson in assignment.lessons
            for cell in lesson.with_role("answer", "written")
        }

    def is_test(self, lesson: str, cell: str) -> bool:
        return cell in self._lessons[lesson].tests

    def given_on(self, result: Result, lesson: str, cell: str) -> str:
        """Names the work that a person marks in this cell.

        That is the whole hand-in if the cell has no one answer, or it may not have been read.
        """
        answer = answer_of(self._lessons[lesson], cell) if lesson in self._lessons else cell
        outline = self._outlines.get((lesson, answer))
        text = result.answers.get(lesson, {}).get(answer) if result.gradable else None
        if not outline or text is None or (result.attention and same_words(text, text_of(outline))):
            return result.hand_in or "unknown"
        if outline["cell_type"] == "code":
            return short_digest([line.rstrip() for line in text.splitlines() if line.strip()])
        return answer_key(text) + result.pictures.get(lesson, {}).get(answer, "")


def _score(row: Any, work: str, out_of: float) -> SetAside:
    return SetAside(row.lesson, row.cell, work, row.id, out_of, row.manual_score, row.extra_credit)


def _returned(mark: SetAside, points: float, row: Any) -> dict[str, Any]:
    score = mark.score
    if score and mark.out_of and mark.out_of != points:
        score = min(points, round(score * points / mark.out_of, 2))
    return {
        "manual_score": score,
        "extra_credit": row.extra_credit or mark.extra_credit,
        "needs_manual_grade": score is None and row.auto_score is None,
    }


def _retire(book: Gradebook, grades: Sequence[tuple[Any, bool]]) -> None:
    """Each row comes with whether it is now to wait for a person."""
    rows = (_renumbered(row) | {"needs_manual_grade": waits} for row, waits in grades)
    update(book, GRADES, rows, manual_score=None, extra_credit=None)


def _renumbered(row: Any) -> dict[str, Any]:
    """With a new id, so that a Formgrader page which still shows the old answer cannot mark it."""
    return {"row": row.id, "id": new_uuid()}
