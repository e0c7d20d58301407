"""`boneyard release`."""

import typer

app = typer.Typer()
