import itertools
from contextlib import contextmanager

import pytest

from autograder.authoring.synthetic import Work
from autograder.course.files import by_name
from autograder.grader.student import Grader
from autograder.ledger.database import Ledger
from autograder.rebuild.hand_in import HandInFiles
from tests.support.downloads import write_files


@contextmanager
def grading(course, name, scratch):
    """A function that grades files as a hand-in, without a gradebook."""
    ledger = Ledger(course)
    others = [ledger.release(each) for each in ledger.record.releases if each != name]
    numbers = itertools.count()

    def graded(work):
        files = work if isinstance(work, dict) else work.files()
        return grader.grade(
            HandInFiles("ada", [by_name(write_files(scratch / str(next(numbers)), files))])
        )

    with Grader(course, ledger.release(name), others) as grader:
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
