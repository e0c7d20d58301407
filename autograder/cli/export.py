"""`boneyard export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli._arguments import AssignmentName
from autograder.cli._console import console, show_table
from autograder.errors import BoneyardError
from autograder.lms import with_sheets

if TYPE_CHECKING:
    from autograder.cli._opening import Opened
    from autograder.export.handing_back import HandedBack
    from autograder.intake.lms_sheets import MatchedSheet
    from autograder.sheets.marks_sheet import MarksSheet

commands = typer.Typer()


_TARGETS = ["csv", *with_sheets()]


@commands.command()
def export(
    assignment: AssignmentName,
    to: Annotated[str, typer.Option(metavar="|".join(_TARGETS))] = "csv",
    sheet: Annotated[Path | None, typer.Option(help="Your own download, to be filled in.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Where to write.")] = None,
    column: Annotated[str, typer.Option(help="The heading of the column for the marks.")] = "",
    out_of: Annotated[float | None, typer.Option(min=0.01, help="The sheet's maximum.")] = None,
) -> None:
    """Write the marks as a sheet, and the feedback pages as a zip."""
    from autograder.cli._opening import opened
    from autograder.export.handing_back import ExportOptions, hand_back

    if (to := to.lower()) not in _TARGETS:
        raise typer.BadParameter(f"choose one of {', '.join(_TARGETS)}.", param_hint="--to")
    if to == "csv" and (sheet or column or out_of):
        choices = " or ".join(f"--to {name}" for name in with_sheets())
        raise BoneyardError(f"--sheet, --column and --out-of need {choices}.")
    with opened(assignment) as it:
        marks = sheet and with_sheets()[to].read_sheet(sheet, assignment, column, out_of)
        own = _take_in_sheet(it, to, marks) if marks else None
        show_handed_back(hand_back(*it, ExportOptions(to, own, output, column, out_of)))


def _take_in_sheet(it: "Opened", lms: str, marks: "MarksSheet") -> "MatchedSheet":
    """The one step of an export that stores anything: the sheet's times, if lateness costs."""
    from autograder.cli._grading_run import settle
    from autograder.grading.lateness import Lateness
    from autograder.intake.lms_sheets import matched, take_in_times

    name = it.assignment.name
    sheet, lateness = (
        matched(it.course, name, it.book, lms, marks),
        Lateness(it.course, it.book, name),
    )
    if (
        lateness.due
        and lateness.costs_marks
        and (new := take_in_times(it.course, name, lms, sheet))
    ):
        console.print(f"Took in {new} times of handing in from {marks.sheet.name}.")
        settle(it)
    return sheet


def show_handed_back(done: "HandedBack") -> None:
    show_table("Left without a mark", ["Student", "Why"], done.filled.left)
    console.print(f"\nMarks for {done.filled.count} students: {done.marks}")
    console.print(f"Feedback to upload: {done.feedback}")
