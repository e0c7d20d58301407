"""An instructor's whole week, for each LMS."""

import csv
import zipfile
from pathlib import Path

import pytest

from autograder.authoring.synthetic import Work
from tests.support.commands import (
    boneyard,
    configure,
    exported,
    feedback_page,
    hand_in,
)
from tests.support.downloads import download

PEOPLE = {"501": "Ann Ok", "502": "Zoë Late", "503": "Re Sub", "504": "Cut Off", "505": "=No Show"}


@pytest.fixture
def week(course, tmp_path):
    def run(lms):
        rows = "".join(f"{id_},{name.replace(' ', ',')}\n" for id_, name in PEOPLE.items())
        (tmp_path / "roster.csv").write_text(f"id,first_name,last_name\n{rows}", encoding="utf-8")
        configure(course, "c.LatePenalty.share_per_day = 0.1")
        boneyard(course, "release", "pig")
        boneyard(course, "roster", tmp_path / "roster.csv")
        boneyard(course, "due", "pig", "2026-11-06 23:59", "--zone", "America/Chicago")
        right, blank = (
            Work(course, "pig").solved(written=False).files(),
            Work(course, "pig").files(),
        )
        cut = {"05-pig-loop.ipynb": right["05-pig-loop.ipynb"][:500]}
        first = [("501", 6, right), ("502", 8, right), ("503", 4, blank), ("504", 6, cut)]
        for attempts in (first, [*first[:2], ("503", 5, right), first[3]]):
            path = download(tmp_path / "x.zip", lms, *((PEOPLE[a[0]], *a) for a in attempts))
            printed = boneyard(course, "grade", "pig", path)
        assert "1 missing" in printed and "Missing: 505." in printed and "501" not in printed
        assert len(printed.splitlines()) < 20
        boneyard(course, "report", "pig")
        return course

    return run


def fill(course, lms, text):
    (course.root / "in.csv").write_text(text, encoding="utf-8")
    printed = boneyard(course, "export", "pig", "--to", lms, "--sheet", "in.csv", "-o", "out.csv")
    return (course.root / "out.csv").read_text(encoding="utf-8"), printed


def uploads(course):
    return zipfile.ZipFile(course.exported("pig-feedback.zip")).namelist()


def test_canvas(week):
    course = week("canvas")
    sheet = (
        "Student,ID,SIS User ID,SIS Login ID,Section,Pig (88),Essay (89)\n,,,,,Manual Posting,\n"
        "    Points Possible,,,,,12.00,5.00\n"
        '"Ok, Ann",501,001,a,S,{},4.5\n"Late, Zoë",502,002,z,S,{},\n'
        '"Sub, Re",503,003,r,S,EX,\n"Off, Cut",504,004,c,S,,\n"Show, =No",505,005,n,S,,EX\n'
    ).format
    filled, printed = fill(course, "canvas", sheet("", ""))
    marked = "Student,ID,SIS User ID,SIS Login ID,Section,Pig (88)\n    Points Possible,,,,,12.00\n"
    marked += '"Ok, Ann",501,001,a,S,10.00\n'
    assert filled == marked and "late policy" not in printed
    assert printed.count("needs attention") == 2 and "missing" in printed and "excused" in printed
    boneyard(course, "received", "pig", "502", "2026-11-08 09:00")
    filled, printed = fill(course, "canvas", sheet("", ""))
    assert filled == marked + '"Late, Zoë",502,002,z,S,8.00\n' and "late policy" in printed
    assert "zoëlate_LATE_502_9008_feedback.ipynb" in uploads(course)


def test_moodle(week):
    course = week("moodle")
    sheet = (
        "Identifier;Full name;Grade;Maximum Grade;Last modified (submission)\n"
        "Participant 501;Ann Ok;{};60,00;Friday, 6 November 2026, 4:10 PM\n"
        "Participant 502;Zoë Late;{};60,00;Sunday, 8 November 2026, 9:02 AM\n"
        "Participant 503;Re Sub;{};60,00;Thursday, 5 November 2026, 9:02 AM\n"
        "Participant 504;Cut Off;;60,00;-\nParticipant 505;=No Show;;60,00;-\n"
    ).format
    assert fill(course, "moodle", sheet("", "", ""))[0] == sheet("50,00", "40,00", "50,00")
    assert "Ann Ok_501_assignsubmission_file/feedback.html" in uploads(course)
    boneyard(course, "export", "pig", "--to", "moodle")
    with course.exported("pig-moodle.csv").open(encoding="utf-8") as made:
        assert [row["Grade"] for row in csv.DictReader(made)] == ["20.00", "16.00", "20.00", ""]


def test_blackboard(week):
    course = week("blackboard")
    assert [(row["status"], row["total"]) for row in exported(course, "pig").values()] == [
        ("graded", "20"),
        ("graded", "16"),
        ("graded", "20"),
        ("needs attention", ""),
        ("missing", ""),
    ]
    assert exported(course, "pig")["505"]["name"] == "'=No Show"
    boneyard(course, "extend", "pig", "502", "1")
    assert "late penalty is 2." in feedback_page(course, "502", "pig")
    boneyard(course, "due", "pig", "2026-11-09")
    assert exported(course, "pig")["502"]["total"] == "20"


def test_with_no_penalty_set_late_work_exports_as_usual(course, tmp_path):
    files = Work(course, "pig").solved(written=False).files()
    boneyard(course, "grade", "pig", download(tmp_path / "x.zip", "canvas", ("A", "501", 8, files)))
    assert exported(course, "pig")["501"]["total"] == "20"


def test_the_exchanges_time_stamp_counts(course):
    configure(course, "c.LatePenalty.share_per_day = 0.25")
    stamp = {"timestamp.txt": b"2026-11-07 00:30:00.000000 UTC"}
    hand_in(course, "ada", Work(course, "pig").solved(written=False).files() | stamp, "pig")
    boneyard(course, "due", "pig", "2026-11-06 23:59+00:00")
    boneyard(course, "grade", "pig")
    assert exported(course, "pig")["ada"]["total"] == "15"


@pytest.mark.wide
def test_the_demonstration_ends_with_two_pages_and_can_be_run_again(tmp_path):
    for _ in range(2):
        *_, report, feedback = boneyard(tmp_path, "demo").splitlines()
        assert "What to teach again" in Path(report.partition(": ")[2]).read_text(encoding="utf-8")
        assert "54 out of 58" in Path(feedback.partition(": ")[2]).read_text(encoding="utf-8")
