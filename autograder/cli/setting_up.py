"""The commands that make a course folder and its assignments."""

from contextlib import ExitStack, suppress
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from autograder.cli.terminal import (
    AssignmentName,
    announced,
    console,
    errors,
    opened,
    printable,
    show_table,
    warn,
)
from autograder.errors import BoneyardError


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    old: Annotated[
        Path | None,
        typer.Option(
            "--from",
            metavar="COURSE",
            help="Start from this course's lessons and settings, with none of its students.",
        ),
    ] = None,
) -> None:
    """Make an instructor's course folder, with every assignment released."""
    from autograder.ledger.opening import open_course

    last_year = open_course(old) if old else None
    console.print(f"Making the course folder {folder} …")
    from autograder.authoring.creation import create_course, create_from

    if last_year:
        course, warnings = create_from(last_year, folder, announced)
    else:
        course, warnings = create_course(folder, progress=announced), []
    warn(warnings, console)
    console.print(f"Made the course folder {course.root}. Run the other commands inside it.")
    for handout in filter(Path.exists, map(course.handout, course.assignments())):
        console.print(f"  To hand out: {handout}")
    if last_year:
        console.print(
            "It has no students and no due dates. If you use nbgrader's exchange, give it a new "
            "course_id in nbgrader_config.py, or it will collect the old course's hand-ins."
        )


def adopt(
    wanted: Annotated[
        list[str] | None,
        typer.Option("--with", metavar="ASSIGNMENT", help="Add one of Boneyard's assignments."),
    ] = None,
) -> None:
    """Use Boneyard in the nbgrader course that you are in. No notebook or mark changes."""
    from autograder.authoring import adoption
    from autograder.authoring.shipped import shipped_assignments
    from autograder.course.folder import MARKER, SETTINGS

    if unknown := sorted(set(wanted or ()) - set(known := shipped_assignments())):
        raise BoneyardError(
            f"Boneyard has no assignment {unknown[0]!r}, so nothing was changed. "
            f"Choose from: {', '.join(known)}."
        )
    course, is_new = adoption.adopt(Path())
    if is_new:
        console.print(
            f"{course.root} is now a Boneyard folder. To undo that, delete {MARKER} and the last "
            f"lines of {SETTINGS}."
        )
        if course.root != Path.cwd().resolve():
            console.print("Run the other commands inside it.")
        rows = [
            (
                name,
                str(len(course.students_with_work(name))),
                f"boneyard {'grade' if course.release(name).is_dir() else 'release'} {name}",
            )
            for name in course.assignments()
        ]
        show_table("Your assignments", ("Assignment", "Hand-ins", "Next step"), rows)
        for path in filter(Path.exists, map(course.handout, course.assignments())):
            console.print(f"`boneyard release` would replace {path}. Move it if you want it kept.")
        warn(adoption.doubts_about(course), console)
    elif not wanted:
        console.print(f"{course.root} is a Boneyard folder already.")
    for name in dict.fromkeys(wanted or ()):
        console.print(f"Adding {name} …")
        warn(adoption.add_assignment(course, name), console)
        console.print(f"To hand out: {course.handout(name)}")


def roster(
    file: Annotated[
        Path, typer.Argument(help="A CSV or .xlsx file with an id column, or an LMS's grades.")
    ],
    encoding: Annotated[str, typer.Option(help="Such as cp1251, if names come out wrong.")] = "",
) -> None:
    """Add or update students. Nobody is removed."""
    from autograder.intake.roster import load_roster, read_roster
    from autograder.reports.feedback import bring_all_up_to_date

    with opened() as ledger:
        entries = read_roster(file, encoding)
        new, notes = load_roster(ledger, entries)
        bring_all_up_to_date(ledger)
    fields = ["first_name", "last_name", "email"]
    rows = ([each.id, *(each.person.get(field, "") for field in fields)] for each in entries)
    show_table("Roster", ["id", *fields], rows)
    console.print(f"\n{len(entries)} students, of whom {new} are new.")
    for note in notes:
        console.print(printable(note))


def new(
    assignment: Annotated[str, typer.Argument(metavar="ASSIGNMENT", help="A name, such as week4.")],
    exercise: Annotated[
        str, typer.Option(metavar="NAME", help="Add an exercise of this name to the assignment.")
    ] = "",
) -> None:
    """Start an assignment of your own. Run it again when you have changed its checks."""
    from autograder.authoring.starting import start
    from autograder.ledger.opening import open_course

    course = open_course()
    if not (written := start(course, assignment, exercise)):
        console.print(
            f"{assignment} is there already, and its cells agree with your checks. "
            f"To add an exercise: boneyard new {assignment} --exercise NAME"
        )
        return
    for path in written:
        console.print(f"Wrote {path}")
    console.print(f"Edit as you wish, then run: boneyard release {assignment}")


