"""Renames and removes students: their folders, and their rows in the gradebook."""

import shutil
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook
from sqlalchemy import delete, insert, select

from autograder.errors import BoneyardError
from autograder.folder.course import Course
from autograder.folder.rows import (
    ASSIGNMENTS,
    COMMENTS,
    GRADES,
    STUDENTS,
    SUBMISSIONS,
    SUBMITTED_NOTEBOOKS,
    update,
)
from autograder.folder.students import add_other_ids, other_ids, written_id


def assignments_with_work(course: Course, student: str) -> list[str]:
    return [name for name in course.assignments() if course.submitted(student, name).is_dir()]


def rename_student(course: Course, book: Gradebook, old: str, new: str) -> None:
    """If `new` is a student already, the two become one. A killed run can be run again."""
    if old.casefold() == new.casefold():
        # On some disks these two name the same folder.
        rename_student(course, book, old, f"{old}-renaming")
        rename_student(course, book, f"{old}-renaming", new)
        add_other_ids(course, new, {"former": written_id(old)})
        return
    theirs = assignments_with_work(course, new)
    if both := [name for name in assignments_with_work(course, old) if name in theirs]:
        raise BoneyardError(
            f"{written_id(old)} and {written_id(new)} have both handed in {', '.join(both)}, so "
            "nothing was changed. If they are one person, take in the work that should count with "
            "`boneyard grade ASSIGNMENT PATH --student ID`, and remove the other student."
        )
    _join_details(book, old, new)
    ids = other_ids(course, old) | other_ids(course, new)
    add_other_ids(course, new, ids | {"former": written_id(old)})
    for assignment in _assignments(course, book, old):
        move_work(course, book, assignment, old, new)
    remove_student(course, book, old)


def move_work(course: Course, book: Gradebook, assignment: str, old: str, new: str) -> None:
    """Give one assignment's hand-in and marks to a student who has none of their own."""
    keeps_own = course.submitted(new, assignment).is_dir()
    _add_student(book, new)
    mine, theirs = (_submission(book, assignment, student) for student in (old, new))
    if mine and theirs and keeps_own:
        update(
            book, SUBMISSIONS, [{"row": theirs.id}], extension=theirs.extension or mine.extension
        )
    elif mine:
        extension = (theirs and theirs.extension) or mine.extension
        _delete_submissions(book, [theirs.id] if theirs else [])
        update(book, SUBMISSIONS, [{"row": mine.id}], student_id=new, extension=extension)
    book.db.commit()
    places = zip(_folders(course, old, assignment), _folders(course, new, assignment), strict=True)
    for source, target in () if keeps_own else places:
        if source.is_dir():
            shutil.rmtree(target, ignore_errors=True)
            target.parent.mkdir(parents=True, exist_ok=True)
            source.rename(target)


def remove_student(course: Course, book: Gradebook, student: str) -> None:
    """The rows go last, so that a killed run leaves a student who can be removed again."""
    for folder in own_folders(course, book, student):
        if folder.is_symlink():
            folder.unlink()
        else:
            shutil.rmtree(folder)
    _delete_rows(book, student)


def erase_student(course: Course, book: Gradebook, student: str) -> None:
    """Remove them from the gradebook's backups too, and leave none of their text in any file."""
    for backup in course.root.glob("backups/gradebook-*.db"):
        with Gradebook(f"sqlite:///{backup}", book.course_id) as old:
            _delete_rows(old, student)
            _rebuild_file(old)
    remove_student(course, book, student)
    _rebuild_file(book)


def own_folders(course: Course, book: Gradebook, student: str) -> list[Path]:
    """Every folder that holds this student's files and nobody else's."""
    names = _assignments(course, book, student)
    places = (each for name in names for each in _folders(course, student, name))
    own = (each.parent if each.name != student == each.parent.name else each for each in places)
    return [each for each in dict.fromkeys(own) if each.exists()]


def _delete_rows(book: Gradebook, student: str) -> None:
    submitted = select(SUBMISSIONS.c.id).where(SUBMISSIONS.c.student_id == student)
    _delete_submissions(book, list(book.db.scalars(submitted)))
    book.db.execute(delete(STUDENTS).where(STUDENTS.c.id == student))
    book.db.commit()


def _rebuild_file(book: Gradebook) -> None:
    """SQLite leaves a deleted row's text in its file until then."""
    if book.engine.name == "sqlite":
        with book.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql("VACUUM")


def _folders(course: Course, student: str, assignment: str) -> list[Path]:
    """The hand-in is last, since it is the sign that a student has work."""
    if student in ("", ".", "..") or Path(student).name != student:
        raise BoneyardError(
            f"The id {student!r} cannot name a folder. Use `nbgrader db student remove` for it."
        )
    places = course.attempts, course.autograded, course.feedback, course.submitted
    return [place(student, assignment) for place in places]


def _assignments(course: Course, book: Gradebook, student: str) -> list[str]:
    """With any that are no longer in source/."""
    parents = [each.parent for each in _folders(course, student, "any")]
    stored = [each for parent in parents if parent.name == student for each in parent.glob("*")]
    listed = book.db.scalars(select(ASSIGNMENTS.c.name))
    return sorted({*course.assignments(), *listed, *(e.name for e in stored if e.is_dir())})


def _submission(book: Gradebook, assignment: str, student: str) -> Any:
    query = select(SUBMISSIONS).join(ASSIGNMENTS, ASSIGNMENTS.c.id == SUBMISSIONS.c.assignment_id)
    wanted = ASSIGNMENTS.c.name == assignment, SUBMISSIONS.c.student_id == student
    return book.db.execute(query.where(*wanted)).first()


def _details(book: Gradebook, student: str) -> dict[str, str]:
    row = book.db.execute(select(STUDENTS).where(STUDENTS.c.id == student)).mappings().first()
    return {column: text for column, text in (row or {}).items() if text}


def _add_student(book: Gradebook, student: str) -> None:
    if not _details(book, student):
        book.db.execute(insert(STUDENTS), {"id": student})


def _join_details(book: Gradebook, old: str, new: str) -> None:
    _add_student(book, new)
    update(book, STUDENTS, [{"row": new}], **_details(book, old) | _details(book, new))
    book.db.commit()


def _delete_submissions(book: Gradebook, ids: list[str]) -> None:
    theirs = SUBMITTED_NOTEBOOKS.c.assignment_id.in_(ids)
    notebooks = select(SUBMITTED_NOTEBOOKS.c.id).where(theirs)
    for table in (GRADES, COMMENTS):
        book.db.execute(delete(table).where(table.c.notebook_id.in_(notebooks)))
    book.db.execute(delete(SUBMITTED_NOTEBOOKS).where(theirs))
    book.db.execute(delete(SUBMISSIONS).where(SUBMISSIONS.c.id.in_(ids)))
