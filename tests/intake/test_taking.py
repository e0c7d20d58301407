import tarfile
import zipfile

import pytest

from autograder.errors import BoneyardError
from autograder.intake.attempts import Outcome
from autograder.ledger.database import Ledger
from tests.support.commands import boneyard, configure, exported
from tests.support.downloads import PREFIXES, download, write_files
from tests.support.intake import contents, earlier_files, handed_in, roster, take, upload_of


@pytest.mark.parametrize("lms", PREFIXES)
def test_the_latest_attempt_counts_and_taking_in_again_changes_nothing(course, tmp_path, lms):
    old = download(tmp_path / "old.zip", lms, ("Zoë Ng", "501", 4, {"a.ipynb": b"old"}))
    new = download(tmp_path / "new.zip", lms, ("Zoë Ng", "501", 5, {"b.ipynb": b"new"}))
    take(course, old)
    take(course, new)
    before = contents(course.root / "store")
    for again in [new] if lms == "moodle" else [new, old]:
        assert take(course, again).arrivals[0].outcome is Outcome.KNOWN
    assert contents(course.root / "submitted") == {"501/pig/b.ipynb": b"new"}
    assert contents(course.root / "store") == before and b"old" in before.values()


@pytest.mark.parametrize("lms", ["canvas", "blackboard", "brightspace"])
def test_an_older_download_does_not_replace_a_newer(course, tmp_path, lms):
    for day in (5, 4):
        take(course, download(tmp_path / "x.zip", lms, ("A", "501", day, {"a.ipynb": str(day)})))
    assert contents(course.root / "submitted") == {"501/pig/a.ipynb": b"5"}


def test_all_of_a_students_files_in_a_canvas_download_are_one_attempt(course, tmp_path):
    first, second = {"lesson-1.ipynb": b"1"}, {"lesson-2.ipynb": b"2"}
    sent = ("A", "501", 4, first), ("A", "501", 5, second)
    take(course, download(tmp_path / "x.zip", "canvas", *sent))
    assert contents(course.submitted("501", "pig")) == first | second


@pytest.mark.parametrize("source", ["moodle", "folder", "by hand"])
def test_good_then_wrong_then_good_leaves_good(course, tmp_path, source):
    for text in ("good", "wrong", "good", "wrong", "good"):
        write_files(tmp_path / "class", {"501/a.ipynb": text.encode()})
        if source == "moodle":
            take(course, download(tmp_path / "x.zip", source, ("A", "501", 5, {"a.ipynb": text})))
        elif source == "folder":
            take(course, tmp_path / "class")
        else:
            take(course, tmp_path / "class/501/a.ipynb", student="501")
        assert handed_in(course) == {"501": text}
    assert earlier_files(course, "501") == []
    assert b"wrong" in contents(course.root / "store").values()


@pytest.mark.parametrize("lms", ["canvas", "blackboard"])
def test_a_copy_cut_short_never_displaces_the_whole_one(course, tmp_path, lms):
    for text, counts in [("who", "who"), ("whole", "whole"), ("wh", "whole"), ("who", "whole")]:
        take(course, download(tmp_path / "x.zip", lms, ("A", "501", 5, {"a.ipynb": text})))
        assert handed_in(course) == {"501": counts}


@pytest.mark.parametrize("lms", ["canvas", "moodle"])
def test_a_repair_or_a_choice_outlasts_the_same_download_but_not_a_newer(course, tmp_path, lms):
    def download_of(day):
        return download(tmp_path / "x.zip", lms, ("A", "501", day, {"a.ipynb": f"day {day}"}))

    take(course, download_of(4))
    take(course, write_files(tmp_path / "in", {"a.ipynb": b"mended"}) / "a.ipynb", student="501")
    take(course, download_of(4))
    assert handed_in(course) == {"501": "mended"}
    take(course, download_of(5))
    assert handed_in(course) == {"501": "day 5"}
    boneyard(course, "grade", "pig", "--student", "501", "--attempt", "1")
    take(course, download_of(5))
    assert handed_in(course) == {"501": "day 4"}
    take(course, download_of(6))
    assert [each["a.ipynb"] for each in earlier_files(course, "501")] == [b"day 4"]


@pytest.mark.parametrize("lms", ["canvas", "moodle"])
def test_a_unique_name_finds_the_roster_and_namesakes_stay_two(course, tmp_path, lms):
    roster = "id,first_name,last_name\n007,Zoë,Ng\n008,Sam,Lee\n"
    write_files(tmp_path, {"roster.csv": roster.encode()})
    boneyard(course, "roster", tmp_path / "roster.csv")
    people = [("Zoë Ng", "501"), ("Sam Lee", "502"), ("Sam Lee", "503")]
    path = download(tmp_path / "x.zip", lms, *((*each, 5, {"a.ipynb": each[1]}) for each in people))
    found = [(each.student, not each.off_roster) for each in take(course, path).arrivals]
    assert found == [("007", True), ("502", False), ("503", False)]


