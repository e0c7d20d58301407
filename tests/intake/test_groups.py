"""One hand-in, and a mark and a feedback page for each member."""

import zipfile

import pytest

from autograder.authoring.synthetic import Work
from autograder.ledger.lateness import time_of
from tests.support.commands import boneyard, exported, feedback_page, mark_by_hand
from tests.support.downloads import download, write_files
from tests.support.intake import filled, handed_in, partners, roster, sheet, take, upload_of

ROSTER = "id,name\n105,Ada Example\n106,Bo Test\n12,Lee Absent\n"
WORKSHEET = (
    "Identifier,Full name,Group,Grade,Maximum Grade\nParticipant 12,Lee Absent,Blue,,24\n"
    "Participant 71,Ada Example,Team Red,{0},24\nParticipant 72,Bo Test,Team Red,{0},24"
).format
METADATA = """\
submission_1:
  :submitters:
  - :name: Ada Example
    :sid: 00105
    :email: ada@example.org
  - :name: Bo Test
    :sid:
    :email: bo@example.org
  :created_at: !ruby/object:Time 2026-11-06 10:00:00.000000000 -08:00
"""


def mark(course, student):
    for lesson, cell in [("05-pig-loop", "play_pig_why"), ("06-pig-object", "pig_why")]:
        mark_by_hand(course, student, lesson, cell, 1, "Synthetic comment", assignment="pig")


@pytest.mark.long
def test_a_pair_is_marked_once_and_mended_once(course, tmp_path):
    roster(course, ROSTER)
    files = Work(course, "pig").solved().files()
    boneyard(course, "grade", "pig", write_files(tmp_path / "105+106", files))
    mark(course, "106")
    totals = {student: row["total"] for student, row in exported(course, "pig").items()}
    assert totals == {"105": "22", "106": "22", "12": ""}
    assert "Synthetic comment" in feedback_page(course, "105", "pig")
    take(course, write_files(tmp_path / "in", {"a.ipynb": b"1"}) / "a.ipynb", student="105")
    assert handed_in(course) == {"105": "1", "106": "1"}
    boneyard(course, "grade", "pig", "--student", "106", "--attempt", "1")
    assert exported(course, "pig")["105"]["total"] == "22"


@pytest.mark.parametrize("name", ["105+106", "106 & 105", "105_106", "Ada Example and Bo Test"])
def test_a_folder_names_its_members(course, tmp_path, name):
    roster(course, ROSTER)
    take(course, write_files(tmp_path / "c", {f"{name}/a.ipynb": b"1", "12/a.ipynb": b"2"}))
    assert handed_in(course) == {"105": "1", "106": "1", "12": "2"}
    assert partners(course) == {"105": ["106"], "106": ["105"]}


@pytest.mark.parametrize("has_roster", [True, pytest.param(False, marks=pytest.mark.long)])
def test_moodles_worksheet_gives_a_groups_mark_to_its_members(course, tmp_path, has_roster):
    if has_roster:
        roster(course, ROSTER)
    files = Work(course, "pig").solved().files()
    boneyard(
        course, "grade", "pig", download(tmp_path / "x.zip", "moodle", ("Team Red", "12", 5, files))
    )
    mark(course, *course.students_with_work("pig"))
    boneyard(course, "export", "pig", "--to", "moodle")
    assert "Participant" not in course.exported("pig-moodle.csv").read_text(encoding="utf-8")
    no_groups = WORKSHEET("").replace("Group", "Other")
    assert "Lee Absent (12) has the id of Team Red" in filled(
        course, "moodle", no_groups, fails=True
    )
    assert filled(course, "moodle", WORKSHEET("")) == WORKSHEET("22.00").splitlines()
    names = zipfile.ZipFile(course.exported("pig-feedback.zip")).namelist()
    assert [name.split("_")[1] for name in names] == ["71", "72"]
    members = ["105", "106"] if has_roster else ["71", "72"]
    assert [s for s, row in exported(course, "pig").items() if s != "12"] == members
    take(course, download(tmp_path / "x.zip", "moodle", ("Team Red", "12", 6, {"a.ipynb": "2"})))
    assert handed_in(course) == dict.fromkeys(members, "2")


@pytest.mark.parametrize(
    ("lms", "senders", "listed"),
    [
        ("moodle", [("Team Red", "12")], WORKSHEET("")),
        ("moodle", [("Team Red-Ada Example", "71"), ("Team Red-Bo Test", "72")], WORKSHEET("")),
        ("canvas", [("Team Red", "12")], "id,group\n105,Team Red\n106,Team Red\n12,\n"),
        ("blackboard", [("Ada Example", "105")], "id,group\n105,A\n106,A\n12,B\n"),
    ],
)
def test_a_sheet_says_who_is_in_each_group(course, tmp_path, lms, senders, listed):
    roster(course, ROSTER)
    path = download(tmp_path / "x.zip", lms, *((*each, 5, {"a.ipynb": "1"}) for each in senders))
    take(course, path, sheet=sheet(course, listed))
    assert handed_in(course) == {"105": "1", "106": "1"}
    assert partners(course) == {"105": ["106"], "106": ["105"]}
    path = download(tmp_path / "x.zip", lms, *((*each, 6, {"a.ipynb": "2"}) for each in senders))
    take(course, path)
    assert handed_in(course) == {"105": "2", "106": "2"}


def test_the_member_whose_id_canvas_gave_to_the_group_keeps_it(course, tmp_path):
    path = download(tmp_path / "x.zip", "canvas", ("Team Red", "501", 5, {"a.ipynb": "1"}))
    take(course, path)
    listed = "name,canvas_user_id,user_id,group_name\nAda E,501,7,Team Red\nBo T,502,8,Team Red\n"
    take(course, path, sheet=sheet(course, listed))
    assert partners(course) == {"501": ["502"], "502": ["501"]}
    assert upload_of(course, "501").prefix == "teamred_501_9005_"


def test_gradescope_lists_the_submitters_and_the_time(course, tmp_path):
    roster(course, "id,email\n105,\n106,bo@example.org\n")
    files = {"submission_metadata.yml": METADATA.encode(), "submission_1/a.ipynb": b"1"}
    intake = take(course, write_files(tmp_path / "c", {f"export/{n}": c for n, c in files.items()}))
    assert (handed_in(course), intake.left_out) == ({"105": "1", "106": "1"}, {})
    assert str(time_of(upload_of(course, "106"), "")) == "2026-11-06 18:00:00"
