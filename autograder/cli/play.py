"""`boneyard play pig` and `boneyard play dominoes`."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import Annotated

import typer

commands = typer.Typer(name="play", help="Play a game in the terminal.", no_args_is_help=True)
Seed = Annotated[int | None, typer.Option(help="The same seed gives the same luck.")]


class Against(StrEnum):
    computer = "computer"
    person = "person"


class Level(StrEnum):
    random = "random"
    heaviest = "heaviest"
    strong = "strong"


@commands.command()
def pig(
    against: Against = Against.computer,
    seed: Seed = None,
    target: Annotated[int, typer.Option(min=1, max=200, help="The score that wins.")] = 100,
) -> None:
    """Pig, against the best possible player or a friend."""
    from autograder.play.pig import play

    with _leaving_cleanly():
        play(against == Against.computer, seed, target)


@commands.command()
def dominoes(
    against: Against = Against.computer,
    seed: Seed = None,
    level: Annotated[Level, typer.Option(help="How the computer plays.")] = Level.strong,
    partners: Annotated[bool, typer.Option("--partners", help="Four players, in pairs.")] = False,
) -> None:
    """Block dominoes, against the computer or a friend."""
    from autograder.play.dominoes import play

    with _leaving_cleanly():
        play(level.value if against == Against.computer else None, seed, 4 if partners else 2)


@contextmanager
def _leaving_cleanly() -> Iterator[None]:
    try:
        yield
    except (EOFError, KeyboardInterrupt):
        print("\nLeaving the game.")
