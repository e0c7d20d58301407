import shutil

import pytest

from autograder.course.folder import Course
from tests.support.marking import lab_course


@pytest.fixture(scope="session")
def graded_lab(tmp_path_factory):
    return lab_course(tmp_path_factory.mktemp("lab"))


@pytest.fixture
def lab(graded_lab, tmp_path):
    return Course.open(shutil.copytree(graded_lab.root, tmp_path / "cours d'été"))
