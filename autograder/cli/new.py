"""`boneyard new`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli._console import console

commands = typer.Typer()


@commands.command()
def new(
    assignment: Annotated[str, typer.Argument(metavar="ASSIGNMENT", help="A name, such as week4.")],
    exercise: Annotated[
        str, typer.Option(metavar="NAME", help="Add an exercise of this name to the assignment.")
    ] = "",
) -> None:
    """Start an assignment of your own. Run it again to give each new check its test cell."""
    from autograder.folder.course import Course
    from autograder.release.starting import start

    course = Course.open(Path())
    if not (written := start(course, assignment, exercise)):
        console.print(
            f"{assignment} is there already, and no check of yours lacks a test cell. "
            f"To add an exercise: boneyard new {assignment} --exercise NAME"
        )
        return
    for path in written:
        console.print(f"Wrote {path}")
    console.print(f"Edit as you wish, then run: boneyard release {assignment}")
