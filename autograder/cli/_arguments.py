"""Arguments that several commands share."""

from typing import Annotated

import typer

AssignmentName = Annotated[
    str, typer.Argument(metavar="ASSIGNMENT", help="dominoes, pig, strategy, or one of your own.")
]
StudentId = Annotated[str, typer.Argument(help="The student's id, as the export shows it.")]
