"""The `boneyard` command: each module's `commands`, which import their work only when called.

A module whose name starts with an underscore is a helper.
"""

import gc
import io
import sys
from importlib import import_module
from importlib.metadata import version
from pkgutil import iter_modules
from typing import Annotated

import typer
from traitlets import TraitError

from autograder.cli._console import errors
from autograder.errors import BoneyardError
from autograder.folder.course import FORMAT

app = typer.Typer(
    help="Learn Python classes through dominoes and Pig, or teach the course and grade it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for module in iter_modules(__path__):
    if not module.name.startswith("_"):
        app.add_typer(import_module(f"{__name__}.{module.name}").commands)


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
    # Importing nbgrader makes many objects and no garbage, so frequent collections find nothing.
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
