"""`boneyard roster`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli._console import console, show_table

commands = typer.Typer()


@commands.command()
def roster(
    file: Annotated[Path, typer.Argument(help="A CSV file with an id column, or Canvas's export.")],
    encoding: Annotated[str, typer.Option(help="Such as cp1251, if names come out wrong.")] = "",
) -> None:
    """Add or update students. Nobody is removed."""
    from autograder.folder.course import Course
    from autograder.folder.gradebook import exclusive, open_gradebook
    from autograder.folder.students import save_roster
    from autograder.intake.roster import read_roster

    course = Course.open(Path())
    people = read_roster(file, encoding)
    with exclusive(course), open_gradebook(course) as book:
        new = save_roster(book, people)
    fields = ["id", "first_name", "last_name", "email"]
    show_table("Roster", fields, ([person.get(each, "") for each in fields] for person in people))
    console.print(f"\n{len(people)} students, of whom {new} are new.")
