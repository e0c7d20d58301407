"""The command that the scripts in an autograder's zip call. People have no use for it."""

from pathlib import Path

from autograder.cli.terminal import printable


def run_autograder(root: Path, prove: bool = False) -> None:
    from autograder.authoring.gradescope import running

    if prove:
        running.prove(root)
        print("The model answers earn every mark.")
    else:
        print(*map(printable, running.run_autograder(root)), sep="\n")
