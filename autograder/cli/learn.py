"""`boneyard learn`."""

import typer

app = typer.Typer()
