"""`boneyard report`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli._arguments import AssignmentName
from autograder.cli._console import console

commands = typer.Typer()


@commands.command()
def report(
    assignment: AssignmentName,
    hide_names: Annotated[bool, typer.Option("--hide-names", help="For a lecture.")] = False,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Where to write.")] = None,
) -> None:
    """Write a page on how the class did, and what to teach again."""
    from autograder.cli._opening import opened
    from autograder.grading.standings import standings
    from autograder.pages.report import write_report

    with opened(assignment) as it:
        path = write_report(it.course, it.assignment, standings(*it), hide_names, output)
    console.print(f"Class report: {path}")
