"""The commands that record an instructor's decisions."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.terminal import (
    AssignmentName,
    Command,
    Group,
    StudentId,
    console,
    listed,
    opened,
    printable,
)
from autograder.errors import BoneyardError

if TYPE_CHECKING:
    from autograder.ledger.database import Ledger


student = typer.Typer(
    name="student",
    cls=Group,
    help="Change a student's id, or remove a student.",
    no_args_is_help=True,
)
_TIME = typer.Argument(metavar="TIME", help='Such as "2026-11-06 23:59".')
_Student = Annotated[str | None, typer.Argument(help="The student's id, as the export shows it.")]


def due(
    assignment: AssignmentName,
    when: Annotated[str, _TIME],
    zone: Annotated[str, typer.Option(help="Such as Europe/London. The first is kept.")] = "",
) -> None:
    """Set an assignment's due date."""
    from autograder.intake.decisions import set_due

    with opened(assignment) as ledger:
        moment = set_due(ledger, assignment, when, zone)
        _apply_dates(ledger, assignment, f"{assignment} is due on", moment)


def extend(
    assignment: AssignmentName,
    student: _Student = None,
    days: Annotated[
        float | None, typer.Argument(min=0, max=1000, help="0 takes the extension away.")
    ] = None,
    sheet: Annotated[
        Path | None, typer.Option(help="For many students: columns id, and days or until.")
    ] = None,
) -> None:
    """Give one student, or each in a sheet, some days beyond the due date."""
    from autograder.intake import decisions

    with opened(assignment) as ledger:
        if sheet and not student:
            count = decisions.extend_from(ledger, assignment, sheet)
            _apply_dates(ledger, assignment, f"Set the extensions of {count} students")
        elif student and days is not None and days >= 0 and not sheet:
            until = decisions.extend(ledger, assignment, student, days)
            _apply_dates(ledger, assignment, f"For {student}, {assignment} is due on", until)
        else:
            raise BoneyardError("Give either a STUDENT and a number of DAYS, or --sheet FILE.")


def received(
    assignment: AssignmentName,
    student: _Student = None,
    when: Annotated[str | None, _TIME] = None,
    sheet: Annotated[Path | None, typer.Option(help="For many students: columns id, time.")] = None,
) -> None:
    """Say when a student, or each in a sheet, handed in, where the download does not."""
    from autograder.intake.decisions import set_received, set_received_from

    with opened(assignment) as ledger:
        if sheet and not student:
            count = set_received_from(ledger, assignment, sheet)
            _apply_dates(ledger, assignment, f"Set the times of {count} students")
        elif student and when and not sheet:
            moment = set_received(ledger, assignment, student, when)
            _apply_dates(ledger, assignment, f"{student} handed in on", moment)
        else:
            raise BoneyardError("Give either a STUDENT and a TIME, or --sheet FILE.")


def excuse(
    assignment: AssignmentName,
    id_: StudentId,
    why: Annotated[str, typer.Option(help="The reason, which the student sees too.")] = "",
    undo: Annotated[bool, typer.Option("--undo", help="Let it count for them again.")] = False,
) -> None:
    """Leave an assignment out of a student's marks for the term."""
    from autograder.intake import decisions

    with opened(assignment) as ledger:
        _apply_to(ledger, assignment, decisions.excuse(ledger, assignment, id_, why, not undo))


def adjust(
    assignment: AssignmentName,
    id_: StudentId,
    by: Annotated[
        float, typer.Option(metavar="N", help="Marks to add, or with a minus to take off.")
    ],
    why: Annotated[
        str, typer.Option(metavar="TEXT", help="The reason, which the student sees too.")
    ],
) -> None:
    """Add marks to a student's total, after any late penalty. It survives every regrade."""
    from autograder.intake import decisions

    with opened(assignment) as ledger:
        _apply_to(ledger, assignment, decisions.adjust(ledger, assignment, id_, by, why))


@student.command(cls=Command)
def rename(
    old: Annotated[str, typer.Argument(help="The student's id, as the export shows it.")],
    new: Annotated[str, typer.Argument(help="If it is a student's already, the two become one.")],
) -> None:
    """Change a student's id, and keep their work, marks and extensions."""
    from autograder.intake.roster import rename_student, with_own_id
    from autograder.lms.who import written_id
    from autograder.reports.feedback import bring_all_up_to_date

    with opened() as ledger:
        renamed = rename_student(ledger, was := with_own_id(ledger, old), new.strip())
        bring_all_up_to_date(ledger)
    console.print(printable(f"{was} is now {written_id(renamed)}."))
    console.print("Files in exports/ keep the old id until you export again.")


@student.command(cls=Command)
def remove(
    id_: StudentId, yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False
) -> None:
    """Delete all that the course folder holds on a student."""
    from autograder.intake.roster import with_own_id
    from autograder.ledger.removal import mentions_of, remove_student

    with opened() as ledger:
        whom, record = with_own_id(ledger, id_), ledger.record
        mentions = mentions_of(ledger, whom.id)
        console.print(
            printable(f"This deletes {whom} from the gradebook and its backups, for good.")
        )
        if work := [name for name in sorted(record.works) if record.work(name, whom.id).attempts]:
            console.print(f"With them go their hand-ins, marks and feedback for {listed(work)}.")
        if names := [path.name for path in mentions.to_delete]:
            console.print(f"These go too, and can be exported again: {listed(names, len(names))}.")
        if not (yes or _is_confirmed()):
            raise BoneyardError("Nothing was deleted. To go ahead without being asked, add --yes.")
        remove_student(ledger, whom.id)
    console.print(
        "Done. Your own rosters and downloads are as they were, and would add them again."
    )
    if kept := [*map(str, mentions.to_keep)]:
        console.print(
            "These may hold their answers or marks too, but are not Boneyard's to delete. Remove "
            f"them once you have what you need from them: {listed(kept, len(kept))}."
        )


def _is_confirmed() -> bool:
    try:
        return typer.confirm("Go ahead?")
    except (typer.Abort, OSError):
        return False


def _apply_to(ledger: "Ledger", name: str, students: list[str]) -> None:
    from autograder.cli.summary import show_changes, show_students
    from autograder.reports.feedback import bring_up_to_date

    everyone = bring_up_to_date(ledger, name)
    show_students(ledger, name, [each for each in everyone if each.student in students])
    show_changes(ledger, name, everyone)


def _apply_dates(ledger: "Ledger", name: str, said: str, moment: datetime | None = None) -> None:
    from autograder.cli.summary import show_changes
    from autograder.course.clock import in_words
    from autograder.grader.whole_class import follow_dates
    from autograder.lms.who import written_id

    everyone = follow_dates(ledger, name)
    console.print(f"{said} {in_words(moment, ledger.rules(name).zone)}." if moment else f"{said}.")
    console.print(f"Students with a late penalty: {sum(each.penalty > 0 for each in everyone)}.")
    if held := [
        e.student for e in everyone if e.timing.doubt in e.attention and not e.timing.handed_in
    ]:
        console.print(
            f"Late by an unknown time, and so held: {listed(map(written_id, held))}. "
            f"Give all their times at once with `boneyard received {name} --sheet FILE`."
        )
    show_changes(ledger, name, everyone)
