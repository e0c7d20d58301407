"""`boneyard upgrade`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli._console import console, printable

commands = typer.Typer()


@commands.command()
def upgrade(
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would change, and change nothing.")
    ] = False,
) -> None:
    """Take this version's fixes to the lessons, and keep your own edits."""
    from autograder.folder.course import Course
    from autograder.release import upgrading
    from autograder.release.shipped import shipped_assignments
    from tabletop.notebooks import id_of, text_of

    course = Course.open(Path())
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
