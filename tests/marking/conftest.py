"""An instructor's ordinary nbgrader assignment, `lab`, with a small class that is graded once."""

import json
import shutil

import pytest

from autograder.folder.course import Course
from tests.support.commands import boneyard, hand_in
from tests.support.marking import LAB_CLASS, lab_source, lab_work


@pytest.fixture(scope="session")
def graded_lab(pristine, tmp_path_factory):
    root = tmp_path_factory.mktemp("lab")
    for name in ("boneyard.toml", "nbgrader_config.py"):
        shutil.copy(pristine.root / name, root)
    course = Course.open(root)
    course.source("lab").mkdir(parents=True)
    (course.source("lab") / "one.ipynb").write_text(json.dumps(lab_source()), encoding="utf-8")
    boneyard(course, "release", "lab")
    for student, answer in LAB_CLASS.items():
        hand_in(course, student, lab_work(course, answer, student), "lab")
    hand_in(course, "fay", {"fay's work.pdf": b"%PDF"}, "lab")
    boneyard(course, "grade", "lab", "--jobs", 1)
    return course


@pytest.fixture
def lab(graded_lab, tmp_path):
    return Course.open(shutil.copytree(graded_lab.root, tmp_path / "cours d'été"))
