"""`boneyard roster`."""

import typer

app = typer.Typer()
