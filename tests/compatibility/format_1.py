"""Opens what release 024311a made. make_format_1.py says what that is.

The tests in this folder hold that release's promises, so they use only what is public: the
commands, the public names, nbgrader's API and files on disk. They match no wording.
"""

import csv
import tarfile
from pathlib import Path
from urllib.parse import unquote

from nbgrader.api import Gradebook

from tests.support.commands import boneyard

HERE = Path(__file__).parent


def unpack(folder, name="format_1"):
    with tarfile.open(HERE / f"{name}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


def read_marks(path):
    """The rows of a plain export, by student. The id `a+b` may be written as `a%2Bb`."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    by_student = {unquote(row.pop("student")): row for row in rows}
    assert len(by_student) == len(rows)
    return by_student


def stored_marks(top, name):
    """What that release exported, less the notes, whose wording is free."""
    rows = read_marks(top / "expected" / f"{name}.csv")
    return {who: {k: v for k, v in row.items() if k != "notes"} for who, row in rows.items()}


def exported_marks(top, assignment):
    """Today's export, in the columns of `stored_marks`."""
    boneyard(top / "course", "export", assignment, "--to", "csv", "-o", top / "today.csv")
    columns = stored_marks(top, assignment)["ada"]
    rows = read_marks(top / "today.csv")
    return {who: {column: row[column] for column in columns} for who, row in rows.items()}


def gradebook(course):
    return Gradebook(f"sqlite:///{course / 'gradebook.db'}", "boneyard")


def auto_scores(course, student, assignment, notebook):
    with gradebook(course) as book:
        grades = book.find_submission_notebook(notebook, assignment, student).grades
        return {grade.name: grade.auto_score for grade in grades}


def cell_id(cell):
    return cell["metadata"].get("nbgrader", {}).get("grade_id", "")
