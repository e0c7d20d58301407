import itertools
from contextlib import contextmanager

import pytest

from autograder.cli._opening import opened
from autograder.demo.work import Work
from autograder.grading.student import Grader
from tests.support.downloads import write_files


@contextmanager
def grading(course, name, scratch):
    """A function that grades files as a hand-in, without a gradebook."""
    with opened(name, course.root) as it:
        assignment = it.assignment
    numbers = itertools.count()

    def graded(work):
        files = work if isinstance(work, dict) else work.files()
        return grader.grade("ada", write_files(scratch / str(next(numbers)), files))

    with Grader(course, assignment) as grader:
        yield graded


@pytest.fixture(scope="module")
def grade(pristine, tmp_path_factory):
    with grading(pristine, "dominoes", tmp_path_factory.mktemp("hand-ins")) as graded:
        yield graded


@pytest.fixture(scope="module")
def grade_pig(pristine, tmp_path_factory):
    with grading(pristine, "pig", tmp_path_factory.mktemp("hand-ins")) as graded:
        yield graded


@pytest.fixture
def work(pristine):
    return Work(pristine, "dominoes").solved()


@pytest.fixture
def pig(pristine):
    return Work(pristine, "pig").solved()