@pytest.mark.parametrize("lms", ["canvas", "blackboard"])
def test_an_lms_id_given_by_hand_finds_the_student_it_was_matched_to(course, tmp_path, lms):
    write_files(tmp_path, {"roster.csv": b"id,name\n007,Zoe Ng\n", "a.ipynb": b"fixed"})
    boneyard(course, "roster", tmp_path / "roster.csv")
    path = download(tmp_path / "x.zip", lms, ("Zoe Ng", "501", 5, {"a.ipynb": b"cut"}))
    if lms == "blackboard":
        with zipfile.ZipFile(path, "a") as packed:
            packed.writestr("Pig_1_501_attempt_2026-11-05-20-30-10.txt", "Name: Zoe Ng (501)\n")
    take(course, path)
    (arrival,) = take(course, tmp_path / "a.ipynb", student="501").arrivals
    assert arrival.student == "007"
    assert contents(course.submitted("007", "pig"))["a.ipynb"] == b"fixed"


@pytest.mark.parametrize(
    ("given", "path", "expected"),
    [
        (["c/ada/x.ipynb", "c/bo/pig/y.ipynb"], "c", ["ada/pig/x.ipynb", "bo/pig/y.ipynb"]),
        (["c/ada.ipynb", "c/bo.zip"], "c", ["ada/pig/ada.ipynb", "bo/pig/bo.zip"]),
        (["c/ada/pig/05-pig-loop.ipynb"], "c", ["ada/pig/pig/05-pig-loop.ipynb"]),
        (["ada/05-pig-loop.ipynb"], "ada", ["ada/pig/05-pig-loop.ipynb"]),
        (["ada/05-pig-loop.ipynb"], "ada/05-pig-loop.ipynb", ["ada/pig/05-pig-loop.ipynb"]),
        (["c/ada/x.py", "c/bo/y.py", "c/pig.zip"], "c", ["ada/pig/x.py", "bo/pig/y.py"]),
        (["c/ada.py", "c/bo.tgz", "c/pig/x.py"], "c", ["ada/pig/ada.py", "bo/pig/bo.tgz"]),
        (["ada/pig.zip", "ada/x.py"], "ada", ["ada/pig/pig.zip", "ada/pig/x.py"]),
        (["c/a/x.py", "c/b/x.py", "c/n_2026_11_6.txt"], "c", ["a/pig/x.py", "b/pig/x.py"]),
        (["ada/pig/05-pig-loop.ipynb"], "ada/pig", ["ada/pig/05-pig-loop.ipynb"]),
        (["A_7_assignsubmission_file/x.py"], "A_7_assignsubmission_file", ["7/pig/x.py"]),
        (["bo.ipynb"], "bo.ipynb", ["bo/pig/bo.ipynb"]),
        (["bo_501_9001_x.ipynb"], "bo_501_9001_x.ipynb", ["501/pig/x.ipynb"]),
    ],
)
def test_folders_and_single_notebooks(course, tmp_path, given, path, expected):
    write_files(tmp_path / "in", dict.fromkeys(given, b"x"))
    take(course, tmp_path / "in" / path)
    assert list(contents(course.root / "submitted")) == expected


def test_a_notebook_sent_later_joins_the_students_other_files(course, tmp_path):
    write_files(tmp_path / "in", {"both/a.ipynb": b"1", "both/b.ipynb": b"2", "b.ipynb": b"3"})
    for path in ("both", "b.ipynb"):
        take(course, tmp_path / "in" / path, student="ada")
    assert contents(course.submitted("ada", "pig")) == {"a.ipynb": b"1", "b.ipynb": b"3"}


def test_refused_entries_are_named_and_nothing_lands_outside(course, tmp_path):
    configure(course, "c.InputLimits.file_megabytes = 0.001")
    path = download(tmp_path / "x.zip", "canvas", ("A", "501", 5, {"big.ipynb": bytes(2000)}))
    with zipfile.ZipFile(path, "a") as packed:
        packed.writestr("../../outside.txt", "dummy")
    assert "its path leads out" in boneyard(course, "grade", "pig", path)
    assert not any(tmp_path.rglob("outside.txt"))
    assert "big.ipynb was not taken in" in exported(course, "pig")["501"]["notes"]


def test_one_bad_path_takes_in_nothing(course, tmp_path):
    good = download(tmp_path / "x.zip", "canvas", ("A", "501", 5, {"a.ipynb": b"1"}))
    with pytest.raises(BoneyardError, match=r"There is no .*nowhere"):
        take(course, good, tmp_path / "nowhere")
    assert not (course.root / "submitted").exists()


@pytest.mark.parametrize(
    ("name", "inside", "students"),
    [
        ("ada/pig-hand-in.zip", ["05-pig-loop.ipynb"], ["ada"]),
        ("in/ada.zip", ["05-pig-loop.ipynb"], ["ada"]),
        ("in/ada_501_9001_pig-hand-in.zip", ["05-pig-loop.ipynb"], ["501"]),
        ("in/cs_101_2026_all.zip", ["ada/a.ipynb", "bo/a.ipynb"], ["ada", "bo"]),
    ],
)
def test_whose_a_zip_is(course, tmp_path, name, inside, students):
    (tmp_path / name).parent.mkdir()
    with zipfile.ZipFile(tmp_path / name, "w") as packed:
        for each in inside:
            packed.writestr(each, "x")
    assert [each.student for each in take(course, tmp_path / name).arrivals] == students


