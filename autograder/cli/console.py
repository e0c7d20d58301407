"""Where commands print. Markup is off, so that a name such as `[bold]` stays text."""

from rich.console import Console

console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
errors = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)
