"""`boneyard init`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli._console import console
from autograder.cli._progress import announced

commands = typer.Typer()


@commands.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Make an instructor's course folder, with every assignment released."""
    console.print(f"Making the course folder {folder} …")
    from autograder.release.creation import create_course

    course = create_course(folder, progress=announced)
    console.print(f"Made the course folder {course.root}. Run the other commands inside it.")
    for assignment in course.assignments():
        console.print(f"  To hand out: {course.handout(assignment)}")
