"""`boneyard init`."""

import typer

app = typer.Typer()
