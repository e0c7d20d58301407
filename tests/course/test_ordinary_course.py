"""An nbgrader course that is adopted gets stock's marks, and stock's outputs for its markers."""

import json
import re
import shutil
import subprocess
import sys
from importlib.resources import files as files_of
from pathlib import Path

import nbformat
import pytest

from autograder.course.folder import Course
from tabletop.notebooks import id_of
from tests.grading.test_ordinary_python import ORDINARY, SET_UP
from tests.support.against_stock import COMPARED
from tests.support.commands import (
    REPOSITORY,
    boneyard,
    exported,
    nbgrader,
)
from tests.support.downloads import write_files
from tests.support.numpy_course import (
    ANSWERS,
    PLOT,
    filled_in,
    gradebook,
    numpy_course,
    prose,
    richer_cells,
    stored_scores,
)
from tests.support.ordinary import graded, write_notebook

RIGHT = ANSWERS | {"plot": PLOT, "why": "It smooths."}
CLASS = {
    "right": RIGHT,
    "mixed": RIGHT
    | {
        "q1": ANSWERS["q1"].replace("return", "print(1, file=__import__('sys').stderr); return"),
        "q2": ANSWERS["q2"].replace("valid", "same"),
        "q3": f"raise NotImplementedError()\n{ANSWERS['q3']}",
        "plot": "plt.hist(rain)\nplt.show()\n1 / 0",
    },
    "own ways": RIGHT | {"days = 2": "days = 40", "t3": "pass", "plot": "frame.plot();"},
}


def outputs(root, student):
    """What a marker sees under the plot's cell."""
    notebook = json.loads((root / "autograded" / student / "rain/rain.ipynb").read_bytes())
    nbformat.validate(notebook)
    (cell,) = (
        each for each in nbformat.reads(json.dumps(notebook), 4).cells if id_of(each) == "plot"
    )
    return [(o.output_type, o.get("text"), o.get("ename"), o.get("data")) for o in cell.outputs]


def ordinary_python(*names):
    """A test cell for each."""
    yield graded(SET_UP, "python")
    for name in (each.replace(" ", "_") for each in names):
        *lines, last = ORDINARY[name.replace("_", " ")].split("\n")
        yield graded("\n".join([*lines, f"assert {last}  # free marks"]), name, 1)


@pytest.mark.wide
def test_a_course_that_is_part_graded_and_then_adopted(tmp_path):
    cells = ordinary_python("pool", "subprocess", "chmod", "script")
    root = numpy_course(tmp_path / "ours", *richer_cells(), *cells)
    write_notebook(root / "source/rain/essay.ipynb", prose("Storms.", "why", 4))
    nbgrader(root, "generate_assignment", "rain")
    for student, answers in CLASS.items():
        files = {"rain.ipynb": filled_in(root / "release/rain/rain.ipynb", answers)}
        if student == "right":
            files["essay.ipynb"] = filled_in(root / "release/rain/essay.ipynb", {"why": "Floods."})
        write_files(root / "submitted" / student / "rain", files)
    nbgrader(root, "autograde", "rain", "--student", "right")
    with gradebook(root) as book:
        for lesson, cell, score in [("rain", "why", 1.5), ("rain", "plot", 3), ("essay", "why", 4)]:
            grade = book.find_grade(cell, lesson, "rain", "right")
            grade.manual_score, grade.needs_manual_grade = score, False
        book.db.commit()
    stock = shutil.copytree(root, tmp_path / "stock")
    nbgrader(stock, "autograde", "rain")

    boneyard(root, "adopt")
    assert "left out" not in boneyard(root, "grade", "rain")
    assert stored_scores(root) == stored_scores(stock)
    for student in CLASS:
        assert outputs(root, student) == outputs(stock, student)
        assert any("image/png" in (data or {}) for *_, data in outputs(root, student))
    rows = exported(Course(root), "rain")
    assert (rows["right"]["status"], rows["right"]["total"]) == ("graded", "23.5")
    assert {rows[student]["status"] for student in ("mixed", "own ways")} == {
        "waiting for manual marks"
    }
    assert stored_scores(root)["mixed"]["rain", "t4"] == 1


def same_marks_after_adoption(root, name):
    """Gives the status of each student."""
    stock = shutil.copytree(root, root.with_name("stock"))
    nbgrader(stock, "autograde", name)
    boneyard(root, "adopt")
    boneyard(root, "grade", name)
    assert stored_scores(root, name) == stored_scores(stock, name) != {}
    return {student: row["status"] for student, row in exported(Course(root), name).items()}


@pytest.mark.wide
def test_all_of_ordinary_python_gets_nbgraders_marks(tmp_path):
    # These three do in the sandbox what they cannot in a kernel, or the other way about.
    names = ORDINARY.keys() - {"stdin", "no setuid", "fork"}
    write_notebook(tmp_path / "ours/source/ps1/a.ipynb", *ordinary_python(*sorted(names)))
    nbgrader(root := tmp_path / "ours", "generate_assignment", "ps1")
    shutil.copytree(root / "release/ps1", root / "submitted/ada/ps1")
    assert same_marks_after_adoption(root, "ps1") == {"ada": "graded"}
    assert {*stored_scores(root, "ps1")["ada"].values()} == {1}


@pytest.mark.wide
def test_the_course_in_nbgraders_manual_gets_its_marks(tmp_path):
    guide, root = files_of("nbgrader") / "docs/source/user_guide", tmp_path / "ours"
    for folder in ("source", "submitted"):
        shutil.copytree(guide / folder, root / folder)
    nbgrader(root, "generate_assignment", "ps1")
    assert "needs attention" not in same_marks_after_adoption(root, "ps1").values()


@pytest.mark.wide
@pytest.mark.parametrize(
    ("source", "hand_ins"),
    [
        ("submitted-unchanged", "submitted-*"),
        ("autotest-simple", "autotest-simple-*"),
        ("autotest-hashed", "autotest-hashed-*"),
        ("autotest-hidden", "autotest-hidden-*"),
        ("autotest-multi", "autotest-multi-*"),
    ],
)
def test_nbgraders_own_samples_get_its_marks(tmp_path, source, hand_ins):
    samples, root = files_of("nbgrader") / "tests/apps/files", tmp_path / "ours"
    files = {f"submitted/{each.stem}/ps1/p1.ipynb": each for each in samples.glob(hand_ins)}
    files["source/ps1/p1.ipynb"] = samples / f"{source}.ipynb"
    files["autotests.yml"] = samples / "autotests.yml"
    write_files(root, {name: path.read_bytes() for name, path in files.items()})
    nbgrader(root, "generate_assignment", "ps1")
    same_marks_after_adoption(root, "ps1")


@pytest.mark.wide
@pytest.mark.parametrize(
    "module",
    [*sorted(REPOSITORY.glob("tests/grading/test_plain_*.py")), "tests/course/test_adopting.py"],
    ids=lambda module: Path(module).stem,
)
def test_the_suites_plain_notebooks_get_nbgraders_marks(module):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "tests.support.against_stock", module]
    done = subprocess.run(command, cwd=REPOSITORY, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout
    print(*done.stdout.splitlines()[-3:], sep="\n")
    assert int(re.search(rf"(\d+) {COMPARED}", done.stdout)[1])
