"""`boneyard learn`."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli._console import console
from autograder.cli._progress import announced

commands = typer.Typer()


@commands.command()
def learn(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("boneyard-lessons"),
    lab: Annotated[bool, typer.Option(help="Open JupyterLab on them.")] = True,
) -> None:
    """Make your own copy of the lessons, and open it. Your work is never overwritten."""
    console.print("Getting your lessons ready …")
    from autograder.release.creation import copy_lessons

    added = copy_lessons(folder, announced)
    console.print(f"Your lessons are in {folder.resolve()} ({len(added)} added).")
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
