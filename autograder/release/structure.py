"""Brings the gradebook's notebooks and cells into line with a new release, keeping the marks."""

import sqlite3
from contextlib import closing, suppress
from datetime import UTC, datetime
from typing import Any

from nbgrader import api

from autograder.errors import BoneyardError
from autograder.folder.course import Course
from autograder.folder.released import read_assignment
from autograder.folder.results import has_first_releases_results, read_result, write_result
from autograder.folder.rows import add_missing_rows
from autograder.grading.exported import remember_first_releases_export
from autograder.grading.manual_marks import set_aside_scores

# For each kind of cell: where a notebook lists them, and the columns to copy.
_KINDS = {
    api.GradeCell: ("grade_cells", ("max_score", "cell_type")),
    api.TaskCell: ("task_cells", ("max_score", "cell_type")),
    api.SolutionCell: ("solution_cells", ()),
    api.SourceCell: ("source_cells", ("cell_type", "locked", "source", "checksum")),
}


def copy_structure(new: api.Assignment, book: api.Gradebook, course: Course, drop: bool) -> None:
    """In one transaction. A cell with manual marks or comments goes only if `drop` allows."""
    assignment = book.update_or_create_assignment(new.name)
    wanted = {
        (notebook.name, kind, cell.name): cell
        for notebook in new.notebooks
        for kind, (listed, _) in _KINDS.items()
        for cell in getattr(notebook, listed)
    }
    notebooks = {notebook.name: notebook for notebook in assignment.notebooks}
    have = {
        (name, kind, cell.name): cell
        for name, notebook in notebooks.items()
        for kind, (listed, _) in _KINDS.items()
        for cell in getattr(notebook, listed)
    }
    gone = [cell for key, cell in have.items() if key not in wanted]
    _protect_manual_work(gone, book, course, drop)
    if has_first_releases_results(course, new.name):
        _outdate_results(course, new.name, book)
    repriced = {
        (name, cell_name): cell.max_score
        for (name, kind, cell_name), cell in have.items()
        if "max_score" in _KINDS[kind][1]
        if wanted.get((name, kind, cell_name), cell).max_score != cell.max_score
    }
    set_aside_scores(course, new.name, book, repriced)
    for notebook in new.notebooks:
        if notebook.name not in notebooks:
            notebooks[notebook.name] = api.Notebook(name=notebook.name, assignment=assignment)
            book.db.add(notebooks[notebook.name])
        notebooks[notebook.name].kernelspec = notebook.kernelspec
    for (name, kind, cell_name), cell in wanted.items():
        ours = have.get((name, kind, cell_name)) or kind(name=cell_name, notebook=notebooks[name])
        for column in _KINDS[kind][1]:
            setattr(ours, column, getattr(cell, column))
        book.db.add(ours)
    book.db.flush()
    _remove(book, gone, [notebooks[n] for n in notebooks.keys() - {e.name for e in new.notebooks}])
    add_missing_rows(book, new.name)
    book.db.commit()


def _outdate_results(course: Course, assignment: str, book: api.Gradebook) -> None:
    """The first release's results do not say what they were graded by, so they are told."""
    with suppress(BoneyardError):
        remember_first_releases_export(course, read_assignment(course, assignment, book), book)
    for student in course.students_with_work(assignment):
        if (result := read_result(course, student, assignment)) and not result.release:
            result.release = "an earlier one"
            write_result(course, assignment, result)


def _remove(book: api.Gradebook, cells: list[Any], notebooks: list[api.Notebook]) -> None:
    for cell in cells:
        for table in (api.Grade, api.Comment):
            book.db.query(table).filter(table.cell_id == cell.id).delete()
        book.db.delete(cell)
    for notebook in notebooks:
        submitted = api.SubmittedNotebook
        book.db.query(submitted).filter(submitted.notebook_id == notebook.id).delete()
        book.db.delete(notebook)
    book.db.flush()


def _protect_manual_work(gone: list[Any], book: api.Gradebook, course: Course, drop: bool) -> None:
    def is_marked(cell: Any) -> bool:
        manual = {api.Grade: api.Grade.manual_score, api.Comment: api.Comment.manual_comment}
        return any(
            book.db.query(table.id).filter(table.cell_id == cell.id, column.isnot(None)).first()
            for table, column in manual.items()
        )

    marked = sorted({f"{cell.notebook.name}: {cell.name}" for cell in gone if is_marked(cell)})
    if marked and not drop:
        raise BoneyardError(
            f"This release would remove cells that have manual marks or comments "
            f"({'; '.join(marked)}), so the last release stands. Restore their notebook's name "
            "and their ids, or add --drop-marks, which keeps a copy of the gradebook in backups/."
        )
    if marked and book.engine.name == "sqlite":
        copy = course.root / "backups" / f"gradebook-{datetime.now(UTC):%Y%m%d-%H%M%S}.db"
        copy.parent.mkdir(exist_ok=True)
        with closing(sqlite3.connect(book.engine.url.database)) as live:
            live.execute("VACUUM INTO ?", [str(copy)])
