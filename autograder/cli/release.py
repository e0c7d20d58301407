"""`boneyard release`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli._arguments import AssignmentName
from autograder.cli._console import console, errors

commands = typer.Typer()


@commands.command()
def release(
    assignment: AssignmentName,
    drop_marks: Annotated[
        bool, typer.Option("--drop-marks", help="Remove cells even if they have manual marks.")
    ] = False,
) -> None:
    """Generate an assignment again after edits, prove it, and pack the students' zip."""
    from autograder.folder.course import Course
    from autograder.release import generation
    from autograder.sandbox.limits import RunLimits
    from autograder.sandbox.runner import unprotected

    course = Course.open(Path())
    course.require(assignment)
    if warning := unprotected(RunLimits(config=course.config)):
        errors.print(warning, style="yellow")
    console.print(f"Generating {assignment}, and grading its model answers …")
    warnings = generation.release(course, assignment, drop_marks=drop_marks)
    console.print("The model answers earn every mark.")
    for warning in warnings:
        console.print(warning, style="yellow")
    console.print(f"To hand out: {course.handout(assignment)}")
    if course.students_with_work(assignment):
        console.print(f"To apply it to the work that is in: boneyard grade {assignment}")
