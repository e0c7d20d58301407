"""An instructor's term, in a seeded order. After each step, the export must agree with model.py.

For more terms: BONEYARD_TERMS=40 pytest tests/term/test_a_term.py
"""

import logging
import os
import random
import shutil
from contextlib import suppress
from itertools import count
from unittest.mock import patch

import pytest
from nbgrader.apps.api import NbGraderAPI
from nbgrader.converters import Autograde, NbGraderException
from nbgrader.coursedir import CourseDirectory

from autograder.folder.course import Course
from autograder.release.generation import release
from autograder.stock import takeover
from tests.support.commands import boneyard, configure, exported, hand_in
from tests.support.downloads import download, write_files
from tests.support.tiny import answered, mark, set_points
from tests.term import model
from tests.term.model import LESSONS, Attempt, Lesson

STEPS = 30
SOURCES = ["canvas", "moodle", "blackboard", "exchange", "brightspace"]
WITH_TIMES = ("blackboard", "brightspace")
# Each roster id, with a name and the LMS's own number. Those clash with others' roster ids.
PEOPLE = {"3150": ("Ada Example", "412"), "00412": ("Lee Sample", "3150")}


class Play:
    """Each step is done to the course folder and to the model. One that cannot be is False."""

    def __init__(self, course, source, seed, scratch):
        self.course, self.source, self.scratch = course, source, scratch
        self.luck, self.serial = random.Random(seed), count(1)
        self.term = model.Term({who: model.Student() for who in PEOPLE})
        self.days = {who: count(self.luck.randint(3, 6)) for who in PEOPLE}
        self.downloads, self.in_source = {}, dict(self.term.points)
        self.stock_runs = 0
        rows = [f"{who},{name.replace(' ', ',')},{n}" for who, (name, n) in PEOPLE.items()]
        (scratch / "roster.csv").write_text(
            "\n".join(["id,first_name,last_name,lms_user_id", *rows])
        )
        configure(
            course,
            f"c.LatePenalty.share_per_day = {model.SHARE_PER_DAY}",
            f"c.LatePenalty.cap = {model.CAP}",
            f"c.Exchange.root = c.Exchange.cache = {str(scratch)!r}",
        )
        boneyard(course, "roster", scratch / "roster.csv")
        self.run("due", f"2026-11-{model.DUE_DAY:02} 23:59", "--zone", "UTC")

    def run(self, command, *arguments):
        return boneyard(self.course, command, "tiny", *arguments)

    def new_work(self, names):
        def lesson():
            cut_off = next(self.serial) if self.luck.random() < 0.08 else 0
            why = self.luck.choice(["One reason.", "One reason.", "Another.", None])
            return Lesson(self.luck.random() < 0.7, why, cut_off)

        lessons, files = {name: lesson() for name in names}, {}
        for name, each in lessons.items():
            ((file, content),) = answered(self.course, name, each.right, each.why).items()
            # No two saves of a notebook are the same, byte for byte.
            content += b" " * next(self.serial)
            files[file] = content[: 200 + each.cut_off] if each.cut_off else content
        return lessons, files

    def hands_in(self, who, student):
        day, is_exchange = next(self.days[who]), self.source == "exchange"
        names = LESSONS if is_exchange else self.luck.sample(LESSONS, self.luck.choice([1, 2, 2]))
        lessons, files = self.new_work(names)
        student.is_accepted = False
        if is_exchange:
            stamp = f"2026-11-{day:02} 20:30:10.000000 UTC".encode()
            hand_in(self.course, who, files | {"timestamp.txt": stamp}, "tiny")
            student.attempts, student.is_stale = [Attempt(lessons, day)], True
            return
        name, number = PEOPLE[who]
        path = self.scratch / f"{next(self.serial)}.zip"
        self.downloads[who] = download(path, self.source, (name, number, day, files))
        self.run("grade", path)
        late = self.source == "canvas" and day > model.DUE_DAY
        student.attempts.append(Attempt(lessons, day if self.source in WITH_TIMES else None, late))
        self.term.grade()

    def same_download_again(self, who, student):
        if who not in self.downloads:
            return False
        self.run("grade", self.downloads[who])
        self.term.grade()

    def repair(self, who, student):
        if not student.attempts or self.source == "exchange":
            return False
        lessons, files = self.new_work([self.luck.choice(LESSONS)])
        (path,) = write_files(self.scratch / str(next(self.serial)), files).iterdir()
        self.run("grade", path, "--student", who)
        student.is_accepted = False
        mended = student.standing[-1]
        student.attempts.append(Attempt(mended.lessons | lessons, mended.day, mended.late))
        self.term.grade(who)

    def choose_attempt(self, who, student):
        if len(student.attempts) < 2:
            return False
        chosen = self.luck.randrange(len(student.attempts))
        self.run("grade", "--student", who, "--attempt", chosen + 1)
        for number, attempt in enumerate(student.attempts[chosen:], start=chosen):
            attempt.passed_over = number > chosen
        self.term.grade(who)

    def accept(self, who, student):
        if len(student.attempts) != 1 or not student.is_damaged:
            return False
        self.run("grade", "--accept", who)
        student.is_accepted = True
        self.term.grade()

    def mark_by_hand(self, who, student):
        if not student.shown or (student.is_damaged and not student.is_accepted):
            return False
        for name in (name for name, each in student.shown.items() if each.why and not each.cut_off):
            score = self.luck.randint(0, 2 * self.term.points[f"{name}_why"]) / 2
            mark(self.course, who, f"{name}_why", score)
            self.term.mark(who, name, score)

    def edit(self, who, student):
        cell = self.luck.choice(sorted(self.in_source))
        self.in_source[cell] = self.luck.choice([1, 2, 3])
        set_points(self.course, cell, self.in_source[cell])

    def release(self, who, student):
        if self.in_source == self.term.points:
            return False
        if self.luck.random() < 0.5:
            self.boneyard(["release"])
        else:
            self.press("generate_assignment")
        self.term.points = dict(self.in_source)
        for each in self.term.students.values():
            each.is_stale = True
        if self.luck.random() < 0.5:
            self.grade(who, student)

    def grade(self, who, student):
        self.run("grade")
        self.term.grade()

    def extend(self, who, student):
        student.extension = self.luck.randint(0, 3)
        self.run("extend", who, student.extension)

    def received(self, who, student):
        if not student.attempts or self.source == "exchange":
            return False
        student.standing[-1].day = self.luck.randint(5, 9)
        self.run("received", who, f"2026-11-{student.standing[-1].day:02} 20:30")

    def formgrader_button(self, who, student):
        if not student.shown:
            return False
        self.press(self.luck.choice(["autograde", "generate_feedback"]), who)
        self.term.grade(who)

    def autograde_with_no_takeover(self, who, student):
        """It starts kernels, so it is done once, and not in the term that `make test` plays."""
        if not student.shown or student.is_stale or self.stock_runs or self.source == "canvas":
            return False
        config = self.course.config
        folder = CourseDirectory(config=config, assignment_id="tiny", student_id=who)
        with suppress(NbGraderException):
            Autograde(folder, config=config, force=True, log=logging.Logger("quiet")).start()
        student.is_stale, self.stock_runs = True, 1

    def press(self, button, *arguments):
        """As Formgrader does, but with `boneyard` in this process."""
        with patch.object(takeover, "_run", lambda _, command: self.boneyard(command)):
            api = NbGraderAPI(config=Course.open(self.course.root).config)
            outcome = getattr(api, button)("tiny", *arguments)
        assert outcome["success"], outcome

    def boneyard(self, command):
        """A release goes unproved, which saves most of its time."""
        if command[0] == "release":
            release(Course.open(self.course.root), "tiny", prove=False)
        else:
            boneyard(self.course, *command)

    def check_export(self):
        rows = exported(self.course, "tiny")
        assert rows.keys() == PEOPLE.keys()
        for who, row in rows.items():
            status, word, total = self.term.expected(who)
            assert (row["status"], word in row["notes"]) == (status, True), (who, row)
            assert (float(row["total"]) if row["total"] else None) == pytest.approx(
                total, abs=0.011
            )
            assert float(row["out_of"]) == sum(self.term.points.values())
        return sum(bool(row["total"]) for row in rows.values())


