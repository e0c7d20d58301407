import shutil

import pytest

from autograder.authoring.shipped import copy_in
from autograder.course.folder import KIT, Course, bundled, write_marker
from tests.support.commands import release_unproved


@pytest.fixture
def course(pig_alone, tmp_path):
    """With `pig` alone, which makes it much quicker to copy."""
    return Course.open(shutil.copytree(pig_alone, tmp_path / "cours d'été"))


@pytest.fixture(scope="session")
def pig_alone(tmp_path_factory):
    root = tmp_path_factory.mktemp("pig")
    shutil.copyfile(bundled("nbgrader_config.py"), root / "nbgrader_config.py")
    write_marker(root, seed=0)
    copy_in(course := Course.open(root), ["pig"])
    release_unproved(course, "pig")
    shutil.rmtree(course.source("pig") / KIT)
    return root
