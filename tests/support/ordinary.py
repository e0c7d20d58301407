"""Writes a small nbgrader course that owes nothing to Boneyard."""

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

ANSWER = "def double(n):\n    ### BEGIN SOLUTION\n    return 2 * n\n    ### END SOLUTION"


def graded(source, name, points=None, solution=False):
    marks = {"grade": points is not None, "grade_id": name, "locked": not solution}
    marks |= {"schema_version": 3, "solution": solution, "task": False}
    marks |= {} if points is None else {"points": points}
    return new_code_cell(source, metadata={"nbgrader": marks})


def write_notebook(path, *cells, kernel="python3"):
    path.parent.mkdir(parents=True, exist_ok=True)
    spec = {"display_name": "Python 3", "language": "python", "name": kernel}
    nbformat.write(new_notebook(cells=list(cells), metadata={"kernelspec": spec}), path)


def ordinary_course(root, *settings, source="source", test="assert double(2) == 4"):
    """One assignment, ps1, under a header."""
    write_notebook(root / source / "header.ipynb", new_markdown_cell("Our own header"))
    cells = graded(ANSWER, "double", solution=True), graded(test, "doubling", points=2)
    write_notebook(root / source / "ps1/problem.ipynb", *cells)
    lines = ["c = get_config()", f"c.IncludeHeaderFooter.header = '{source}/header.ipynb'"]
    (root / "nbgrader_config.py").write_text("\n".join([*lines, *settings, ""]), encoding="utf-8")
    return root
