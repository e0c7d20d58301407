"""`boneyard demo`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli._console import console, show_table
from autograder.cli.export import show_handed_back

commands = typer.Typer()


@commands.command()
def demo(folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("boneyard-demo")) -> None:
    """Make a course folder with a synthetic class, and go through an instructor's week."""
    from autograder.cli._grading_run import run_grading
    from autograder.cli._opening import opened
    from autograder.cli._summary import show_marks
    from autograder.demo import week
    from autograder.export.handing_back import ExportOptions, hand_back
    from autograder.grading.standings import standings
    from autograder.pages.feedback import write_feedback
    from autograder.pages.report import write_report

    course = week.demo_course(folder)
    console.print(f"Released {course.handout(week.ASSIGNMENT)}. Every student here is synthetic.")
    with opened(week.ASSIGNMENT, course.root) as it:
        run_grading(it, [week.download(*it)])
        show_marks(standings(*it))
        week.mark_written_answers(it.assignment, it.book)
        console.print("\nAll but one student's written answers now get synthetic manual marks.")
        everyone = standings(*it)
        marked = (week.summary(each) for each in everyone if each.total is not None)
        show_table("Final marks", ["Student", "Mark", "First cause of lost marks"], marked)
        show_handed_back(hand_back(*it, ExportOptions()))
        console.print(f"To mark the rest, run `boneyard mark {week.ASSIGNMENT}` in {course.root}.")
        example = next(each for each in everyone if each.student == week.EXAMPLE)
        console.print(f"Class report: {write_report(it.course, it.assignment, everyone)}")
        console.print(f"One feedback page: {write_feedback(it.course, it.assignment, example)}")
