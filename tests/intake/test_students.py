"""`boneyard student rename` and `boneyard student remove`."""

import io
import zipfile

import pytest

from autograder.authoring.synthetic import Work
from tests.support.commands import boneyard, configure, exported, mark_by_hand
from tests.support.downloads import download, write_files
from tests.support.intake import contents, roster


@pytest.fixture
def graded(course, tmp_path):
    """Zelda is late, has an extension, two attempts and a manual mark, and was exported."""
    configure(course, "c.LatePenalty.share_per_day = 0.1")
    roster(course, "id,name,login\nzq1,Zelda Quux,zquux\nbo,Bo Test,\n")
    boneyard(course, "due", "pig", "2026-11-06", "--zone", "UTC")
    right = Work(course, "pig").solved(written=False).files()
    attempts = ("", "zq1", 4, {"a.ipynb": "x"}), ("", "zq1", 8, right), ("", "bo", 5, right)
    boneyard(
        course, "grade", "pig", download(tmp_path / "x.zip", "blackboard", *attempts), "--jobs=1"
    )
    boneyard(course, "extend", "pig", "zq1", "1")
    mark_by_hand(course, "zq1", "06-pig-object", "pig_why", 2, "For Zelda", assignment="pig")
    for form in ("csv", "json", "code"):
        boneyard(course, "export", "pig", "--to", form)
    boneyard(course, "totals")
    return course


def totals(course):
    return {student: row["total"] for student, row in exported(course, "pig").items()}


@pytest.mark.long
def test_a_renamed_student_keeps_everything_and_gets_no_twin(graded, tmp_path):
    assert "belongs to Bo Test" in boneyard(graded, "student", "rename", "zq1", "bo", fails=True)
    roster(graded, "id,name\nz+2,Zelda Quux\n")
    for old, new in [("zq1", "z+2"), ("z+2", "Z+2")]:
        boneyard(graded, "student", "rename", old, new)
        assert totals(graded) == {"bo": "20", new: "19.8"}
    assert "Graded 0 of 2" in boneyard(graded, "grade", "pig", tmp_path / "x.zip")
    assert totals(graded) == {"bo": "20", "Z+2": "19.8"}
    assert not any(graded.root.glob("*/zq1"))


def test_removal_asks_first_and_leaves_nothing(graded, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    assert "Nothing was deleted" in boneyard(graded, "student", "remove", "zq1", fails=True)
    assert totals(graded)["zq1"] == "19.8"
    write_files(
        graded.root, {"backups/gradebook-1.db": (graded.root / "gradebook.db").read_bytes()}
    )
    assert "no student 'ZQ1'" in boneyard(graded, "student", "remove", "ZQ1", "--yes", fails=True)
    boneyard(graded, "student", "remove", "zq1", "--yes")
    left = {
        n: c
        for n, c in contents(graded.root).items()
        if not n.startswith(("source", "release", "handouts"))
    }
    assert not any(
        zipfile.is_zipfile(io.BytesIO(content))
        for name, content in left.items()
        if "store/" not in name
    )
    traces = (b"zq1", b"Zelda", b"zquux")
    assert [n for n, c in left.items() if any(t in c + n.encode() for t in traces)] == []
    boneyard(graded, "grade", "pig")
    assert totals(graded) == {"bo": "20"}


def test_the_folders_of_a_student_whom_nbgrader_removed_can_be_removed(course):
    write_files(course.root, {"feedback/ada/old/x.html": b"x", "feedback/bo/old/x.html": b"x"})
    boneyard(course, "student", "remove", "ada", "--yes")
    assert list(contents(course.root / "feedback")) == ["bo/old/x.html"]
