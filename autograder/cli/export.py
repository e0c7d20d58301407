"""`boneyard export`."""

import typer

app = typer.Typer()
