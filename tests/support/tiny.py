"""A course with one tiny assignment, `tiny`, that is quick to release and to grade.

Its lessons, `double` and `square`, each have a function of that name, a test worth 2
(`double-works`) and a written question worth 2 (`double_why`).
"""

import json
import shutil

from nbformat import v4

from autograder.course.folder import Course, bundled, write_marker
from tabletop.notebooks import id_of
from tests.support.commands import boneyard, edit_source, mark_by_hand
from tests.support.downloads import write_files

RIGHT = {"double": "n + n", "square": "n * n"}
LESSONS = list(RIGHT)


def tiny_course(root, assignments=("tiny",)):
    for assignment in assignments:
        sources = {f"{name}.ipynb": v4.writes(_lesson(name)).encode() for name in LESSONS}
        write_files(root / "source" / assignment, sources)
    shutil.copyfile(bundled("nbgrader_config.py"), root / "nbgrader_config.py")
    write_marker(root, seed=1)
    for assignment in assignments:
        boneyard(root, "release", assignment)
    return Course.open(root)


def answered(course, lesson, right=True, why="Because.", assignment="tiny"):
    """A lesson's file, by its name. With `why=None` the question is left untouched."""
    notebook = json.loads((course.release(assignment) / f"{lesson}.ipynb").read_bytes())
    cells = {id_of(cell): cell for cell in notebook["cells"]}
    cells[lesson]["source"] = f"def {lesson}(n):\n    return {RIGHT[lesson] if right else 'n'}"
    if why is not None:
        cells[f"{lesson}_why"]["source"] = why
    return {f"{lesson}.ipynb": json.dumps(notebook).encode()}


def both(course, **how):
    return answered(course, "double", **how) | answered(course, "square", **how)


def mark(course, student, cell, score, comment=None, assignment="tiny"):
    mark_by_hand(course, student, cell[:6], cell, score, comment, assignment)


def set_points(course, cell, points):
    """In the source alone."""
    edit_source(
        course, cell[:6], lambda _, find: find(cell)["metadata"]["nbgrader"].update(points=points)
    )


def _lesson(name):
    def tags(cell, **given):
        flags = {"grade": False, "locked": False, "solution": False, "task": False}
        return {
            "id": cell,
            "metadata": {"nbgrader": flags | given | {"grade_id": cell, "schema_version": 3}},
        }

    answer = (
        f"def {name}(n):\n    ### BEGIN SOLUTION\n    return {RIGHT[name]}\n    ### END SOLUTION"
    )
    test = f"n = 3\nassert {name}(n) == {RIGHT[name]}"
    cells = [
        v4.new_markdown_cell(f"# How to {name} a number", id=f"{name}-title"),
        v4.new_code_cell(answer, **tags(name, solution=True)),
        v4.new_code_cell(test, **tags(f"{name}-works", grade=True, locked=True, points=2)),
        v4.new_markdown_cell(
            "A model answer.", **tags(f"{name}_why", solution=True, grade=True, points=2)
        ),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
