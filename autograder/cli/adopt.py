"""`boneyard adopt`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli._console import console, show_table
from autograder.errors import BoneyardError

commands = typer.Typer()


@commands.command()
def adopt(
    wanted: Annotated[
        list[str] | None,
        typer.Option("--with", metavar="ASSIGNMENT", help="Add one of Boneyard's assignments."),
    ] = None,
) -> None:
    """Use Boneyard in the nbgrader course that you are in. None of your files or marks change."""
    from autograder.folder.course import MARKER
    from autograder.release import adoption
    from autograder.release.shipped import shipped_assignments

    if unknown := sorted(set(wanted or ()) - set(known := shipped_assignments())):
        raise BoneyardError(
            f"Boneyard has no assignment {unknown[0]!r}, so nothing was changed. "
            f"Choose from: {', '.join(known)}."
        )
    course, is_new = adoption.adopt(Path())
    if is_new:
        console.print(f"{course.root} is now a Boneyard folder. To undo that, delete {MARKER}.")
        if course.root != Path.cwd().resolve():
            console.print("Run the other commands inside it.")
        rows = [
            (
                name,
                str(len(course.students_with_work(name))),
                f"boneyard {'grade' if course.release(name).is_dir() else 'release'} {name}",
            )
            for name in course.assignments()
        ]
        show_table("Your assignments", ("Assignment", "Hand-ins", "Next step"), rows)
        for path in filter(Path.exists, map(course.handout, course.assignments())):
            console.print(f"`boneyard release` would replace {path}. Move it if you want it kept.")
    elif not wanted:
        console.print(f"{course.root} is a Boneyard folder already.")
    for name in dict.fromkeys(wanted or ()):
        console.print(f"Adding {name} …")
        for warning in adoption.add_assignment(course, name):
            console.print(warning, style="yellow")
        console.print(f"To hand out: {course.handout(name)}")
