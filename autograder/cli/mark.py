"""`boneyard mark`."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli._arguments import AssignmentName
from autograder.cli._console import console, show_table
from autograder.errors import BoneyardError

if TYPE_CHECKING:
    from autograder.cli._opening import Opened

commands = typer.Typer()
# Not Jupyter's own, so that a restart finds it free, and pages that are open carry on.
_PORT = 8877


@commands.command()
def mark(
    assignment: AssignmentName,
    sheets: Annotated[
        list[Path] | None, typer.Argument(help="Assistants' filled sheets, to take back.")
    ] = None,
    deal: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME,NAME", help="Deal the answers into a sheet for each assistant."),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port to try first.")] = _PORT,
    ip: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    base_url: Annotated[str, typer.Option(help="The path that a proxy puts in front.")] = "/",
) -> None:
    """Open the page for marking written answers, or deal and take back assistants' sheets."""
    from autograder.cli._opening import opened

    if not sheets and deal is None:
        _serve(assignment, ip=ip, port=port, base_url=base_url, open_browser=browser)
        return
    with opened(assignment) as it:
        if sheets:
            _take_back(it, sheets)
        if deal is not None:
            _deal(it, deal)


def _serve(assignment: str, **settings: object) -> None:
    """It starts without the course's lock, since `grade` may be running."""
    from autograder.cli._grading_run import settle
    from autograder.cli._opening import opened
    from autograder.folder.course import Course
    from autograder.folder.gradebook import CourseBusy, open_gradebook
    from autograder.folder.released import read_assignment
    from autograder.marking.server import serve

    with open_gradebook(course := Course.open(Path())) as book:
        read_assignment(course, assignment, book)
    serve(course, assignment, _announce, settings)
    with suppress(CourseBusy), opened(assignment) as it:
        settle(it)
        console.print("\nThe feedback pages now have the marks that were saved.")


def _announce(address: str) -> None:
    console.print(f"The marking page is at\n\n    {address}\n")
    console.print("Whoever has that address can give marks. Press Ctrl-C to stop.")


def _deal(it: "Opened", lists: list[str]) -> None:
    from autograder.marking.dealing import deal

    names = (name.strip() for listed in lists for name in listed.split(","))
    if not (markers := list(dict.fromkeys(filter(None, names)))):
        raise BoneyardError("Name the assistants, like --deal ana,ben.")
    if not (dealt := deal(*it, markers)):
        console.print(f"No answer in {it.assignment.name} is waiting for a mark.")
        return
    rows = ([each.marker, str(each.answers), str(each.sheet), each.guide.name] for each in dealt)
    show_table("Dealt", ["Marker", "Answers", "Sheet", "Guide, beside it"], rows)
    console.print(
        "\nSend each marker their sheet and guide. When the sheets are filled in, run "
        f"`boneyard mark {it.assignment.name} SHEET...`."
    )


def _take_back(it: "Opened", sheets: list[Path]) -> None:
    from autograder.cli._grading_run import settle
    from autograder.marking.taking_back import take_back
    from autograder.marking.views import names_in

    taken, names = take_back(*it, sheets), names_in(it.book)
    rows = (
        [each.place, each.question, ", ".join(names.get(s, s) for s in each.students), each.why]
        for each in taken.refused
    )
    console.print(
        f"Marks given: {taken.given}. Given already: {taken.same}. Rows left empty: {taken.empty}."
    )
    show_table("Refused", ["Row", "Question", "Student", "Why"], rows)
    settle(it)
    if taken.refused:
        raise BoneyardError(
            "The refused rows gave no marks. Correct them and take the sheets back again, or "
            "mark those answers on the page."
        )
