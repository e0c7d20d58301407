"""Where commands print. Markup is off, so that a name such as `[bold]` stays text."""

from collections.abc import Iterable, Sequence

from rich.console import Console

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
