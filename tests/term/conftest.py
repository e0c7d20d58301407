import shutil

import pytest

from autograder.course.folder import Course
from tests.support.commands import boneyard, hand_in
from tests.support.tiny import both, mark, tiny_course


@pytest.fixture(scope="session")
def released_tiny(tmp_path_factory):
    """No test may change it."""
    return tiny_course(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="session")
def marked_tiny(released_tiny, tmp_path_factory):
    root = shutil.copytree(released_tiny.root, tmp_path_factory.mktemp("marked") / "course")
    course = Course.open(root)
    hand_in(course, "ada", both(course), "tiny")
    boneyard(course, "grade", "tiny")
    mark(course, "ada", "double_why", 2, "Well put.")
    mark(course, "ada", "square_why", 1)
    return course


@pytest.fixture
def tiny(marked_tiny, tmp_path):
    """Ada has 7 of 8: all but one mark of `square_why`."""
    return Course.open(shutil.copytree(marked_tiny.root, tmp_path / "course"))
