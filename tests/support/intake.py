"""Takes hand-ins in without grading them."""

from autograder.cli._opening import opened
from autograder.files import files_under
from autograder.intake.taking import Hints, take_in
from tests.support.commands import boneyard


def take(course, *paths, **hints):
    with opened("pig", course.root) as it:
        return take_in(*it, paths, Hints(**hints))


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in files_under(folder)}


def handed_in(course):
    """Each student's `a.ipynb`, as text."""
    students = course.students_with_work("pig")
    return {s: (course.submitted(s, "pig") / "a.ipynb").read_text("utf-8") for s in students}


def sheet(course, text, name="sheet.csv"):
    (path := course.root.parent / name).write_text(text, encoding="utf-8")
    return path


def roster(course, text, **expected):
    return boneyard(course, "roster", sheet(course, text), **expected)


def filled(course, lms, text, **expected):
    """The lines of the LMS's sheet after an export, or what was printed if it fails."""
    out = course.root.parent / "out.csv"
    given = "--to", lms, "--sheet", sheet(course, text), "-o", out
    printed = boneyard(course, "export", "pig", *given, **expected)
    return printed if expected else out.read_text(encoding="utf-8").splitlines()