LIKELIHOODS = {
    Play.hands_in: 5,
    Play.mark_by_hand: 7,
    Play.grade: 2,
    Play.edit: 2,
    Play.release: 3,
    Play.same_download_again: 1,
    Play.repair: 2,
    Play.choose_attempt: 2,
    Play.accept: 6,
    Play.extend: 1,
    Play.received: 2,
    Play.formgrader_button: 1,
    Play.autograde_with_no_takeover: 1,
}


@pytest.mark.parametrize(
    "seed",
    [
        pytest.param(seed, marks=[pytest.mark.long] if seed else [])
        for seed in range(int(os.environ.get("BONEYARD_TERMS", 4)))
    ],
)
def test_every_exported_mark_is_right_or_blank_for_a_true_reason(released_tiny, tmp_path, seed):
    course = Course.open(shutil.copytree(released_tiny.root, tmp_path / "course"))
    play = Play(course, SOURCES[seed % len(SOURCES)], seed, tmp_path)
    steps = final_marks = 0
    while steps < STEPS:
        (step,) = play.luck.choices(list(LIKELIHOODS), list(LIKELIHOODS.values()))
        student = play.term.students[who := play.luck.choice(list(PEOPLE))]
        if step(play, who, student) is not False:
            print(step.__name__, who, student.attempts[-1:], play.term.points)
            final_marks += play.check_export()
            steps += 1
    assert final_marks
