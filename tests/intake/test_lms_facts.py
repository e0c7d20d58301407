"""What only the LMS knows counts, and the sheet that goes back can harm none of its other marks."""

import csv
import shutil
from functools import partial

import pytest

from autograder.authoring.synthetic import Work
from autograder.course.folder import Course
from tests.support.commands import boneyard, configure, exported, mark_by_hand
from tests.support.downloads import download, write_files
from tests.support.intake import filled, handed_in, partners, roster, sheet, take

WORKSHEET = (
    "Identifier,Full name,Status,Group,Grade,Maximum Grade,Last modified (submission)\n"
    'Participant 501,Ada Example,"{}",Default group,,24,"Wednesday, 11 November 2026, 8:30 PM"\n'
    "Participant 502,Bo Test,No submission,Default group,,24,-"
).format


@pytest.fixture
def right(course):
    return Work(course, "pig").solved(written=False).files()


@pytest.fixture(scope="module")
def graded_from_moodle(pig_alone, tmp_path_factory):
    course = Course.open(shutil.copytree(pig_alone, tmp_path_factory.mktemp("moodle") / "course"))
    roster(course, "id,name,email\nada,Ada Example,a@example.org\n")
    configure(course, "c.LatePenalty.share_per_day = 0.1")
    boneyard(course, "due", "pig", "2026-11-06 23:59", "--zone", "Europe/London")
    sent = "Ada Example", "501", 5, Work(course, "pig").solved(written=False).files()
    boneyard(course, "grade", "pig", download(course.root.parent / "x.zip", "moodle", sent))
    return course.root


@pytest.fixture
def from_moodle(graded_from_moodle, tmp_path):
    """Ada has 20 marks, and each day after 6 November costs 2."""
    return Course.open(shutil.copytree(graded_from_moodle, tmp_path / "course"))


def moodle_mark(course, status, day=11, number=501, **expected):
    text = WORKSHEET(status).replace("Wednesday, 11", str(day)).replace("501", str(number))
    text = text.replace("Group", "Email address").replace("Default group", "a@example.org", 1)
    lines = filled(course, "moodle", text, **expected)
    return lines if expected else next(csv.DictReader(lines))["Grade"]


@pytest.mark.parametrize(
    ("status", "mark"),
    [
        ("Submitted for grading - 4 days 20 hours late", "10.00"),
        (
            "Submitted for grading - Extension granted until: Friday, 13 November 2026, 11:59 PM",
            "20.00",
        ),
        (
            "Abgegeben - Verlängertes Abgabeende bis: Dienstag, 10. November 2026, 23:59",
            "18.00",
        ),
        ("Draft (not submitted)", ""),
        ("Entwurf (nicht abgegeben)", ""),
    ],
)
def test_moodles_extensions_and_drafts_count_but_not_its_default_group(from_moodle, status, mark):
    rows = csv.DictReader(filled(from_moodle, "moodle", WORKSHEET(status)))
    assert [row["Grade"] for row in rows] == [mark, ""] and partners(from_moodle) == {}


def test_a_scale_is_refused_by_name(course):
    scale = 'Identifier,Full name,Grade,Scale\nParticipant 501,Ada Example,,"Fail\nPass"'
    assert "marked on a scale" in filled(course, "moodle", scale, fails=True)


def test_blackboard_gets_its_usernames_and_no_other_column(course, tmp_path, right):
    boneyard(
        course,
        "grade",
        "pig",
        download(tmp_path / "x.zip", "blackboard", ("", "aexample", 5, right)),
    )
    assert exported(course, "pig")["aexample"]["Username"] == "aexample"
    heading = "Last Name,Username,Essay [Total Pts: 5 Score] |8,Pig [Total Pts: 48 Score] |9"
    assert filled(course, "blackboard", f"{heading}\nExample,aexample,4,\nTest,bo,3,7") == [
        "Last Name,Username,Pig [Total Pts: 48 Score] |9",
        "Example,aexample,40.00",
    ]


def test_canvas_has_no_test_student_and_totals_carry_the_sis_id_and_section(
    course, tmp_path, right
):
    listed = 'Student,ID,SIS User ID,SIS Login ID,Section\n"Example, Ada",501,00412,ada,B2\n'
    roster(course, f'{listed}"Student, Test",999,,{"c0ffee12" * 5},B2\n')
    boneyard(
        course,
        "grade",
        "pig",
        download(tmp_path / "x.zip", "canvas", ("Ada Example", "501", 5, right)),
    )
    boneyard(course, "totals")
    (row,) = csv.DictReader(course.exported("totals.csv").read_text("utf-8-sig").splitlines())
    assert (row["sis_id"], row["section"], row["total"]) == ("00412", "B2", "20")


def test_the_attempt_that_the_lms_holds_as_current_counts(course, tmp_path):
    def export(day, text, history):
        entry = "submission_{0}:\n  :submitters:\n  - :sid: '105'\n"
        entry += "  :created_at: 2026-11-0{0} 10:00:00 Z\n"
        older = f"  :history:\n  - :created_at: 2026-11-0{history} 10:00:00 Z\n"
        files = {
            "submission_metadata.yml": (entry.format(day) + older).encode(),
            f"submission_{day}/a.ipynb": text,
        }
        return write_files(tmp_path / str(day), files)

    take(course, export(5, b"later", 4))
    take(course, export(4, b"made active again", 5))
    assert handed_in(course) == {"105": "made active again"}


