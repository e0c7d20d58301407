"""Takes hand-ins in without grading them."""

from autograder.course.files import by_name
from autograder.intake.taking import Hints, take_in
from autograder.ledger.copies import commit, write_folders
from autograder.ledger.database import Ledger
from tests.support.commands import boneyard, ledger_of


def take(course, *paths, **hints):
    with ledger_of(course, "pig") as ledger:
        intake = take_in(ledger, "pig", paths, Hints(**hints))
        commit(ledger, ["pig"])
        write_folders(ledger, "pig")
    return intake


def upload_of(course, student):
    work = Ledger(course).record.work("pig", student)
    return work.upload(work.current)


def partners(course):
    record = Ledger(course).record
    return {s: found for s in record.with_work("pig") if (found := record.partners("pig", s))}


def earlier_files(course, student):
    """Of the attempts that a lesson would be carried over from, newest first."""
    ledger = Ledger(course)
    work = ledger.record.work("pig", student)
    return [
        {name: ledger.store.read(each) for name, each in attempt.files.items()}
        for attempt in work.with_earlier(work.current)[1:]
    ]


def contents(folder):
    """Less the time stamps."""
    return {n: p.read_bytes() for n, p in by_name(folder).items() if p.name != "timestamp.txt"}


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
