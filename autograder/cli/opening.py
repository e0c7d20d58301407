"""What every command inside a course folder starts with."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from nbgrader.api import Gradebook

from autograder.course.assignment import Assignment
from autograder.course.folder import Course
from autograder.course.gradebook import exclusive, open_gradebook
from autograder.course.released import read_assignment


class Opened(NamedTuple):
    course: Course
    assignment: Assignment
    book: Gradebook


@contextmanager
def opened(assignment: str, folder: Path = Path()) -> Iterator[Opened]:
    course = Course.open(folder)
    course.require(assignment)
    with exclusive(course), open_gradebook(course) as book:
        yield Opened(course, read_assignment(course, assignment, book), book)
