import pytest

from autograder.folder.students import safe_id
from autograder.lms import read_names

WHEN = "attempt_2026-11-06-20-30-10"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("doejo_4021_550123_01-domino.ipynb", ("canvas", "4021", "01-domino.ipynb", False)),
        ("núñezé_LATE_4022_550124_a-1.ipynb", ("canvas", "4022", "a-1.ipynb", True)),
        ("de_la_2_4023_550125_7_8_x.zip", ("canvas", "4023", "7_8_x.zip", False)),
        ("王芳_4024_550126_2026_1106_x.ipynb", ("canvas", "4024", "2026_1106_x.ipynb", False)),
        ("roe_4025_text.html", ("canvas", "4025", "text.html", False)),
        ("LATE_anon_k3Xp9_550127_x.ipynb", ("canvas", "anon_k3Xp9", "x.ipynb", True)),
        ("Jo Doe_77_assignsubmission_file/x.ipynb", ("moodle", "77", "x.ipynb", False)),
        ("Jo_2 D_78_assignsubmission_file_/a/x.ipynb", ("moodle", "78", "a/x.ipynb", False)),
        ("Иван П_79_assignsubmission_file_x_1.ipynb", ("moodle", "79", "x_1.ipynb", False)),
        (f"Lab_2_jdoe_{WHEN}_1_2_x.ipynb", ("blackboard", "jdoe", "1_2_x.ipynb", False)),
    ],
)
def test_a_name_gives_its_student_and_file(name, expected):
    named = read_names([name], [], lambda name: "")[name]
    assert (named.lms, named.lms_id, named.file, named.late) == expected


def test_blackboard_users_with_underscores_are_told_by_classmates_roster_or_receipt():
    mine, other, receipt = (
        f"Lab_2_{e}" for e in (f"van_d_{WHEN}_x", f"bo_{WHEN}_x", f"van_d_{WHEN}.txt")
    )
    assert read_names([mine, other], [], lambda name: "")[mine].lms_id == "van_d"
    assert read_names([mine], ["van_d"], lambda name: "")[mine].lms_id == "van_d"
    named = read_names([mine, receipt], [], {receipt: "Name: Kim van D (van_d)\n"}.get)[mine]
    assert (named.lms_id, named.name, str(named.local_time)) == (
        "van_d",
        "Kim van D",
        "2026-11-06 20:30:10",
    )


def test_an_id_cannot_leave_its_folder_and_two_stay_two():
    assert [safe_id(each) for each in ("..", "a/b", "a_b", "Zoë")] == [
        "%2E%2E",
        "a%2Fb",
        "a_b",
        "Zoë",
    ]
