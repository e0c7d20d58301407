"""One lesson a week, by the recipe in docs/adding-an-exercise.md."""

import re
import shutil
import subprocess
import sys
import zipfile

from autograder.authoring.synthetic import Work
from tests.support.commands import auto_scores, boneyard, exported, hand_in
from tests.support.downloads import write_files

LESSON_2 = "from tabletop import earlier, pack\nearlier('domino')\npack()"


def test_lesson_2_has_last_weeks_domino_for_the_student_and_in_grading(course, tmp_path):
    for week, lesson in zip(("week1", "week2"), course.notebooks("dominoes"), strict=False):
        course.source(week).mkdir()
        lesson.rename(course.source(week) / lesson.name)
    shutil.rmtree(course.source("dominoes"))
    for week in ("week1", "week2"):
        boneyard(course, "release", week)
        with zipfile.ZipFile(course.handout(week)) as packed:
            packed.extractall(tmp_path / "mine")
    # This student's hand needs a method that only their own domino has.
    first, second = Work(course, "week1").solved(False), Work(course, "week2").solved(False)
    first.cell("domino")["source"] += (
        "\n\n    def pips(self):\n        return self.left + self.right"
    )
    answer = second.cell("hand")
    answer["source"], count = re.subn(r"(\w+)\.left \+ \1\.right", r"\1.pips()", answer["source"])
    assert count == 1
    write_files(tmp_path / "mine/week1", first.files())
    folder = write_files(tmp_path / "mine/week2", second.files())
    told = subprocess.check_output([sys.executable, "-c", LESSON_2], cwd=folder, encoding="utf-8")
    assert "✓ Using your `domino` from week1/01-domino.ipynb" in told

    boneyard(course, "grade", "week2", folder / "week2-hand-in.zip", "--student", "packed")
    hand_in(course, "apart", first, "week1")
    hand_in(course, "apart", second, "week2")
    hand_in(course, "absent", Work(course, "week2").solved(False), "week2")
    boneyard(course, "grade", "week2", "--jobs", "1")
    rows = exported(course, "week2")
    assert {who: row["status"] for who, row in rows.items()} == dict.fromkeys(rows, "graded")
    assert len(rows) == 3 and len({row["total"] for row in rows.values()}) == 1
    assert all(s for name, s in auto_scores(course, "packed", "week2").items() if "-" in name)
