"""For the commands that hand marks out, since a rubric can be edited in its notebook."""

from nbgrader.api import Gradebook

from autograder.cli._console import errors
from autograder.folder.assignment import Assignment
from autograder.folder.course import Course
from autograder.marking.rescoring import follow_rubrics


def apply_rubrics(course: Course, assignment: Assignment, book: Gradebook) -> None:
    if count := follow_rubrics(course, assignment, book):
        marks = f"{count} mark{'s' if count > 1 else ''}"
        errors.print(f"A rubric of {assignment.name} has changed, and {marks} with it.")
