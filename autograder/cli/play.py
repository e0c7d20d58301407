"""`boneyard play`."""

import typer

app = typer.Typer()
