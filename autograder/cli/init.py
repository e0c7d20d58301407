"""`boneyard init`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli._console import console
from autograder.cli._progress import announced

commands = typer.Typer()


@commands.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    old: Annotated[
        Path | None,
        typer.Option(
            "--from",
            metavar="COURSE",
            help="Start from this course's lessons and settings, with none of its students.",
        ),
    ] = None,
) -> None:
    """Make an instructor's course folder, with every assignment released."""
    from autograder.folder.course import Course

    last_year = Course.open(old) if old else None
    console.print(f"Making the course folder {folder} …")
    from autograder.release.creation import create_course, create_from

    if last_year:
        course, warnings = create_from(last_year, folder, announced)
    else:
        course, warnings = create_course(folder, progress=announced), []
    for warning in warnings:
        console.print(warning, style="yellow")
    console.print(f"Made the course folder {course.root}. Run the other commands inside it.")
    for handout in filter(Path.exists, map(course.handout, course.assignments())):
        console.print(f"  To hand out: {handout}")
    if last_year:
        console.print(
            "It has no students and no due dates. If you use nbgrader's exchange, give it a new "
            "course_id in nbgrader_config.py, or it will collect the old course's hand-ins."
        )
