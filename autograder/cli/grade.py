"""`boneyard grade`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli._arguments import AssignmentName

commands = typer.Typer()


@commands.command()
def grade(
    assignment: AssignmentName,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", help="LMS downloads, folders or notebooks to take in."),
    ] = None,
    student: Annotated[
        str, typer.Option(help="Grade this student again. Any PATH is taken as their work.")
    ] = "",
    force: Annotated[bool, typer.Option("--force", help="Grade unchanged work again too.")] = False,
    accept: Annotated[
        list[str] | None,
        typer.Option(metavar="STUDENT", help="Let the marks of one who needs attention stand."),
    ] = None,
    jobs: Annotated[int, typer.Option(min=0, help="Processes to use. 0 means one a core.")] = 0,
) -> None:
    """Take in any hand-ins given, grade what has changed in submitted/, and write feedback."""
    from autograder.cli._grading_run import run_grading
    from autograder.cli._opening import opened

    with opened(assignment) as it:
        run_grading(it, paths or [], student, force, accept or [], jobs)