def test_a_partner_keeps_the_mark_when_the_other_is_removed(course, tmp_path, right):
    roster(course, "id\nal\nbo\n")
    boneyard(course, "grade", "pig", write_files(tmp_path / "al+bo", right))
    mark_by_hand(course, "al", "06-pig-object", "pig_why", 2, assignment="pig")
    boneyard(course, "student", "remove", "al", "--yes")
    assert {student: row["total"] for student, row in exported(course, "pig").items()} == {
        "bo": "22"
    }


def test_a_groups_work_stays_with_it_whoever_leaves_and_whatever_it_is_called(
    course, tmp_path, right
):
    def statuses(groups):
        boneyard(course, "grade", "pig", "--sheet", sheet(course, f"id,group\n{groups}"))
        return [row["total"] or row["status"] for row in exported(course, "pig").values()]

    roster(course, "id\nal\nbo\ncy\n")
    boneyard(course, "grade", "pig", write_files(tmp_path / "al+bo", right))
    mark_by_hand(course, "al", "06-pig-object", "pig_why", 2, assignment="pig")
    assert statuses("al,A\nbo,A\ncy,B") == ["22", "22", "missing"]
    assert statuses("al,A\nbo,B\ncy,A") == ["22", "missing", "22"]
    assert statuses("al,X\nbo,Y\ncy,Z") == ["missing"] * 3
    assert statuses("al,P\nbo,P\ncy,Q") == ["22", "22", "missing"], "a wrong sheet loses nothing"


def test_members_who_handed_in_different_work_are_both_held(course, tmp_path, right):
    roster(course, "id\nal\nbo\n")
    wrong = Work(course, "pig").solved(written=False).replace("pig", ">=", ">").files()
    path = download(tmp_path / "x.zip", "blackboard", ("", "al", 5, right), ("", "bo", 5, wrong))
    boneyard(course, "grade", "pig", path, "--sheet", sheet(course, "id,group\nal,A\nbo,A"))
    assert ["different work" in row["notes"] for row in exported(course, "pig").values()] == [
        True
    ] * 2
    boneyard(course, "grade", "pig", "--student", "al", "--attempt", "1")
    assert [row["total"] for row in exported(course, "pig").values()] == ["20", "20"]


def test_an_older_worksheet_or_another_assignments_changes_nothing(from_moodle):
    mark = partial(moodle_mark, from_moodle)
    assert "came under the number 501" in mark("Submitted", 21, 777, fails=True)
    assert mark("Submitted - Extension granted until: 13 November 2026, 11:59 PM") == "20.00"
    assert (
        mark("Draft (not submitted) - Extension granted until: 7 November 2026, 9:00 PM", 5)
        == "20.00"
    )


def test_moodle_can_shorten_its_own_extension_but_not_the_instructors(from_moodle):
    def mark(day, **expected):
        status = f"Submitted - Extension granted until: {day} November 2026, 11:59 PM"
        return moodle_mark(from_moodle, status, **expected)

    boneyard(from_moodle, "extend", "pig", "ada", 2)
    assert [mark(day) for day in (13, 10, 13)] == ["20.00", "18.00", "18.00"]
    assert "still counts for ada" in moodle_mark(from_moodle, "Submitted", fails=False)
    assert mark(7) == "14.00"


def test_an_older_gradescope_export_does_not_bring_back_an_old_group(course, tmp_path):
    def export(day, *members):
        people = "".join(f"  - :sid: {each}\n" for each in members)
        text = f"submission_1:\n  :submitters:\n{people}  :created_at: 2026-11-0{day} 10:00:00 Z\n"
        files = {"submission_metadata.yml": text.encode(), "submission_1/a.ipynb": b"%d" % day}
        return write_files(tmp_path / str(day), files)

    for path in (old := export(4, "al", "bo"), export(5, "bo", "cy"), old):
        take(course, path)
    assert handed_in(course) == {"al": "4", "bo": "5", "cy": "5"}
    assert partners(course) == {"bo": ["cy"], "cy": ["bo"]}


def test_canvass_ex_excuses_unless_the_instructor_has_said_otherwise(course, tmp_path, right):
    boneyard(
        course,
        "grade",
        "pig",
        download(tmp_path / "x.zip", "canvas", ("Ada Example", "501", 5, right)),
    )
    text = "Student,ID,Section,Pig (8)\nPoints Possible,,,24\nAda Example,501,A,EX"
    assert (
        len(filled(course, "canvas", text)) == 2
        and exported(course, "pig")["501"]["status"] == "excused"
    )
    boneyard(course, "excuse", "pig", "501", "--undo")
    assert filled(course, "canvas", text)[2] == "Ada Example,501,A,20.00"


@pytest.mark.parametrize("order", [1, -1])
def test_two_rosters_that_share_an_id_and_a_name_give_one_student(course, order):
    canvas = 'Student,ID,SIS User ID,SIS Login ID,Section\n"Example, Ada",501,00412,ada,B2\n'
    for text in ["id,name\n00412,Ada Example\n", canvas][::order] * 2:
        roster(course, text)
    assert len(exported(course, "pig")) == 1
