"""`boneyard site`."""

from contextlib import ExitStack, suppress
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from autograder.cli._console import console, errors
from autograder.errors import BoneyardError

commands = typer.Typer()


@commands.command()
def site(
    assignments: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ASSIGNMENT]...", help="With none, all that are released."),
    ] = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="Where to build it.")
    ] = Path("boneyard-site"),
    serve: Annotated[
        bool, typer.Option("--serve", help="Then preview it on this machine.")
    ] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The preview's port.")] = 8000,
    pyodide: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Use this Pyodide, and do not fetch one.")
    ] = None,
) -> None:
    """Build a web site on which students do the lessons, with nothing to install."""
    if not all(map(find_spec, ("jupyterlite_core", "jupyterlite_pyodide_kernel"))):
        raise BoneyardError(
            "Building a site needs JupyterLite, which is in Boneyard's extra `site`. In the folder "
            "that you installed Boneyard from, run: python -m pip install '.[site]'"
        )
    from autograder.folder.course import Course, find_root
    from autograder.release.creation import create_course
    from autograder.release.site.building import build_site, require_room
    from autograder.release.site.serving import preview_server

    require_room(output.resolve())
    with ExitStack() as stack:
        server = stack.enter_context(preview_server(output, port)) if serve else None
        with TemporaryDirectory() as scratch:
            course = Course.open(Path()) if find_root(Path()) else create_course(Path(scratch), 0)
            built = build_site(course, assignments or [], output, pyodide, console.print)
        _warn_of(built.lacking)
        console.print(f"The site of {', '.join(built.assignments)} is in {output.resolve()}")
        if server is None:
            console.print("Copy that folder to any https web space, or preview it with --serve.")
            return
        console.print(f"Preview it at http://127.0.0.1:{server.server_port}/ (Ctrl-C stops).")
        with suppress(KeyboardInterrupt):
            server.serve_forever()


def _warn_of(lacking: dict[str, list[str]]) -> None:
    for module, files in lacking.items():
        errors.print(
            f"`import {module}` will fail on the site, in {', '.join(files)}.", style="yellow"
        )
    if lacking:
        errors.print(
            "No build of that for the browser could be fetched. A library in pure Python is found "
            "once it is installed here. For Matplotlib and other compiled libraries, unpack "
            "Pyodide's full distribution and add --pyodide FOLDER.",
            style="yellow",
        )
