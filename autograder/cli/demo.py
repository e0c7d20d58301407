"""`boneyard demo`."""

import typer

app = typer.Typer()
