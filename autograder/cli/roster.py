"""`boneyard roster`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli._console import console, printable, show_table

commands = typer.Typer()


@commands.command()
def roster(
    file: Annotated[
        Path, typer.Argument(help="A CSV or .xlsx file with an id column, or an LMS's grades.")
    ],
    encoding: Annotated[str, typer.Option(help="Such as cp1251, if names come out wrong.")] = "",
) -> None:
    """Add or update students. Nobody is removed."""
    from autograder.folder.course import Course
    from autograder.folder.gradebook import exclusive, open_gradebook
    from autograder.intake.roster import load_roster, read_roster

    course = Course.open(Path())
    entries = read_roster(file, encoding)
    with exclusive(course), open_gradebook(course) as book:
        new, notes = load_roster(course, book, entries)
    fields = ["first_name", "last_name", "email"]
    rows = ([each.id, *(each.person.get(field, "") for field in fields)] for each in entries)
    show_table("Roster", ["id", *fields], rows)
    console.print(f"\n{len(entries)} students, of whom {new} are new.")
    for note in notes:
        console.print(printable(note))
