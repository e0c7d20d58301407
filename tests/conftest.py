import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from autograder.authoring.creation import create_course
from autograder.course.folder import Course
from autograder.grader.examiner import Examiner
from autograder.sandbox.runner import Sandbox

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def pristine(tmp_path_factory):
    """A course that no test may change."""
    return create_course(tmp_path_factory.mktemp("pristine"), seed=0)


@pytest.fixture
def course(pristine, tmp_path):
    return Course.open(shutil.copytree(pristine.root, tmp_path / "cours d'été"))


@pytest.fixture(scope="session")
def examiner():
    with Sandbox() as sandbox:
        yield Examiner(sandbox)


@pytest.fixture
def no_search(monkeypatch):
    """For a test that no repair bears on, since the search takes most of its time."""
    monkeypatch.setattr("autograder.grader.examiner.search", lambda *_, **__: None)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI nothing is skipped: a test that cannot run there fails."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
    return report
