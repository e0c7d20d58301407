"""`boneyard totals`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli._console import console, show_table

if TYPE_CHECKING:
    from autograder.folder.course import Course

commands = typer.Typer()
_LISTED = 15


@commands.command()
def totals(
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Where to write.")] = None,
    missing_as_zero: Annotated[
        bool, typer.Option("--missing-as-zero", help="Count work that was never handed in as 0.")
    ] = False,
) -> None:
    """Write each student's total for the term. Weights are set in nbgrader_config.py."""
    from autograder.folder.course import Course

    write_totals(Course.open(Path()), output, missing_as_zero)


def write_totals(course: "Course", output: Path | None, missing_as_zero: bool) -> None:
    from autograder.export.totals import add_up
    from autograder.files import write_asked_for
    from autograder.folder.gradebook import exclusive, open_gradebook
    from autograder.pages.rendering import number

    output = output or course.exported("totals.csv")
    with exclusive(course), open_gradebook(course) as book:
        term = add_up(course, book, missing_as_zero)
        write_asked_for(output, term.sheet())
    worths = [
        (name, number(term.possible[name]), number(term.weights.get(name, 0)))
        for name in term.possible
    ]
    show_table("Assignments", ["Name", "Out of", "Worth"], worths)
    if unused := [name for name in course.assignments() if name not in term.possible]:
        console.print(f"Not counted, since nobody has handed them in: {', '.join(unused)}.")
    noted = [row for row in term.rows if row.notes]
    blank = [row for row in noted if row.total is None]
    zeroed = [row for row in noted if row.total is not None]
    for title, rows in (("No total yet", blank), ("With missing work counted as 0", zeroed)):
        listed = ([row.student, row.name, " ".join(row.notes)] for row in rows[:_LISTED])
        show_table(title, ["Student", "Name", "Why"], listed)
        if len(rows) > _LISTED:
            console.print(f"  and {len(rows) - _LISTED} more, who are in the file's notes.")
    statuses = {row.entries[name].status for row in blank for name in term.weights}
    if "missing" in statuses and not missing_as_zero:
        console.print("To count work that was never handed in as 0, add --missing-as-zero.")
    console.print(
        f"\nTotals for {len(term.rows) - len(blank)} of {len(term.rows)} students: {output}"
    )
