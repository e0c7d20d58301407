import zipfile

import pytest

from autograder.cli._opening import opened
from autograder.errors import BoneyardError
from autograder.files import files_under
from autograder.intake.taking import take_in
from tests.support.commands import boneyard, configure, exported
from tests.support.downloads import download, write_files


def take(course, *paths, owner=""):
    with opened("pig", course.root) as it:
        return take_in(*it, paths, owner)


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in files_under(folder)}


@pytest.mark.parametrize("lms", ["canvas", "moodle", "blackboard"])
def test_the_latest_attempt_counts_and_taking_in_again_changes_nothing(course, tmp_path, lms):
    old = download(tmp_path / "old.zip", lms, ("Zoë Ng", "501", 4, {"a.ipynb": b"old"}))
    new = download(tmp_path / "new.zip", lms, ("Zoë Ng", "501", 5, {"b.ipynb": b"new"}))
    take(course, old)
    take(course, new)
    before = contents(course.root / "attempts")
    assert not any(take(course, each).arrivals[0].is_new for each in (new, old))
    assert contents(course.root / "submitted") == {"501/pig/b.ipynb": b"new"}
    assert contents(course.root / "attempts") == before and b"old" in before.values()


@pytest.mark.parametrize("lms", ["canvas", "blackboard"])
def test_an_older_download_does_not_replace_a_newer(course, tmp_path, lms):
    for day in (5, 4):
        take(course, download(tmp_path / "x.zip", lms, ("A", "501", day, {"a.ipynb": str(day)})))
    assert contents(course.root / "submitted") == {"501/pig/a.ipynb": b"5"}


def test_a_canvas_file_that_gained_a_number_replaces_its_namesake(course, tmp_path):
    first, second = {"a.ipynb": b"1", "b.ipynb": b"2"}, {"a-1.ipynb": b"3"}
    take(
        course,
        download(tmp_path / "x.zip", "canvas", ("A", "501", 4, first), ("A", "501", 5, second)),
    )
    assert contents(course.submitted("501", "pig")) == {"a-1.ipynb": b"3", "b.ipynb": b"2"}


@pytest.mark.parametrize("lms", ["canvas", "moodle"])
def test_a_unique_name_finds_the_roster_and_namesakes_stay_two(course, tmp_path, lms):
    roster = "id,first_name,last_name\n007,Zoë,Ng\n008,Sam,Lee\n"
    write_files(tmp_path, {"roster.csv": roster.encode()})
    boneyard(course, "roster", tmp_path / "roster.csv")
    people = [("Zoë Ng", "501"), ("Sam Lee", "502"), ("Sam Lee", "503")]
    path = download(tmp_path / "x.zip", lms, *((*each, 5, {"a.ipynb": each[1]}) for each in people))
    found = [(each.student, each.on_roster) for each in take(course, path).arrivals]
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
    (arrival,) = take(course, tmp_path / "a.ipynb", owner="501").arrivals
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
        take(course, tmp_path / "in" / path, owner="ada")
    assert contents(course.submitted("ada", "pig")) == {"a.ipynb": b"1", "b.ipynb": b"3"}


def test_refused_entries_are_named_and_nothing_lands_outside(course, tmp_path):
    configure(course, "c.InputLimits.file_megabytes = 0.001")
    path = download(tmp_path / "x.zip", "canvas", ("A", "501", 5, {"big.ipynb": bytes(2000)}))
    with zipfile.ZipFile(path, "a") as packed:
        packed.writestr("../../outside.txt", "dummy")
    assert "outside.txt: its path leads out" in boneyard(course, "grade", "pig", path)
    assert not any(tmp_path.rglob("outside.txt"))
    assert "big.ipynb was not taken in" in exported(course, "pig")["501"]["notes"]


def test_one_bad_path_takes_in_nothing(course, tmp_path):
    good = download(tmp_path / "x.zip", "canvas", ("A", "501", 5, {"a.ipynb": b"1"}))
    with pytest.raises(BoneyardError, match=r"There is no .*nowhere"):
        take(course, good, tmp_path / "nowhere")
    assert not (course.root / "submitted").exists()
