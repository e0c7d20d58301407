"""`boneyard export`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.arguments import AssignmentName
from autograder.cli.console import console, show_table

if TYPE_CHECKING:
    from autograder.export.handing_back import HandedBack

app = typer.Typer()


class Target(StrEnum):
    csv = "csv"
    canvas = "canvas"
    moodle = "moodle"


@app.command()
def export(
    assignment: AssignmentName,
    to: Annotated[Target, typer.Option(case_sensitive=False)] = Target.csv,
    sheet: Annotated[Path | None, typer.Option(help="Your own download, to be filled in.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Where to write.")] = None,
    column: Annotated[str, typer.Option(help="The heading of the column for the marks.")] = "",
    out_of: Annotated[float | None, typer.Option(min=0.01, help="The sheet's maximum.")] = None,
) -> None:
    """Write the marks as a sheet, and the feedback pages as a zip."""
    from autograder.cli.opening import opened
    from autograder.export.handing_back import Request, hand_back

    with opened(assignment) as it:
        show_handed_back(hand_back(*it, Request(to.value, sheet, output, column, out_of)))


def show_handed_back(done: "HandedBack") -> None:
    show_table("Left without a mark", ["Student", "Why"], done.filled.left)
    console.print(f"\nMarks for {done.filled.count} students: {done.marks}")
    console.print(f"Feedback to upload: {done.feedback}")