def release(
    assignment: AssignmentName,
    drop_marks: Annotated[
        bool, typer.Option("--drop-marks", help="Remove cells even if they have manual marks.")
    ] = False,
    gradescope: Annotated[
        bool, typer.Option("--gradescope", help="Also write an autograder for Gradescope.")
    ] = False,
) -> None:
    """Generate an assignment again after edits, prove it, and pack the students' zip."""
    from autograder.authoring import release
    from autograder.authoring.starting import follow_exercises
    from autograder.course.settings import RunLimits
    from autograder.sandbox.runner import unprotected

    with opened(assignment) as ledger:
        course = ledger.course
        warn(filter(None, [unprotected(RunLimits(config=course.config))]))
        for path in follow_exercises(course, assignment):
            console.print(f"Wrote your edited reference into {path}")
        console.print(f"Generating {assignment}, and grading its model answers …")
        warnings = release.release(ledger, assignment, drop_marks=drop_marks)
    console.print("The model answers earn every mark.")
    warn(warnings, console)
    console.print(f"To hand out: {course.handout(assignment)}")
    if gradescope:
        from autograder.authoring.gradescope.packing import write_autograder

        console.print(*write_autograder(ledger, assignment), sep="\n")
    if course.students_with_work(assignment):
        console.print(f"To apply it to the work that is in: boneyard grade {assignment}")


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
    from autograder.authoring.creation import create_course
    from autograder.authoring.site.building import build_site, preview_server, require_room
    from autograder.course.folder import find_root
    from autograder.ledger.opening import open_course

    require_room(output.resolve())
    with ExitStack() as stack:
        server = stack.enter_context(preview_server(output, port)) if serve else None
        with TemporaryDirectory() as scratch:
            course = open_course() if find_root(Path()) else create_course(Path(scratch), 0)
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


def upgrade(
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would change, and change nothing.")
    ] = False,
) -> None:
    """Take this version's fixes to the lessons, and keep your own edits."""
    from autograder.authoring import upgrading
    from autograder.authoring.shipped import shipped_assignments
    from autograder.ledger.opening import open_course
    from tabletop.notebooks import id_of, text_of

    course = open_course()
    if dry_run:
        upgrades, backup = list(upgrading.plan_upgrade(course)), None
    else:
        upgrades, backup = upgrading.upgrade(course)
    for assignment, path, lesson, merged in upgrades:
        if merged.taken or merged.clashes:
            done = "to update" if dry_run else "updated"
            console.print(f"{assignment}/{path.name}: cells {done}: {merged.taken}")
        for cell in merged.clashes:
            name = id_of(cell) or printable(text_of(cell).strip().partition("\n")[0][:60])
            console.print(f"  We both changed “{name}”, so yours stays. Ours is in {lesson}")
    if not any(each.merged.taken for each in upgrades):
        console.print("There are no fixes to take.")
    elif backup:
        console.print(f"The notebooks as they were are in {backup}.")
    if not dry_run:
        for assignment in dict.fromkeys(each.assignment for each in upgrades):
            console.print(f"To give students this version: boneyard release {assignment}")
    have = {*course.assignments(), *(each.lesson.parent.name for each in upgrades)}
    for assignment in sorted(set(shipped_assignments()) - have):
        console.print(f"To add the assignment {assignment}: boneyard adopt --with {assignment}")


def demo(folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("boneyard-demo")) -> None:
    """Make a course folder with a synthetic class, and go through an instructor's week."""
    from autograder.authoring import demo
    from autograder.cli import summary
    from autograder.grader.whole_class import Options
    from autograder.ledger import opening
    from autograder.reports.class_report import write_report
    from autograder.reports.exports import ExportOptions, hand_back
    from autograder.reports.feedback import FeedbackPages

    course, name = demo.demo_course(folder), demo.ASSIGNMENT
    console.print(f"Released {course.handout(name)}. Every student here is synthetic.")
    with opening.opened(course, name) as ledger:
        summary.grade_aloud(ledger, name, Options([demo.download(ledger)]))
        summary.show_marks(ledger.standings(name))
        demo.mark_written_answers(ledger)
        console.print("\nAll but one student's written answers now get synthetic manual marks.")
        marked = (demo.summary(ledger, e) for e in ledger.standings(name) if e.total is not None)
        show_table("Final marks", ["Student", "Mark", "First cause of lost marks"], marked)
        summary.show_handed_back(hand_back(ledger, name, ExportOptions()))
        console.print(f"To mark the rest, run `boneyard mark {name}` in {course.root}.")
        console.print(f"Class report: {write_report(ledger, name)}")
        example = FeedbackPages(ledger, name).write(*ledger.standings(name, [demo.EXAMPLE]))
        console.print(f"One feedback page: {example}")
