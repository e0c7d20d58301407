"""What all commands share. Markup is off, so that a name such as `[bold]` stays text."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.console import Console
from typer.core import TyperCommand, TyperGroup

if TYPE_CHECKING:
    from autograder.ledger.database import Ledger

AssignmentName = Annotated[
    str, typer.Argument(metavar="ASSIGNMENT", help="Such as dominoes or pig.")
]
StudentId = Annotated[
    str, typer.Argument(metavar="ID", help="The student's id, as the export shows it.")
]
Output = Annotated[Path | None, typer.Option("--output", "-o", help="Where to write.")]

console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
errors = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def printable(text: str) -> str:
    """A student's text, without the control characters that a terminal would obey."""
    return "".join(letter if letter.isprintable() or letter == "\n" else "?" for letter in text)


def listed(items: Iterable[str], most: int = 8) -> str:
    """The first few, and how many more there are."""
    texts = list(map(printable, items))
    more = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def show_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Nothing, if there are no rows. Output to a file or a pipe keeps each row on one line."""
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*map(printable, row))
    if table.row_count:
        console.print(f"\n{title}", style="bold")
        wide = Console(markup=False, highlight=False, emoji=False, width=2000)
        with (shown := console if console.is_terminal else wide).capture() as captured:
            shown.print(table, soft_wrap=False)
        print("\n".join(line.rstrip() for line in captured.get().splitlines()))


class _BareFlags:
    """Typer would write `<bool>` beside a flag, as if it took a value."""

    def get_params(self, ctx: Any) -> Any:
        params = super().get_params(ctx)  # type: ignore[misc]
        for flag in (each for each in params if getattr(each, "is_flag", False)):
            flag.metavar = ""
        return params


class Command(_BareFlags, TyperCommand):
    pass


class Group(_BareFlags, TyperGroup):
    pass


def opened(*assignments: str, is_dry: bool = False) -> AbstractContextManager["Ledger"]:
    """The ledger of the course folder that the command is run in."""
    from autograder.ledger import opening

    return opening.opened(opening.open_course(is_dry=is_dry), *assignments, is_dry=is_dry)


def warn(warnings: Iterable[str], to: Console = errors) -> None:
    for warning in warnings:
        to.print(warning, style="yellow")


def announced(assignments: Sequence[str]) -> Iterator[str]:
    for number, name in enumerate(assignments, 1):
        console.print(f"  {number} of {len(assignments)}: {name}")
        yield name
