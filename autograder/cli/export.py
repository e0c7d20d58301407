"""`boneyard export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli._arguments import AssignmentName
from autograder.cli._console import console, listed, show_table
from autograder.errors import BoneyardError
from autograder.lms import with_sheets

if TYPE_CHECKING:
    from autograder.cli._opening import Opened
    from autograder.export.handing_back import HandedBack
    from autograder.intake.lms_sheets import MatchedSheet

commands = typer.Typer()
_TARGETS = ["csv", *with_sheets(), "json", "code"]


@commands.command()
def export(
    assignment: AssignmentName,
    to: Annotated[str, typer.Option(metavar="FORM", help=f"{', '.join(_TARGETS)}.")] = "csv",
    sheet: Annotated[Path | None, typer.Option(help="Your own download, to be filled in.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Where to write.")] = None,
    column: Annotated[str, typer.Option(help="The heading of the column for the marks.")] = "",
    out_of: Annotated[float | None, typer.Option(min=0.01, help="The sheet's maximum.")] = None,
) -> None:
    """Write the marks as a sheet, and the feedback pages as a zip."""
    from autograder.cli._opening import opened
    from autograder.cli._rubrics import apply_rubrics
    from autograder.export.handing_back import ExportOptions, hand_back

    if (to := to.lower()) not in _TARGETS:
        raise typer.BadParameter(f"choose one of {', '.join(_TARGETS)}.", param_hint="--to")
    if to not in with_sheets() and (sheet or column or out_of):
        choices = " or ".join(f"--to {name}" for name in with_sheets())
        raise BoneyardError(f"--sheet, --column and --out-of need {choices}.")
    if output and output.suffix.lower() == ".xlsx":
        raise BoneyardError("A sheet is written as CSV, which LMSs take. Give -o a .csv name.")
    with opened(assignment) as it:
        apply_rubrics(*it)
        if to == "json":
            _export_json(it, output)
        elif to == "code":
            _export_code(it, output)
        else:
            own = _take_in_sheet(it, to, sheet, column, out_of) if sheet else None
            show_handed_back(hand_back(*it, ExportOptions(to, own, output, column, out_of)))
            if to in with_sheets():
                console.print(with_sheets()[to].steps)


def _take_in_sheet(
    it: "Opened", lms: str, path: Path, column: str, out_of: float | None
) -> "MatchedSheet":
    """Stores what only the sheet knows: who is in each group, and the times if lateness costs."""
    from autograder.cli._grading_run import grade_changes, settle
    from autograder.folder.students import written_id
    from autograder.grading.lateness import Lateness
    from autograder.intake.groups import by_folded_name
    from autograder.intake.lms_sheets import matched, take_in_times
    from autograder.intake.regrouping import regroup

    course, name, book = it.course, it.assignment.name, it.book
    marks = with_sheets()[lms].read_sheet(path, name, column, out_of)
    groups = by_folded_name(with_sheets()[lms].read_groups(path) or {})
    if members := regroup(course, book, name, groups):
        console.print(f"Gave each group's hand-in to its members in {path.name}.")
        grade_changes(it, only=members)
    sheet, lateness = matched(course, name, book, lms, marks), Lateness(course, book, name)
    times = take_in_times(course, name, sheet) if lateness.due and lateness.costs_marks else 0
    if times:
        console.print(f"Took in {times} times of handing in from {path.name}.")
    if members or times:
        settle(it)
    if sheet.by_name:
        console.print(f"Matched to their rows by name: {listed(map(written_id, sheet.by_name))}.")
    return sheet


def _export_json(it: "Opened", output: Path | None) -> None:
    from autograder.export.marks_json import marks_json
    from autograder.files import write_asked_for
    from autograder.grading.standings import standings

    everyone = standings(*it)
    output = output or it.course.exported(f"{it.assignment.name}-marks.json")
    write_asked_for(output, marks_json(it.assignment, everyone))
    console.print(f"Marks and their reasons for {len(everyone)} students: {output}")


def _export_code(it: "Opened", output: Path | None) -> None:
    from autograder.export.code import write_code
    from autograder.grading.standings import standings

    done = write_code(it.course, it.assignment, standings(*it), output)
    show_table("Left out", ["Student", "Why"], done.left)
    console.print(f"\nThe code of {done.students} students: {done.folder}")


def show_handed_back(done: "HandedBack") -> None:
    from autograder.cli._summary import show_changes

    show_changes(done.changes)
    show_table("Left without a mark", ["Student", "Why"], done.filled.left)
    console.print(f"\nMarks for {len(done.filled.written)} students: {done.marks}")
    console.print(f"Feedback to upload: {done.feedback}")
