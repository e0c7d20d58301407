"""Runs the commands on a course, and reads back what they left."""

import csv
import io
import json
import os
import subprocess
import sys
import sysconfig
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

import pytest
from nbgrader.api import Gradebook

from autograder.authoring.release import release
from autograder.cli import main
from autograder.ledger.database import Ledger
from autograder.ledger.opening import open_course, opened
from tabletop.notebooks import id_of
from tests.support.downloads import write_files

SCRIPTS = Path(sysconfig.get_path("scripts"))
# With these, `nbgrader` does its own work even on what Boneyard has released or graded.
STOCK = (
    "--GenerateAssignment.exporter_class=nbconvert.NotebookExporter",
    "--Autograde.exporter_class=nbconvert.NotebookExporter",
    "--GenerateFeedback.exporter_class=nbconvert.HTMLExporter",
)
REPOSITORY = Path(__file__).parents[2]


def boneyard(course, *arguments, fails=False):
    """Everything that the command printed. It runs in this process, to save starting Python.

    With `fails=None`, it may fail or not.
    """
    printed = io.StringIO()
    with (
        chdir(course if isinstance(course, Path) else course.root),
        patch.object(sys, "argv", ["boneyard", *map(str, arguments)]),
        redirect_stdout(printed),
        redirect_stderr(printed),
        pytest.raises(SystemExit) as stop,
    ):
        main()
    assert fails in (None, bool(stop.value.code)), printed.getvalue()
    return printed.getvalue()


def nbgrader(folder, *arguments, fails=False):
    path = {"PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"}
    command = [SCRIPTS / "nbgrader", *arguments]
    done = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | path,
        capture_output=True,
        encoding="utf-8",
    )
    assert bool(done.returncode) == fails, done.stderr
    return done.stdout + done.stderr


def open_gradebook(course):
    """Through nbgrader's own API, as Formgrader and an instructor's scripts do."""
    course_id = course.config.CourseDirectory.get("course_id", "default_course")
    return Gradebook(f"sqlite:///{course.gradebook}", course_id)


def ledger_of(course, *assignments):
    """As the next command would find it."""
    return opened(open_course(course.root), *assignments)


def standing_of(course, student, assignment):
    with ledger_of(course, assignment) as ledger:
        return ledger.standings(assignment, [student])[0]


def result_of(course, student, assignment):
    return Ledger(course).result(standing_of(course, student, assignment).examined)


def release_unproved(course, assignment):
    with ledger_of(course, assignment) as ledger:
        release(ledger, assignment, prove=False)


def hand_in(course, student, work, assignment="dominoes"):
    files = work if isinstance(work, dict) else work.files()
    return write_files(course.submitted(student, assignment), files)


def auto_scores(course, student, assignment="dominoes"):
    with open_gradebook(course) as book:
        notebooks = book.find_submission(assignment, student).notebooks
        return {grade.name: grade.auto_score for each in notebooks for grade in each.grades}


def mark_by_hand(course, student, notebook, cell, score, comment=None, assignment="dominoes"):
    """As Formgrader does it."""
    with open_gradebook(course) as book:
        grade = book.find_grade(cell, notebook, assignment, student)
        grade.manual_score, grade.needs_manual_grade = score, False
        if comment:
            book.find_comment(cell, notebook, assignment, student).manual_comment = comment
        book.db.commit()


def exported(course, assignment="dominoes"):
    """The rows of a fresh plain export, by student."""
    boneyard(course, "export", assignment)
    text = course.exported(f"{assignment}-marks.csv").read_text(encoding="utf-8-sig")
    return {row["student"]: row for row in csv.DictReader(io.StringIO(text))}


def feedback_page(course, student, assignment="dominoes"):
    (page,) = course.feedback(student, assignment).glob("*.html")
    return page.read_text(encoding="utf-8")


def configure(course, *lines):
    with (course.root / "nbgrader_config.py").open("a", encoding="utf-8") as settings:
        settings.write("\n" + "\n".join(lines) + "\n")


def edit_source(course, notebook, change):
    """`change` is given the notebook's cells, and a function that finds one by its id."""
    (path,) = course.root.glob(f"source/*/{notebook}.ipynb")
    content = json.loads(path.read_bytes())
    cells = content["cells"]
    change(cells, lambda name: next(cell for cell in cells if id_of(cell) == name))
    path.write_text(json.dumps(content), encoding="utf-8")


def add_test(course, notebook, name, source, points=1):
    marks = {"grade": True, "grade_id": name, "locked": True, "points": points}
    metadata = {"nbgrader": marks | {"schema_version": 3, "solution": False, "task": False}}
    cell = {"cell_type": "code", "id": name, "metadata": metadata, "source": source}
    edit_source(
        course,
        notebook,
        lambda cells, _: cells.append(cell | {"outputs": [], "execution_count": None}),
    )


def keep_only(course, notebook):
    """Drop the other lessons of this one's assignment, which makes stock grading quicker."""
    (path,) = course.root.glob(f"source/*/{notebook}.ipynb")
    for other in set(path.parent.glob("*.ipynb")) - {path}:
        other.unlink()
    boneyard(course, "release", path.parent.name)
