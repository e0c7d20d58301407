"""Gathers the commands, and turns a user's error into a message."""

import io
import sys
from importlib.metadata import version
from typing import Annotated

import typer
from traitlets import TraitError

from autograder.cli import dates, demo, export, grade, init, learn, play, release, report, roster
from autograder.cli.console import errors
from autograder.errors import BoneyardError
from autograder.folder.course import FORMAT

app = typer.Typer(
    help="Learn Python classes through dominoes and Pig, or teach the course and grade it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for commands in (learn, demo, init, release, roster, dates, grade, export, report):
    app.add_typer(commands.app)
app.add_typer(play.app, name="play")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"boneyard {version('boneyard')}, for course folders up to format {FORMAT}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version, and stop.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # A name that the terminal cannot show must not stop a run.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app()
    except BoneyardError as error:
        errors.print(str(error), style="red")
        raise SystemExit(1) from None
    except TraitError as error:
        errors.print(f"A setting in nbgrader_config.py is wrong. {error}", style="red")
        raise SystemExit(1) from None
    except OSError as error:
        errors.print(f"{error}. Put that right, and run the command again.", style="red")
        raise SystemExit(1) from None
