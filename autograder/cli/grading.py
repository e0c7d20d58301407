"""`boneyard grade`, `undo` and `mark`."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.terminal import AssignmentName, console, listed, opened, show_table
from autograder.errors import BoneyardError

if TYPE_CHECKING:
    from autograder.ledger.database import Ledger


_WHOSE = "Whose the files are"
# Not Jupyter's own, so that a restart finds it free, and pages that are open carry on.
_PORT = 8877


def grade(
    assignment: AssignmentName,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", help="LMS downloads, folders or notebooks to take in."),
    ] = None,
    student: Annotated[
        str,
        typer.Option(
            metavar="ID", help="Grade this student again. Any PATH is taken as their work."
        ),
    ] = "",
    attempt: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help="Let this attempt of --student count. 1 is the first."
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Grade unchanged work again too.")] = False,
    accept: Annotated[
        list[str] | None,
        typer.Option(metavar="STUDENT", help="Let the marks of one who needs attention stand."),
    ] = None,
    scale_marks: Annotated[
        bool,
        typer.Option("--scale-marks", help="Scale the manual marks of cells whose points changed."),
    ] = False,
    jobs: Annotated[int, typer.Option(min=0, help="Processes to use. 0 means one a core.")] = 0,
    dry_run: Annotated[
        bool,
        typer.Option(
            "--dry-run",
            help="Show who each hand-in would go to, and write nothing.",
            rich_help_panel=_WHOSE,
        ),
    ] = False,
    sheet: Annotated[
        Path | None,
        typer.Option(
            help="Who is in each group: Moodle's worksheet, or a sheet with id and group columns.",
            rich_help_panel=_WHOSE,
        ),
    ] = None,
    pattern: Annotated[
        str,
        typer.Option(
            help="The names of a download from elsewhere, such as '{name}_{id}_{file}'.",
            rich_help_panel=_WHOSE,
        ),
    ] = "",
    match: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID=STUDENT",
            help="The download's ID is this student, whatever its name says.",
            rich_help_panel=_WHOSE,
        ),
    ] = None,
) -> None:
    """Take in any hand-ins given, grade what has changed in submitted/, and write feedback."""
    from autograder.cli import summary
    from autograder.grader.whole_class import Options
    from autograder.intake.taking import Hints

    if attempt and (paths or not student):
        raise BoneyardError("--attempt needs --student ID, and no PATH.")
    if (pattern or match) and not paths:
        raise BoneyardError("--pattern and --match are about a download. Give it as a PATH.")
    hints = Hints(student.strip(), pattern, sheet, dict(map(_pair, match or [])))
    options = Options(paths or [], hints, attempt, force, accept or [], scale_marks, jobs)
    with opened(assignment, is_dry=dry_run) as ledger:
        (summary.show_dry_run if dry_run else summary.grade_aloud)(ledger, assignment, options)


def undo(assignment: AssignmentName) -> None:
    """Take back the last intake of hand-ins. The ledger keeps it, and it counts for nothing."""
    from autograder.cli.summary import show_changes, show_class
    from autograder.grader.whole_class import undo_last_intake
    from autograder.lms.who import written_id

    with opened(assignment) as ledger:
        students, run = undo_last_intake(ledger, assignment)
        whose = listed(map(written_id, students)) or "nobody who is still in the course"
        console.print(f"Took back the last intake, which had work from {whose}.")
        show_changes(ledger, assignment, run.everyone)
        show_class(assignment, run.everyone, run.count)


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
    if not sheets and deal is None:
        _serve(assignment, ip=ip, port=port, base_url=base_url, open_browser=browser)
        return
    with opened(assignment) as ledger:
        if sheets:
            _take_in(ledger, assignment, sheets)
        if deal is not None:
            _deal(ledger, assignment, deal)


def _pair(text: str) -> tuple[str, str]:
    theirs, _, ours = (each.strip() for each in text.partition("="))
    if not (theirs and ours):
        raise BoneyardError(
            f"--match {text} needs the download's id and the student's, as in --match 3150=ada."
        )
    return theirs, ours


def _serve(assignment: str, **settings: object) -> None:
    """It starts without the course's lock, since `grade` may be running."""
    from autograder.ledger.database import CourseBusy
    from autograder.ledger.opening import open_course
    from autograder.marking.server import serve
    from autograder.reports.feedback import bring_up_to_date

    course = open_course()
    with opened(assignment, is_dry=True) as ledger:
        ledger.release(assignment)
    serve(course, assignment, _announce, settings)
    with suppress(CourseBusy), opened(assignment) as ledger:
        bring_up_to_date(ledger, assignment)
        console.print("\nThe feedback pages now have the marks that were saved.")


def _announce(address: str) -> None:
    console.print(f"The marking page is at\n\n    {address}\n")
    console.print("Whoever has that address can give marks. Press Ctrl-C to stop.")


def _deal(ledger: "Ledger", assignment: str, lists: list[str]) -> None:
    from autograder.marking.dealing import deal

    names = (name.strip() for listed in lists for name in listed.split(","))
    if not (markers := list(dict.fromkeys(filter(None, names)))):
        raise BoneyardError("Name the assistants, like --deal ana,ben.")
    if not (dealt := deal(ledger, assignment, markers)):
        console.print(f"No answer in {assignment} is waiting for a mark.")
        return
    rows = ([each.marker, str(each.answers), str(each.sheet), each.guide.name] for each in dealt)
    show_table("Dealt", ["Marker", "Answers", "Sheet", "Guide, beside it"], rows)
    console.print(
        "\nSend each marker their sheet and guide. When the sheets are filled in, run "
        f"`boneyard mark {assignment} SHEET...`."
    )


def _take_in(ledger: "Ledger", assignment: str, sheets: list[Path]) -> None:
    from autograder.marking.filled_sheets import take_in_filled_sheets
    from autograder.reports.feedback import bring_up_to_date
    from autograder.reports.html import who

    taken = take_in_filled_sheets(ledger, assignment, sheets)
    console.print(
        f"Marks given: {taken.given}. Given already: {taken.same}. Rows left empty: {taken.empty}."
    )
    for title, found in {"Given, but not to": taken.partly, "Refused": taken.refused}.items():
        rows = (
            [place, question, ", ".join(who(s, ledger.record.name_of(s)) for s in students), why]
            for place, question, students, why in found
        )
        show_table(title, ["Row", "Question", "Student", "Why"], rows)
    bring_up_to_date(ledger, assignment)
    if taken.refused:
        raise BoneyardError(
            "The refused rows gave no marks. Correct them and take the sheets back again, or "
            "mark those answers on the page."
        )