def test_an_upload_of_files_that_came_by_hand_brings_its_id(course, tmp_path):
    take(course, write_files(tmp_path / "in", {"a.ipynb": b"1"}), student="ada")
    path = download(tmp_path / "x.zip", "moodle", ("Ada", "71", 5, {"a.ipynb": b"1"}))
    (arrival,) = take(course, path, matches={"71": "ada"}).arrivals
    assert (arrival.student, upload_of(course, "ada").lms_id) == ("ada", "71")


def test_a_file_mended_under_the_lms_name_is_a_repair(course, tmp_path):
    path = download(tmp_path / "x.zip", "canvas", ("A", "501", 5, {"a.ipynb": "cut"}))
    take(course, path)
    write_files(tmp_path, {"a_501_9005_a.ipynb": b"mended"})
    take(course, tmp_path / "a_501_9005_a.ipynb", student="501")
    take(course, path)
    assert handed_in(course) == {"501": "mended"}


def test_a_download_may_be_a_tar_file(course, tmp_path):
    with tarfile.open(tmp_path / "all.tar.gz", "w:gz") as packed:
        packed.add(write_files(tmp_path / "c", {"ada/a.ipynb": b"1", "bo/a.ipynb": b"2"}), "c")
    take(course, tmp_path / "all.tar.gz")
    assert handed_in(course) == {"ada": "1", "bo": "2"}


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["Ada Example - 2026-11-05/a.ipynb", "007/a.ipynb"], "not clear whose"),
        (["ada-05-pig-loop.ipynb", "ada-06-pig-object.ipynb"], "not clear whose"),
        (["ada_2026_11_16.ipynb"], "not clear whose"),
        (["ada_2026_1116_x.ipynb", "bo_2026_1116_x.ipynb"], "No name in c"),
        ([f"{who}_part{n}.ipynb" for who in ("ada", "bo") for n in "12"], "not clear whose"),
        (["x1.ipynb", "x2.ipynb"], "No name in c, such as 'x1', is that of a student"),
        (["submission_1/a.ipynb", "submission_2/a.ipynb"], "submission_metadata.yml"),
        (["a/x.ipynb", "b/x.ipynb", "05-pig-loop.ipynb"], "one student's or a class's"),
        (["7/a.ipynb", "007/a.ipynb"], "are both Ada Example"),
        (["007+8/a.ipynb", "007/a.ipynb"], "007 has two hand-ins"),
        (["007+9/a.ipynb"], "9 is not on the roster"),
    ],
)
def test_what_is_not_understood_stops_before_anything_is_written(course, tmp_path, names, cause):
    roster(course, "id,name\n007,Ada Example\n8,Bo Test\n")
    with pytest.raises(BoneyardError, match=cause):
        take(course, write_files(tmp_path / "c", dict.fromkeys(names, b"x")))
    assert not (course.root / "submitted").exists() and not Ledger(course).record.with_work("pig")


def test_a_pattern_gives_the_students_and_the_order_of_their_attempts(course, tmp_path):
    roster(course, "id,name\n007,Ada Example\n")
    days = {f"Ada Example - 2026-11-{day} 0900 - a.ipynb": day.encode() for day in ("10", "09")}
    take(course, write_files(tmp_path / "c", days), pattern="{name} - {time} - {file}")
    assert handed_in(course) == {"007": "10"}


def test_a_dry_run_shows_whose_each_hand_in_is_and_writes_nothing(course, tmp_path):
    roster(course, "id,name\n007,Ada Example\n")
    people = [("Ada Example", "501"), ("Lee Absent", "502")]
    path = download(tmp_path / "x.zip", "canvas", *((*p, 5, {"a.ipynb": "1"}) for p in people))
    before = {p: p.stat().st_mtime_ns for p in [course.root, *course.root.rglob("*")]}
    lines = boneyard(course, "grade", "pig", path, "--dry-run").splitlines()
    assert {p: p.stat().st_mtime_ns for p in [course.root, *course.root.rglob("*")]} == before
    assert [line.split()[1:3] for line in lines if "a.ipynb" in line] == [
        ["(501)", "007"],
        ["(502)", "502"],
    ]


def test_one_student_is_picked_out_of_a_whole_download(course, tmp_path):
    people = [("Ada Example", "501"), ("Lee Absent", "502")]
    path = download(tmp_path / "x.zip", "canvas", *((*p, 5, {"a.ipynb": p[1]}) for p in people))
    take(course, path, student="502")
    assert handed_in(course) == {"502": "502"}
    with pytest.raises(BoneyardError, match="several students"):
        take(course, path, student="ada")
