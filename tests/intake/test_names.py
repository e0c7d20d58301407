import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course.clock import read_local_time
from autograder.lms import SYSTEMS
from autograder.lms.pattern import Pattern
from autograder.lms.who import names_agree, safe_id, same_name, written_id

WHEN = "attempt_2026-11-06-20-30-10"


def written(named):
    return str(read_local_time(named.time, "") if named.time else None)


def read_names(paths, known_ids=(), read=lambda name: ""):
    readings = (lms.read_names(paths, known_ids, read) for lms in SYSTEMS.values())
    return next(filter(None, readings))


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
        ("81-5 - Jo Doe - Nov 5, 2026 905 AM/a/x.py", ("brightspace", "81", "a/x.py", False)),
        ("82-5 - Jo - Nov 5, 2026 905 AM - a_1_2_x.py", ("brightspace", "82", "a_1_2_x.py", False)),
    ],
)
def test_a_name_gives_its_student_and_file(name, expected):
    named = read_names([name])[name]
    assert (named.who.lms, named.who.lms_id, named.file, named.late) == expected


def test_blackboard_users_with_underscores_are_told_by_classmates_roster_or_receipt():
    mine, other, receipt = (
        f"Lab_2_{e}" for e in (f"van_d_{WHEN}_x", f"bo_{WHEN}_x", f"van_d_{WHEN}.txt")
    )
    assert read_names([mine, other], [], lambda name: "")[mine].who.lms_id == "van_d"
    assert read_names([mine], ["van_d"], lambda name: "")[mine].who.lms_id == "van_d"
    named = read_names([mine, receipt], [], {receipt: "Name: Kim van D (van_d)\n"}.get)[mine]
    assert (named.who.lms_id, named.who.name, written(named)) == (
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


@given(st.text("a/%2F5B+. 0", min_size=1))
def test_every_id_is_given_back_as_it_was_written(text):
    assert written_id(safe_id(text)) == text


@pytest.mark.parametrize(
    ("text", "when"),
    [
        ("Nov 5, 2026 120 AM", "2026-11-05 01:20"),
        ("Nov 5, 2026 1205 AM", "2026-11-05 00:05"),
        ("Nov 15, 2026 0741 PM", "2026-11-15 19:41"),
        ("5 November, 2026 1_20 PM", "2026-11-05 13:20"),
        ("2026-11-05 2130", "2026-11-05 21:30"),
    ],
)
def test_brightspaces_time_has_no_colon(text, when):
    name = f"81-5 - jd01 Jo Doe - {text} - x.ipynb"
    named = read_names([name])[name]
    assert (written(named)[:16], named.file) == (when, "x.ipynb")
    assert (named.who.name, named.who.other_ids) == ("Jo Doe", ("jd01",))


@pytest.mark.parametrize(
    ("pattern", "name", "expected"),
    [
        ("{name}_{id}_{file}", "Jo Doe_007_my_x.py", ("007", "Jo Doe", "my_x.py", "None")),
        ("* ({id})", "Doe (j.d)/a/x.py", ("j.d", "", "a/x.py", "None")),
        ("{id}-{time}.zip", "jd-20261105_0905.zip", ("jd", "", None, "2026-11-05 09:05:00")),
        (
            "{id}_{time}_{file}",
            "jd_2026-11-05_09-05-30_1.py",
            ("jd", "", "1.py", "2026-11-05 09:05:30"),
        ),
    ],
)
def test_a_pattern_reads_any_other_names(pattern, name, expected):
    named = Pattern(pattern, "").read_names([name], [], None)[name]
    file = None if named.file == name else named.file
    assert (named.who.lms_id, named.who.name, file, written(named)) == expected


@pytest.mark.parametrize(
    ("one", "other", "same", "agree"),
    [
        ("müllertestjörg", "Jörg Müller-Test", True, True),
        ("van_samplekim", "Kim van Sample", True, True),
        ("O'Neil, Jo", "Jo ONeil", True, True),
        ("exampleadamarie", "Ada Example", False, True),
        ("exampleada", "Ada Marie Example", False, True),
        ("Ann Lee", "Anna Lee", False, False),
        ("syntheticlee", "Synthetic Ada", False, False),
        ("Amy Lee", "May Lee", False, False),
    ],
)
def test_two_spellings_of_a_name(one, other, same, agree):
    assert (same_name(one, other), names_agree(one, other)) == (same, agree)
