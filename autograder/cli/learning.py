"""`boneyard learn` and `play`."""

import os
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.terminal import Command, Group, announced, console

play = typer.Typer(
    name="play", cls=Group, help="Play a game in the terminal.", no_args_is_help=True
)
Seed = Annotated[int | None, typer.Option(help="The same seed gives the same luck.")]


class Against(StrEnum):
    computer = "computer"
    person = "person"


class Level(StrEnum):
    random = "random"
    heaviest = "heaviest"
    strong = "strong"


@play.command(cls=Command)
def pig(
    against: Against = Against.computer,
    seed: Seed = None,
    target: Annotated[int, typer.Option(min=1, max=200, help="The score that wins.")] = 100,
) -> None:
    """Pig, against the best possible player or a friend."""
    from autograder.cli.games import play_pig_here

    with _leaving_cleanly():
        play_pig_here(against == Against.computer, seed, target)


@play.command(cls=Command)
def dominoes(
    against: Against = Against.computer,
    seed: Seed = None,
    level: Annotated[Level, typer.Option(help="How the computer plays.")] = Level.strong,
    partners: Annotated[bool, typer.Option("--partners", help="Four players, in pairs.")] = False,
) -> None:
    """Block dominoes, against the computer or a friend."""
    from autograder.cli.games import play_dominoes_here

    with _leaving_cleanly():
        play_dominoes_here(
            level.value if against == Against.computer else None, seed, 4 if partners else 2
        )


@contextmanager
def _leaving_cleanly() -> Iterator[None]:
    try:
        yield
    except (EOFError, KeyboardInterrupt):
        print("\nLeaving the game.")


def learn(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("boneyard-lessons"),
    lab: Annotated[bool, typer.Option(help="Open JupyterLab on them.")] = True,
) -> None:
    """Make or correct your own copy of the lessons, and open it. Your work is always kept."""
    console.print("Getting your lessons ready …")
    from autograder.authoring.learning import copy_lessons

    copied = copy_lessons(folder, announced)
    for path, changes in copied.corrected.items():
        console.print("\n  ".join([f"{path} has been corrected round your work.", *changes]))
    if copied.corrected:
        console.print(f"Your old copies are in {folder.resolve() / copied.aside}.")
    console.print(f"Your lessons are in {folder.resolve()} ({len(copied.added)} added).")
    if not lab:
        return
    # nbgrader's buttons in JupyterLab start `alembic` from PATH.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    command = [sys.executable, "-m", "jupyterlab", "start-here.ipynb"]
    if sys.platform == "win32":
        raise typer.Exit(subprocess.run(command, cwd=folder).returncode)
    os.chdir(folder)
    # In a container the only user is often root, whom Jupyter refuses unless told.
    os.execv(sys.executable, [*command, "--allow-root"] if os.getuid() == 0 else command)
