"""An nbgrader course that is adopted gets stock's marks, and stock's outputs for its markers."""

import json
import shutil

import nbformat
import pytest

from autograder.course.folder import Course
from tabletop.notebooks import id_of
from tests.support.commands import (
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
from tests.support.ordinary import write_notebook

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


@pytest.mark.long
def test_a_course_that_is_part_graded_and_then_adopted(tmp_path):
    root = numpy_course(tmp_path / "ours", *richer_cells())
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
    assert (rows["right"]["status"], rows["right"]["total"]) == ("graded", "19.5")
    assert {rows[student]["status"] for student in ("mixed", "own ways")} == {
        "waiting for manual marks"
    }
    assert stored_scores(root)["mixed"]["rain", "t4"] == 1
