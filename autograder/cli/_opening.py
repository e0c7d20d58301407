"""What every command inside a course folder starts with."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from nbgrader.api import Gradebook

from autograder.folder.assignment import Assignment
from autograder.folder.course import Course
from autograder.folder.gradebook import exclusive, open_gradebook
from autograder.folder.released import read_assignment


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
