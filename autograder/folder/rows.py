"""The gradebook's rows for an assignment, in bulk. nbgrader's API commits after every cell."""

from collections.abc import Collection, Iterable
from typing import Any

from nbgrader import api
from sqlalchemy import Select, bindparam, insert, select

from autograder.errors import BoneyardError

ASSIGNMENTS, NOTEBOOKS, CELLS = (t.__table__ for t in (api.Assignment, api.Notebook, api.BaseCell))
STUDENTS, SUBMISSIONS = api.Student.__table__, api.SubmittedAssignment.__table__
SUBMITTED_NOTEBOOKS = api.SubmittedNotebook.__table__
GRADES, COMMENTS = api.Grade.__table__, api.Comment.__table__
# A student, a notebook and a cell.
RowKey = tuple[str, str, str]
_CELLS_WITH = {GRADES: ("GradeCell", "TaskCell"), COMMENTS: ("SolutionCell", "TaskCell")}


def assignment_id(book: api.Gradebook, name: str) -> str:
    found = book.db.scalar(select(ASSIGNMENTS.c.id).where(ASSIGNMENTS.c.name == name))
    if found is None:
        raise BoneyardError(f"The gradebook has no {name}. Run `boneyard release {name}` first.")
    return str(found)


def submissions(book: api.Gradebook, assignment: str) -> dict[str, Any]:
    """Each student's submission row."""
    query = select(SUBMISSIONS).where(
        SUBMISSIONS.c.assignment_id == assignment_id(book, assignment)
    )
    return {row.student_id: row for row in book.db.execute(query)}


def cell_rows(
    book: api.Gradebook,
    table: Any,
    assignment: str,
    students: Collection[str] | None = None,
    cells: Collection[str] | None = None,
) -> dict[RowKey, Any]:
    """Grades or comments, by student, notebook and cell."""
    names = SUBMISSIONS.c.student_id, NOTEBOOKS.c.name.label("lesson"), CELLS.c.name.label("cell")
    query = _submitted_notebooks(book, assignment, students, table, *names)
    query = query.join(CELLS, CELLS.c.notebook_id == NOTEBOOKS.c.id).join(
        table, (table.c.cell_id == CELLS.c.id) & (table.c.notebook_id == SUBMITTED_NOTEBOOKS.c.id)
    )
    if cells is not None:
        query = query.where(CELLS.c.name.in_(cells))
    return {(row.student_id, row.lesson, row.cell): row for row in book.db.execute(query)}


def notebook_rows(
    book: api.Gradebook, assignment: str, students: Collection[str] | None = None
) -> dict[tuple[str, str], Any]:
    """Submitted notebooks, by student and notebook."""
    columns = SUBMITTED_NOTEBOOKS, SUBMISSIONS.c.student_id, NOTEBOOKS.c.name
    query = _submitted_notebooks(book, assignment, students, *columns)
    return {(row.student_id, row.name): row for row in book.db.execute(query)}


def add_missing_rows(
    book: api.Gradebook, assignment: str, students: Collection[str] | None = None
) -> None:
    """Give these students, or all who have a submission, a row for every notebook and cell."""
    key = assignment_id(book, assignment)
    if students is not None:
        known = set(book.db.scalars(select(STUDENTS.c.id).where(STUDENTS.c.id.in_(students))))
        _insert(book, STUDENTS, ({"id": each} for each in students if each not in known))
        new = set(students) - submissions(book, assignment).keys()
        _insert(book, SUBMISSIONS, ({"assignment_id": key, "student_id": each} for each in new))
    lessons = book.db.execute(select(NOTEBOOKS).where(NOTEBOOKS.c.assignment_id == key)).all()
    have = notebook_rows(book, assignment, students)
    lacking = (
        {"assignment_id": submission.id, "notebook_id": lesson.id}
        for student, submission in submissions(book, assignment).items()
        if students is None or student in students
        for lesson in lessons
        if (student, lesson.name) not in have
    )
    _insert(book, SUBMITTED_NOTEBOOKS, lacking)
    for table, kinds in _CELLS_WITH.items():
        columns = SUBMITTED_NOTEBOOKS.c.id.label("notebook_id"), CELLS.c.id.label("cell_id")
        row = (table.c.cell_id == CELLS.c.id) & (table.c.notebook_id == SUBMITTED_NOTEBOOKS.c.id)
        query = (
            _submitted_notebooks(book, assignment, students, *columns)
            .join(CELLS, CELLS.c.notebook_id == NOTEBOOKS.c.id)
            .outerjoin(table, row)
            .where(CELLS.c.type.in_(kinds), table.c.id.is_(None))
        )
        _insert(book, table, map(dict, book.db.execute(query).mappings()))


def _submitted_notebooks(
    book: api.Gradebook, assignment: str, students: Collection[str] | None, *columns: Any
) -> Select[Any]:
    query = (
        select(*columns)
        .select_from(SUBMISSIONS)
        .join(NOTEBOOKS, NOTEBOOKS.c.assignment_id == SUBMISSIONS.c.assignment_id)
        .join(
            SUBMITTED_NOTEBOOKS,
            (SUBMITTED_NOTEBOOKS.c.notebook_id == NOTEBOOKS.c.id)
            & (SUBMITTED_NOTEBOOKS.c.assignment_id == SUBMISSIONS.c.id),
        )
        .where(SUBMISSIONS.c.assignment_id == assignment_id(book, assignment))
    )
    return query if students is None else query.where(SUBMISSIONS.c.student_id.in_(students))


def _insert(book: api.Gradebook, table: Any, rows: Iterable[dict[str, Any]]) -> None:
    if listed := list(rows):
        book.db.execute(insert(table), listed)


def update(book: api.Gradebook, table: Any, rows: Iterable[dict[str, Any]], **fixed: Any) -> None:
    """Each row has the columns to set, and its id as `row`."""
    if listed := list(rows):
        book.db.execute(table.update().where(table.c.id == bindparam("row")).values(fixed), listed)
