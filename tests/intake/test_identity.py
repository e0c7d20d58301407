"""An id has a kind, so equal digits never put a mark on the wrong person."""

import json
import zipfile

import pytest

from autograder.authoring.synthetic import Work
from autograder.errors import BoneyardError
from tests.support.commands import boneyard, exported
from tests.support.downloads import download, write_files
from tests.support.intake import filled, handed_in, roster, take

CANVAS = "Student,ID,SIS User ID,SIS Login ID,Section,Pig (8)\nPoints Possible,,,,,24\n"
MOODLE = "Identifier,Full name,Email address,Grade,Maximum Grade\n"


def sent(tmp_path, lms, *people):
    """Each person's file holds their name."""
    return download(tmp_path / "x.zip", lms, *((*p, 5, {"a.ipynb": p[0]}) for p in people))


@pytest.fixture
def right(course):
    return Work(course, "pig").solved(written=False).files()


@pytest.mark.parametrize("lms", ["canvas", "moodle"])
@pytest.mark.parametrize(
    ("listed", "ada"),
    [
        ("id,name\n3150,Ada Example\n9,Lee Absent\n", "3150"),
        ("id,name\n03150,Ada Example\n9,Lee Absent\n", "03150"),
        ("id,name,email\n8,Ada Example,3150@example.org\n9,Lee Absent,\n", "8"),
        ("id,name,login\n8,Ada Example,3150\n9,Lee Absent,\n", "8"),
    ],
)
def test_an_lms_number_is_not_anothers_id(course, tmp_path, lms, listed, ada):
    roster(course, listed)
    take(course, sent(tmp_path, lms, ("Lee Absent", "3150")))
    assert handed_in(course) == {"9": "Lee Absent"}
    take(course, sent(tmp_path, lms, ("Lee Absent", "3150"), ("Ada Example", "3143")))
    assert handed_in(course) == {"9": "Lee Absent", ada: "Ada Example"}


def test_a_login_is_not_a_canvas_id_even_without_names(course, tmp_path):
    roster(course, f"{CANVAS},3143,,3150,A,\n,3150,,lee,A,\n")
    take(course, sent(tmp_path, "canvas", ("Lee Absent", "3150")))
    assert handed_in(course) == {"3150": "Lee Absent"}


@pytest.mark.parametrize(
    "listed", ["id,name\n3150,Ada Example\n", f"{CANVAS}Ada Example,3150,,,,\n"]
)
def test_a_name_that_contradicts_an_id_stops_until_the_instructor_decides(course, tmp_path, listed):
    roster(course, listed)
    path = sent(tmp_path, "canvas", ("王芳", "3150"))
    with pytest.raises(BoneyardError, match=r"王芳 \(3150\) has the id of Ada Example \(3150\)"):
        take(course, path)
    assert handed_in(course) == {}
    take(course, path, matches={"3150": "3150"})
    take(course, path)
    assert handed_in(course) == {"3150": "王芳"}


def test_a_nickname_does_not_contradict_an_id_of_the_same_kind(course, tmp_path):
    roster(course, f'{CANVAS}"Sample, Robert",3150,,,,\n')
    take(course, sent(tmp_path, "canvas", ("Sample Bob", "3150")))
    assert list(handed_in(course)) == ["3150"]


def test_a_nickname_does_not_contradict_the_institutions_own_id(course, tmp_path):
    roster(course, "id,name\n00412,Robert Sample\n")
    take(course, write_files(tmp_path / "412", {"a.ipynb": b"x"}))
    assert filled(course, "canvas", f'{CANVAS}"Sample, Bob",3150,00412,,,') == CANVAS.splitlines()


def test_a_stranger_never_takes_a_students_id(course, tmp_path):
    roster(course, "id\n00412\n")
    take(course, sent(tmp_path, "moodle", ("Lee Absent", "412")))
    assert list(handed_in(course)) == ["412-moodle"]


def test_a_later_roster_does_not_put_its_name_on_anothers_work(course, tmp_path):
    take(course, sent(tmp_path, "canvas", ("Lee Absent", "3150")))
    assert "is from leeabsent" in roster(course, "id,name\n3150,Ada Example\n", fails=True)
    assert "student rename 3150 9" in roster(course, "id,name\n9,Lee Absent\n")


