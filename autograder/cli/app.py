"""Gathers the commands, and turns a user's error into a message."""

import typer

from autograder.cli import demo, export, grade, init, learn, play, release, report, roster
from autograder.cli.console import errors
from autograder.errors import BoneyardError

app = typer.Typer(
    help="Learn Python classes through dominoes and Pig, or teach the course and grade it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for commands in (learn, play, demo, init, release, roster, grade, export, report):
    app.add_typer(commands.app)


def main() -> None:
    try:
        app()
    except BoneyardError as error:
        errors.print(str(error), style="red")
        raise SystemExit(1) from None
