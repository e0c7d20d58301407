"""`boneyard due`, `extend` and `received`. Each works the late penalties out again."""

from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli._arguments import AssignmentName
from autograder.cli._console import console, listed
from autograder.errors import BoneyardError

if TYPE_CHECKING:
    from datetime import datetime

    from autograder.cli._opening import Opened

commands = typer.Typer()
_TIME = typer.Argument(metavar="TIME", help='Such as "2026-11-06 23:59".')
_Student = Annotated[str | None, typer.Argument(help="The student's id, as the export shows it.")]


@commands.command()
def due(
    assignment: AssignmentName,
    when: Annotated[str, _TIME],
    zone: Annotated[str, typer.Option(help="Such as Europe/London. The first is kept.")] = "",
) -> None:
    """Set an assignment's due date."""
    from autograder.cli._opening import opened
    from autograder.folder.dates import set_due

    with opened(assignment) as it:
        moment = set_due(it.course, it.book, assignment, when, zone)
        _apply(it, f"{assignment} is due on {_in_words(it, moment)}.")


@commands.command()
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
    from autograder.cli._opening import opened
    from autograder.folder import dates
    from autograder.intake.date_sheets import read_extensions
    from autograder.intake.groups import ids_in
    from autograder.intake.register import Register

    with opened(assignment) as it:
        due, register = dates.due_date(it.book, assignment), Register(it.course, it.book)
        if sheet and not student:
            given = read_extensions(sheet, register, due, dates.zone_of(it.course))
            dates.extend(it.course, it.book, assignment, given)
            _apply(it, f"Set the extensions of {len(given)} students.")
        elif student and days is not None and days >= 0 and not sheet:
            members = map(register.require, ids_in(student, register))
            given = dict.fromkeys(members, timedelta(days=days))
            until = max(dates.extend(it.course, it.book, assignment, given).values())
            _apply(it, f"For {student}, {assignment} is due on {_in_words(it, until)}.")
        else:
            raise BoneyardError("Give either a STUDENT and a number of DAYS, or --sheet FILE.")


@commands.command()
def received(
    assignment: AssignmentName,
    student: _Student = None,
    when: Annotated[str | None, _TIME] = None,
    sheet: Annotated[Path | None, typer.Option(help="For many students: columns id, time.")] = None,
) -> None:
    """Say when a student, or each in a sheet, handed in, where the download does not."""
    from autograder.cli._grading_run import with_partners
    from autograder.cli._opening import opened
    from autograder.folder.attempts import partners
    from autograder.folder.clock import read_time
    from autograder.folder.dates import set_received, zone_of
    from autograder.intake.date_sheets import read_times
    from autograder.intake.register import Register

    with opened(assignment) as it:
        course, zone = it.course, zone_of(it.course)
        if sheet and not student:
            register, sharing = Register(course, it.book), partners(course, assignment)
            own = read_times(sheet, register, course.students_with_work(assignment), zone)
            times = {p: time for each, time in own.items() for p in sharing.get(each, ())} | own
            said = f"Set the times of {len(times)} students."
        elif student and when and not sheet:
            moment = read_time(when, zone)
            times = dict.fromkeys(with_partners(it, [student]), moment)
            said = f"{student} handed in on {_in_words(it, moment)}."
        else:
            raise BoneyardError("Give either a STUDENT and a TIME, or --sheet FILE.")
        for each, moment in times.items():
            set_received(course, assignment, each, moment)
        _apply(it, said)


def _in_words(it: "Opened", moment: "datetime") -> str:
    from autograder.folder.clock import in_words
    from autograder.folder.dates import zone_of

    return in_words(moment, zone_of(it.course))


def _apply(it: "Opened", said: str) -> None:
    from autograder.cli._grading_run import settle
    from autograder.cli._summary import show_changes
    from autograder.folder.attempts import current_attempts
    from autograder.folder.students import written_id
    from autograder.grading.exported import changed_since_export

    everyone, name = settle(it), it.assignment.name
    console.print(said)
    console.print(f"Students with a late penalty: {sum(each.penalty > 0 for each in everyone)}.")
    late = {student for student, each in current_attempts(it.course, name).items() if each.late}
    held = [e for e in everyone if e.student in late and e.attention and not e.handed_in]
    if held:
        console.print(
            f"Late by an unknown time, and so held: {listed(written_id(e.student) for e in held)}. "
            f"Give all their times at once with `boneyard received {name} --sheet FILE`."
        )
    show_changes(changed_since_export(it.course, name, everyone))