@pytest.mark.parametrize("roster_first", [True, False])
def test_a_folder_may_lose_its_zeros_or_change_its_capitals(course, tmp_path, roster_first):
    folder = write_files(tmp_path / "c", {"412/a.ipynb": b"1", "AExample/a.ipynb": b"2"})
    steps = [
        lambda: roster(course, "id,name\n00412,Jo\naexample,Ada\n"),
        lambda: take(course, folder),
    ]
    for step in steps if roster_first else reversed(steps):
        step()
    assert handed_in(course) == {"00412": "1", "aexample": "2"}


def test_ids_are_exported_as_they_were_written(course, tmp_path):
    ids = ["a+b", "a/b", "a%2Fb", "50%"]
    roster(course, "\n".join(["id", *ids]))
    for each in ids:
        take(course, write_files(tmp_path / "in", {"a.ipynb": each.encode()}), student=each)
    assert sorted(handed_in(course).values()) == sorted(exported(course, "pig")) == sorted(ids)


def test_a_row_of_a_sheet_is_matched_by_kind_too(course, tmp_path, right):
    roster(course, "id,name,email\n00412,Ada Example,ada@example.org\n")
    boneyard(course, "grade", "pig", write_files(tmp_path / "412", right))
    rows = "Participant 412,Lee Absent,lee@example.org,,24\nParticipant 7,Ada E,ada@example.org,,24"
    assert [row.split(",")[3] for row in filled(course, "moodle", MOODLE + rows)[1:]] == [
        "",
        "20.00",
    ]
    names = zipfile.ZipFile(course.exported("pig-feedback.zip")).namelist()
    assert names == ["Ada E_7_assignsubmission_file/feedback.html"]
    rows = "Lee Absent,412,,,,\nAda Example,3143,412,,,"
    assert filled(course, "canvas", CANVAS + rows)[2:] == ["Ada Example,3143,412,,,20.00"]
    assert "has the id of Ada" in filled(course, "canvas", f"{CANVAS}Lee,412,,,,", fails=True)
    for lms, lines in [("moodle", []), ("brightspace", ["#00412,20.00,#"])]:
        boneyard(course, "export", "pig", "--to", lms)
        assert course.exported(f"pig-{lms}.csv").read_text("utf-8").splitlines()[1:] == lines


def test_canvas_gets_feedback_of_the_kind_that_was_handed_in(course, tmp_path):
    files = {"501": "pig-hand-in.zip", "502": "a.ipynb", "503": "a.py"}
    people = (("A", id_, 5, {name: "x", "z.txt": "x"}) for id_, name in files.items())
    take(course, download(tmp_path / "x.zip", "canvas", *people))
    exported(course, "pig")
    with zipfile.ZipFile(course.exported("pig-feedback.zip")) as packed:
        inner = zipfile.ZipFile(packed.open("a_501_9005_feedback.zip"))
        (cell,) = json.loads(packed.read("a_502_9005_feedback.ipynb"))["cells"]
        pages = [inner.read("feedback.html"), packed.read("a_503_9005_feedback.html")]
    assert all(
        b"<html" in page for page in [*pages, cell["outputs"][0]["data"]["text/html"].encode()]
    )


def test_brightspace_from_the_roster_to_the_grades(course, tmp_path, right):
    text = (
        "OrgDefinedId,Username,Last Name,First Name,Pig Points Grade <Numeric MaxPoints:48>,"
        "End-of-Line Indicator\n#00412,#ada,Example,Ada,{},#\n#81,#lee,Absent,Lee,,#"
    ).format
    roster(course, text(""))
    attempts = ("Ada Example", "81", 5, right), ("Ada Example", "81", 4, {"a.ipynb": "x"})
    with zipfile.ZipFile(download(tmp_path / "x.zip", "brightspace", *attempts), "a") as packed:
        packed.writestr("index.html", "<html>")
    assert "Not taken in" not in boneyard(course, "grade", "pig", tmp_path / "x.zip")
    assert filled(course, "brightspace", text("")) == text("40.00").splitlines()[:2]
