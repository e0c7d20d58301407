"""`boneyard student rename` and `boneyard student remove`."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli._console import console, listed, printable
from autograder.errors import BoneyardError
from autograder.sheets.who import names_overlap

if TYPE_CHECKING:
    from nbgrader.api import Gradebook

    from autograder.folder.course import Course
    from autograder.intake.register import Student

commands, _student = typer.Typer(), typer.Typer(no_args_is_help=True)
commands.add_typer(_student, name="student", help="Change a student's id, or remove a student.")
_Id = Annotated[str, typer.Argument(metavar="ID", help="The student's id, as the export shows it.")]


@_student.command()
def rename(
    old: Annotated[str, typer.Argument(help="The student's id, as the export shows it.")],
    new: Annotated[str, typer.Argument(help="If it is a student's already, the two become one.")],
) -> None:
    """Change a student's id, and keep their work, marks and extensions."""
    from autograder.cli._grading_run import settle
    from autograder.cli._opening import opened
    from autograder.folder.course import Course
    from autograder.folder.gradebook import exclusive, open_gradebook
    from autograder.folder.moving import assignments_with_work, rename_student
    from autograder.folder.students import safe_id, written_id
    from autograder.intake.register import Register

    course = Course.open(Path())
    with exclusive(course):
        with open_gradebook(course) as book:
            register = Register(course, book)
            student, new = _with_own_id(course, book, old), new.strip()
            if new in ("", written_id(student.id)):
                raise BoneyardError(f"Give a new id for {student}.")
            twin = min(register.with_own_id(new) - {student.id}, default="")
            if twin:
                _require_one_person(student, register.students[twin])
            rename_student(course, book, student.id, renamed := twin or safe_id(new))
        console.print(printable(f"{student} is now {written_id(renamed)}."))
        for assignment in assignments_with_work(course, renamed):
            with opened(assignment) as it:
                settle(it)
    console.print("Files in exports/ keep the old id until you export again.")


@_student.command()
def remove(
    id_: _Id, yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False
) -> None:
    """Delete all that the course folder holds on a student."""
    from autograder.export.mentions import exports_of, marking_sheets
    from autograder.folder.course import Course
    from autograder.folder.gradebook import exclusive, open_gradebook
    from autograder.folder.moving import assignments_with_work, erase_student
    from autograder.folder.students import written_id

    course = Course.open(Path())
    with exclusive(course), open_gradebook(course) as book:
        student = _with_own_id(course, book, id_)
        work = assignments_with_work(course, student.id)
        words = [student.id, written_id(student.id), student.email, *student.names]
        exports = exports_of(course, [*words, *student.lms_ids.values()], work)
        console.print(printable(f"This deletes {student} from the gradebook, for good."))
        if work:
            console.print(f"With them go their hand-ins, marks and feedback for {listed(work)}.")
        if exports:
            names = listed((path.name for path in exports), most=len(exports))
            console.print(f"These go from exports/, and can be exported again: {names}.")
        if not (yes or _is_confirmed()):
            raise BoneyardError("Nothing was deleted. To go ahead without being asked, add --yes.")
        for path in exports:
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()
        erase_student(course, book, student.id)
    console.print(
        "Done. Your own rosters and downloads are as they were, and would add them again."
    )
    if sheets := marking_sheets(course, work):
        console.print(
            "The assistants' sheets may hold this student's answers, under no name. Delete them "
            f"from exports/ once their marks are taken in: {listed(each.name for each in sheets)}."
        )


def _with_own_id(course: "Course", book: "Gradebook", text: str) -> "Student":
    """An id of another kind, or spelt another way, could be someone else's."""
    from autograder.folder.moving import own_folders
    from autograder.folder.students import safe_id
    from autograder.intake.register import Register, Student

    students = Register(course, book).students
    if student := students.get(safe_id(text)) or students.get(text):
        return student
    # `nbgrader db student remove` leaves folders behind.
    is_anothers = text.casefold() in map(str.casefold, students)
    if text and not is_anothers and own_folders(course, book, safe_id(text)):
        return Student(safe_id(text))
    raise BoneyardError(f"There is no student {text!r}. Use the id that the export shows.")


def _require_one_person(student: "Student", twin: "Student") -> None:
    pairs = [(one, other) for one in student.names for other in twin.names]
    if pairs and not any(names_overlap(*pair) for pair in pairs):
        raise BoneyardError(
            f"That id belongs to {twin}, who is not {student}. Choose another id. If they are "
            "one person, correct the name on the roster first."
        )


def _is_confirmed() -> bool:
    try:
        return typer.confirm("Go ahead?")
    except (typer.Abort, OSError):
        return False
