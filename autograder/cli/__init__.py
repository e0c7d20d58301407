"""The `boneyard` command. It parses and prints, and imports a command's work only when called."""

import gc
import io
import sys
from collections.abc import Callable
from importlib.metadata import version
from typing import Annotated

import typer
from traitlets import TraitError

from autograder.cli import decisions, gradescope, grading, learning, results, setting_up
from autograder.cli.terminal import Command, Group, errors
from autograder.course.folder import FORMAT
from autograder.errors import BoneyardError

app = typer.Typer(
    cls=Group,
    help="Learn Python classes through dominoes and Pig, or teach the course and grade it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
_GROUPS: dict[str, list[Callable[..., None] | typer.Typer]] = {
    "Learn and play": [learning.learn, learning.play],
    "Start the term": [setting_up.demo, setting_up.init, setting_up.adopt, setting_up.roster],
    "Hand out an assignment": [setting_up.new, setting_up.release, setting_up.site, decisions.due],
    "Grade it": [grading.grade, grading.undo, grading.mark],
    "Decide for one student": [
        *(decisions.extend, decisions.received, decisions.excuse, decisions.adjust),
        *(results.history, decisions.student),
    ],
    "Hand it back": [results.export, results.report],
    "Look after the term": [results.status, results.totals, setting_up.upgrade],
}
for panel, commands in _GROUPS.items():
    for command in commands:
        if isinstance(command, typer.Typer):
            app.add_typer(command, rich_help_panel=panel)
        else:
            app.command(cls=Command, rich_help_panel=panel)(command)
app.command(hidden=True)(gradescope.run_autograder)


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
    # Reading a ledger makes many objects and no garbage, so frequent collections find nothing.
    gc.set_threshold(50_000)
    # A name that the terminal cannot show must not stop a run.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app()
    except BoneyardError as error:
        _stop(str(error))
    except TraitError as error:
        _stop(f"A setting in nbgrader_config.py is wrong. {error}")
    except OSError as error:
        _stop(f"{error}. Put that right, and run the command again.")


def _stop(message: str) -> None:
    errors.print(message, style="red")
    raise SystemExit(1) from None
