"""`boneyard grade`."""

import typer

app = typer.Typer()
