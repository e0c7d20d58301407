import itertools

import pytest

from autograder.cli._opening import opened
from autograder.demo.work import Work
from autograder.grading.student import Grader
from tests.support.downloads import write_files


@pytest.fixture(scope="module")
def grade(pristine, tmp_path_factory):
    """Grades files as a hand-in of `dominoes`, without a gradebook."""
    with opened("dominoes", pristine.root) as it:
        assignment = it.assignment
    scratch, numbers = tmp_path_factory.mktemp("hand-ins"), itertools.count()

    def graded(work):
        files = work if isinstance(work, dict) else work.files()
        return grader.grade("ada", write_files(scratch / str(next(numbers)), files))

    with Grader(pristine, assignment) as grader:
        yield graded


@pytest.fixture
def work(pristine):
    return Work(pristine, "dominoes").solved()
