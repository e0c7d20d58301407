"""Arguments that several commands share."""

from typing import Annotated

import typer

AssignmentName = Annotated[
    str, typer.Argument(metavar="ASSIGNMENT", help="Such as dominoes or pig.")
]
