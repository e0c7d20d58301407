"""Extensions and times of handing in, through the commands."""

import os
from datetime import UTC, datetime

import pytest
from nbgrader.utils import parse_utc

from autograder.authoring.synthetic import Work
from autograder.ledger.facts import Upload
from autograder.ledger.lateness import time_of
from tests.support.commands import boneyard, configure, exported, hand_in, open_gradebook
from tests.support.downloads import download, write_files
from tests.support.intake import filled, roster, sheet

WORKSHEET = (
    "Identifier,Full name,Grade,Maximum Grade,Last modified (submission)\n"
    'Participant 501,Ada Example,,24,"{} November 2026, 8:30 PM"'
).format


@pytest.fixture
def right(course):
    configure(course, "c.LatePenalty.share_per_day = 0.1")
    boneyard(course, "due", "pig", "2026-11-06 23:59", "--zone", "Europe/London")
    return Work(course, "pig").solved(written=False).files()


def grade(course, lms, *attempts):
    path = download(course.root.parent / "x.zip", lms, *attempts)
    return boneyard(course, "grade", "pig", path, "--jobs", "1")


def totals(course):
    return [row["total"] for row in exported(course, "pig").values()]


def test_an_extension_goes_by_the_clock_on_the_wall_and_moves_with_the_date(course):
    roster(course, "id\nada\n")
    boneyard(course, "due", "pig", "2026-10-24 23:59", "--zone", "Europe/London")
    assert "26 Oct 2026, 23:59 GMT" in boneyard(course, "extend", "pig", "ada", "2")
    for due, until in [("2026-11-06", "2026-11-08 23:59"), ("2026-03-28", "2026-03-30 22:59")]:
        boneyard(course, "due", "pig", f"{due} 23:59")
        with open_gradebook(course) as book:
            assert book.find_submission("pig", "ada").duedate == datetime.fromisoformat(until)


@pytest.mark.parametrize(("lms", "as_folder"), [("blackboard", True), ("moodle", False)])
def test_a_repair_keeps_the_lms_id_and_time(course, tmp_path, right, lms, as_folder):
    work = Work(course, "pig").solved(written=False).replace("pig", ">=", ">").files()
    grade(course, lms, ("Ada Example", "501", 8, work))
    mended = right if as_folder else {"fixed.ipynb": right["06-pig-object.ipynb"]}
    path = write_files(tmp_path / "in", mended) / ("" if as_folder else "fixed.ipynb")
    boneyard(course, "grade", "pig", path, "--student", "501")
    if lms == "moodle":
        assert ",16.00," in filled(course, lms, WORKSHEET(8))[1]
    assert totals(course) == ["16"]
    with open_gradebook(course) as book:
        stored = book.find_submission("pig", "501").timestamp
    stamps = [
        parse_utc((each("501", "pig") / "timestamp.txt").read_text())
        for each in (course.submitted, course.autograded)
    ]
    assert stamps == [stored, stored] and stored.day == 8


@pytest.mark.long
def test_a_worksheet_and_a_download_from_different_days_give_no_mark(course, right):
    grade(course, "moodle", ("Ada Example", "501", 5, right))
    assert ",20.00," in filled(course, "moodle", WORKSHEET(5))[1]
    assert ",,24" in filled(course, "moodle", WORKSHEET(8))[1]
    grade(course, "moodle", ("Ada Example", "501", 8, {n: c + b"\n" for n, c in right.items()}))
    assert "older than their hand-in" in filled(course, "moodle", WORKSHEET(4), fails=True)
    assert ",16.00," in filled(course, "moodle", WORKSHEET(8))[1]
    grade(course, "moodle", ("Ada Example", "501", 9, {n: c + b"\n\n" for n, c in right.items()}))
    assert totals(course) == [""]


def test_newer_work_from_the_exchange_has_its_own_time(course, right):
    hand_in(course, "ada", right | {"timestamp.txt": b"2026-11-07 09:00:00.000000 UTC"}, "pig")
    boneyard(course, "grade", "pig")
    boneyard(course, "received", "pig", "ada", "2026-11-06 09:00")
    assert totals(course) == ["20"]
    hand_in(course, "ada", {"timestamp.txt": b"2026-11-08 09:00:00.000000 UTC"}, "pig")
    for _ in range(2):
        boneyard(course, "grade", "pig")
        assert totals(course) == ["16"]


def test_late_canvas_students_from_sheets(course, tmp_path, right):
    path = download(tmp_path / "x.zip", "canvas", *(("A", f"50{n}", 8, right) for n in (1, 2, 3)))
    os.utime(path, (saved := datetime(2026, 11, 9, 12, tzinfo=UTC).timestamp(), saved))
    boneyard(course, "grade", "pig", path, "--jobs", "1")
    bad = sheet(course, "id,days\n501,3\n509,1\n502,soon\n")
    printed = boneyard(course, "extend", "pig", "--sheet", bad, fails=True)
    assert "Row 3: There is no student '509'" in printed and "Row 4: 'soon'" in printed
    assert totals(course) == ["", "", ""]
    good = sheet(course, "Extensions\nID;Days;Until\n501;3;\n502;;2026-11-07\n503;;\n")
    assert "held: 502, 503." in boneyard(course, "extend", "pig", "--sheet", good)
    assert totals(course) == ["20", "", ""]
    times = sheet(course, "Student,Date,Time\n502,2026-11-08,09:00\n503,8 Nov 2026,9am\n")
    boneyard(course, "received", "pig", "--sheet", times)
    assert totals(course) == ["20", "18", "16"]


@pytest.mark.parametrize("text", ["2026-07-01 23:30:00", "2026-07-01 23:30:00.000000 UTC"])
def test_a_time_stamp_is_read_as_nbgrader_reads_it_whatever_the_courses_zone(text):
    assert time_of(Upload(time=text, is_stamp=True), "America/Chicago") == parse_utc(text)
