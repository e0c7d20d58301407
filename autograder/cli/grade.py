"""`boneyard grade`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli._arguments import AssignmentName
from autograder.errors import BoneyardError

commands = typer.Typer()
_WHOSE = "Whose the files are"


@commands.command()
def grade(
    assignment: AssignmentName,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", help="LMS downloads, folders or notebooks to take in."),
    ] = None,
    student: Annotated[
        str,
        typer.Option(
            metavar="ID", help="Grade this student again. Any PATH is taken as their work."
        ),
    ] = "",
    attempt: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help="Let this attempt of --student count. 1 is the first."
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Grade unchanged work again too.")] = False,
    accept: Annotated[
        list[str] | None,
        typer.Option(metavar="STUDENT", help="Let the marks of one who needs attention stand."),
    ] = None,
    scale_marks: Annotated[
        bool,
        typer.Option("--scale-marks", help="Scale the manual marks of cells whose points changed."),
    ] = False,
    jobs: Annotated[int, typer.Option(min=0, help="Processes to use. 0 means one a core.")] = 0,
    dry_run: Annotated[
        bool,
        typer.Option(
            "--dry-run",
            help="Show who each hand-in would go to, and write nothing.",
            rich_help_panel=_WHOSE,
        ),
    ] = False,
    sheet: Annotated[
        Path | None,
        typer.Option(
            help="Who is in each group: Moodle's worksheet, or a sheet with id and group columns.",
            rich_help_panel=_WHOSE,
        ),
    ] = None,
    pattern: Annotated[
        str,
        typer.Option(
            help="The names of a download from elsewhere, such as '{name}_{id}_{file}'.",
            rich_help_panel=_WHOSE,
        ),
    ] = "",
    match: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID=STUDENT",
            help="The download's ID is this student, whatever its name says.",
            rich_help_panel=_WHOSE,
        ),
    ] = None,
) -> None:
    """Take in any hand-ins given, grade what has changed in submitted/, and write feedback."""
    from autograder.cli._grading_run import GradingOptions, run_grading, show_dry_run
    from autograder.cli._opening import opened
    from autograder.intake.groups import read_groups
    from autograder.intake.taking import Hints

    if attempt and (paths or not student):
        raise BoneyardError("--attempt needs --student ID, and no PATH.")
    if (pattern or match) and not paths:
        raise BoneyardError("--pattern and --match are about a download. Give it as a PATH.")
    matches = dict(map(_pair, match or []))
    hints = Hints(student.strip(), pattern, read_groups(sheet) if sheet else {}, matches)
    if dry_run:
        show_dry_run(assignment, paths or [], hints)
        return
    with opened(assignment) as it:
        options = GradingOptions(attempt, force, accept or [], scale_marks, jobs)
        run_grading(it, paths or [], hints, options)


def _pair(text: str) -> tuple[str, str]:
    theirs, _, ours = (each.strip() for each in text.partition("="))
    if not (theirs and ours):
        raise BoneyardError(
            f"--match {text} needs the download's id and the student's, as in --match 3150=ada."
        )
    return theirs, ours
