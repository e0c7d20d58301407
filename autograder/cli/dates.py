"""`boneyard due`, `extend` and `received`. Each works the late penalties out again."""

from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli._arguments import AssignmentName, StudentId
from autograder.cli._console import console

if TYPE_CHECKING:
    from datetime import datetime

    from autograder.cli._opening import Opened

commands = typer.Typer()
When = Annotated[str, typer.Argument(metavar="TIME", help='Such as "2026-11-06 23:59".')]


@commands.command()
def due(
    assignment: AssignmentName,
    when: When,
    zone: Annotated[str, typer.Option(help="Such as Europe/London. The first is kept.")] = "",
) -> None:
    """Set an assignment's due date."""
    from autograder.cli._opening import opened
    from autograder.folder.dates import set_due

    with opened(assignment) as it:
        _apply(it, f"{assignment} is due", set_due(it.course, it.book, assignment, when, zone))


@commands.command()
def extend(
    assignment: AssignmentName,
    student: StudentId,
    days: Annotated[float, typer.Argument(min=0, max=1000, help="0 takes the extension away.")],
) -> None:
    """Give one student some days beyond the due date."""
    from autograder.cli._opening import opened
    from autograder.folder import dates

    with opened(assignment) as it:
        until = dates.extend(it.course, it.book, assignment, student, days)
        _apply(it, f"For {student}, {assignment} is due", until)


@commands.command()
def received(assignment: AssignmentName, student: StudentId, when: When) -> None:
    """Say when a student handed in, where the download does not."""
    from autograder.cli._opening import opened
    from autograder.folder.clock import read_time
    from autograder.folder.dates import set_received, zone_of
    from autograder.grading.batch import require_work

    with opened(assignment) as it:
        require_work(it.course, assignment, [student])
        moment = read_time(when, zone_of(it.course))
        set_received(it.course, assignment, student, moment)
        _apply(it, f"{student} handed in", moment)


def _apply(it: "Opened", what: str, moment: "datetime") -> None:
    from autograder.cli._grading_run import settle
    from autograder.folder.clock import in_words
    from autograder.folder.dates import zone_of

    everyone = settle(it)
    console.print(f"{what} on {in_words(moment, zone_of(it.course))}.")
    console.print(f"Students with a late penalty: {sum(each.penalty > 0 for each in everyone)}.")
