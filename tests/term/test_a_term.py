"""An instructor's term, in a seeded order. After each step, the export must agree with model.py.

For more terms: BONEYARD_TERMS=40 pytest tests/term/test_a_term.py
"""

import csv
import os
import random
import shutil
from copy import deepcopy
from dataclasses import replace
from itertools import count
from unittest.mock import patch

import pytest
from nbgrader.apps.api import NbGraderAPI
from openpyxl import load_workbook

from autograder import takeover
from autograder.course.folder import Course
from tests.support.commands import boneyard, configure, exported, hand_in, release_unproved
from tests.support.downloads import download, write_files
from tests.support.killing import killed_at
from tests.support.tiny import answered, mark, set_points
from tests.term import model
from tests.term.model import LESSONS, Attempt, Given, Lesson

STEPS = 30
SOURCES = ["blackboard", "moodle", "canvas", "exchange", "brightspace"]
WITH_TIMES = ("blackboard", "brightspace")
# Each roster id, with a name and the LMS's own number. Those clash with others' roster ids.
PEOPLE = {
    "3150": ("Ada Example", "412"),
    "00412": ("Lee Sample", "3150"),
    "pat": ("Pat Test", "77"),
}
# Each of these hands in for a group. Pat joins one or the other, and hands in nothing.
SENDERS = ["3150", "00412"]
# For each LMS: its sheet's heading, a row, and the columns of the name and the mark.
SHEETS = {
    "canvas": ("Student,ID,Section,Tiny (5)\nPoints Possible,,,100", "{name},{number},A,", 0, 3),
    "moodle": (
        "Identifier,Full name,Grade,Maximum Grade",
        "Participant {number},{name},,100",
        1,
        2,
    ),
    "blackboard": ("Last Name,Username,Tiny [Total Pts: 100 Score] |9", "{name},{number},", 0, 2),
    "brightspace": (
        "OrgDefinedId,Last Name,Tiny Points Grade <Numeric MaxPoints:100>,End-of-Line Indicator",
        "#{who},{name},,#",
        *(1, 2),
    ),
}


class Play:
    """Each step is done to the course folder and to the model. One that cannot be is False."""

    def __init__(self, course, source, seed, scratch):
        self.course, self.source, self.scratch = course, source, scratch
        self.luck, self.serial = random.Random(seed), count(1)
        self.term = model.Term({who: model.Student() for who in PEOPLE})
        self.days = {who: count(self.luck.randint(3, 6)) for who in PEOPLE}
        self.downloads, self.in_source = {}, dict(self.term.points)
        self.pats_group, self.sheets, self.undoable = "", [], None
        self.last_export, self.after_a_kill = {}, {}
        configure(
            course,
            f"c.LatePenalty.share_per_day = {model.SHARE_PER_DAY}",
            f"c.LatePenalty.cap = {model.CAP}",
            f"c.Exchange.root = c.Exchange.cache = {str(scratch)!r}",
        )
        self.enrol()
        self.run("due", f"2026-11-{model.DUE_DAY:02} 23:59", "--zone", "UTC")

    def saved(self, *lines):
        (path := self.scratch / f"{next(self.serial)}.csv").write_text("\n".join(lines), "utf-8")
        return path

    def enrol(self):
        rows = [f"{who},{name.replace(' ', ',')},{n}" for who, (name, n) in PEOPLE.items()]
        boneyard(self.course, "roster", self.saved("id,first_name,last_name,lms_user_id", *rows))

    def run(self, command, *arguments):
        return boneyard(self.course, command, "tiny", *arguments)

    def run_twice(self, command, *arguments):
        """The first run may be killed at any write."""
        if self.luck.random() < 0.3:
            killed_at(self.luck.randint(1, 25), self.course, command, "tiny", *arguments)
            self.after_a_kill = exported(self.course, "tiny")
        self.run(command, *arguments)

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

    def hands_in(self, who, work):
        day, is_exchange = next(self.days[who]), self.source == "exchange"
        names = LESSONS if is_exchange else self.luck.sample(LESSONS, self.luck.choice([1, 2, 2]))
        lessons, files = self.new_work(names)
        self.undoable = who, deepcopy(work.attempts), work.is_accepted, dict(self.downloads)
        work.is_accepted = False
        if is_exchange:
            stamp = f"2026-11-{day:02} 20:30:10.000000 UTC".encode()
            hand_in(self.course, who, files | {"timestamp.txt": stamp}, "tiny")
            work.attempts, work.is_stale = [Attempt(lessons, day)], True
            return
        name, number = PEOPLE[who]
        path = self.scratch / f"{next(self.serial)}.zip"
        self.downloads[who] = download(path, self.source, (name, number, day, files))
        self.run_twice("grade", path)
        late = self.source == "canvas" and day > model.DUE_DAY
        work.attempts.append(Attempt(lessons, day if self.source in WITH_TIMES else None, late))
        self.term.grade()
        self.term.share_all(work)

    def undo(self, _, work):
        if not self.undoable:
            return False
        who, attempts, is_accepted, self.downloads = self.undoable
        self.run("undo")
        self.undoable, work = None, self.term.students[who].work
        work.attempts, work.is_accepted, work.shown, work.is_stale = (
            attempts,
            is_accepted,
            None,
            False,
        )
        self.term.grade(who)

    def same_download_again(self, who, work):
        if who not in self.downloads:
            return False
        self.run("grade", self.downloads[who])
        self.term.grade()

    def repair(self, who, work):
        if not work.attempts or self.source == "exchange":
            return False
        lessons, files = self.new_work([self.luck.choice(LESSONS)])
        (path,) = write_files(self.scratch / str(next(self.serial)), files).iterdir()
        self.run_twice("grade", path, "--student", who)
        work.is_accepted, self.undoable, mended = False, None, work.standing[-1]
        work.attempts.append(replace(mended, lessons=mended.lessons | lessons))
        self.term.share_all(work)
        self.term.grade(who)

    def choose_attempt(self, who, work):
        if len(work.attempts) < 2:
            return False
        chosen, self.undoable = self.luck.randrange(len(work.attempts)), None
        self.run_twice("grade", "--student", who, "--attempt", chosen + 1)
        for number, attempt in enumerate(work.attempts[chosen:], start=chosen):
            attempt.passed_over = number > chosen
        self.term.grade(who)

    def accept(self, who, work):
        if len(work.attempts) != 1 or not work.is_damaged:
            return False
        self.run("grade", "--accept", who)
        work.is_accepted = True
        self.term.grade()

    def move_pat(self, who, work):
        if self.source == "exchange" or self.pats_group == who:
            return False
        rows = [f"{each},Team {each}" for each in SENDERS]
        self.run_twice("grade", "--sheet", self.saved("id,group", *rows, f"pat,Team {who}"))
        pat = self.term.students["pat"]
        self.pats_group, self.undoable, pat.work = who, None, work
        pat.marks = {key: given for key, given in pat.marks.items() if not given.is_shared}
        self.term.grade()
        self.term.share_all(work)

    def remove(self, who, work):
        """Pat goes too, or would bring what they had handed in together to the next group."""
        for each in self.luck.choice([["pat"], ["pat", who]]):
            boneyard(self.course, "student", "remove", each, "--yes")
            self.term.students[each] = model.Student()
            self.downloads.pop(each, None)
        self.enrol()
        self.pats_group, self.undoable, self.sheets = "", None, []

    def mark_by_hand(self, who, work):
        if not work.shown or (work.is_damaged and not work.is_accepted):
            return False
        for name in (name for name, each in work.shown.items() if each.why and not each.cut_off):
            score = self.luck.randint(0, 2 * self.term.points[f"{name}_why"]) / 2
            mark(self.course, who, f"{name}_why", score)
            self.term.mark(self.term.students[who], name, score)

    def deal_a_sheet(self, who, work):
        """The assistant fills it in, and then corrects it. Either may come back, at any time."""
        marker = f"ta{(dealing := next(self.serial))}"
        if "No answer" in self.run("mark", "--deal", marker):
            return False
        _, *rows = load_workbook(self.course.exported(f"tiny-marking-{marker}.xlsx")).active.values
        for version, score in enumerate(self.luck.sample([0, 0.5, 1], 2), start=1):
            path = self.saved("Key,Mark", *(f"{row[-1]},{score}" for row in rows))
            os.utime(path, (version, version))
            keys = [(row[0].removesuffix("_why"), row[1], int(row[3])) for row in rows]
            self.sheets.append((path, keys, Given(score, dealing, version)))

    def take_a_sheet_back(self, who, work):
        if not self.sheets:
            return False
        path, keys, given = self.luck.choice(self.sheets[-4:])
        boneyard(self.course, "mark", "tiny", path, fails=None)
        for key in keys:
            self.term.take_row(key, given)

    def edit(self, who, work):
        cell = self.luck.choice(sorted(self.in_source))
        self.in_source[cell] = self.luck.choice([1, 2, 3])
        set_points(self.course, cell, self.in_source[cell])

    def release(self, who, work):
        if self.in_source == self.term.points:
            return False
        if self.luck.random() < 0.5:
            self.boneyard(["release"])
        else:
            self.press("generate_assignment")
        self.term.points = dict(self.in_source)
        self.grade(who, work)

    def grade(self, who, work):
        self.run_twice("grade")
        self.term.grade()

    def decide(self, who, work):
        student = self.term.students[who := self.luck.choice(list(PEOPLE))]
        match self.luck.choice(["extend", "extend", "adjust", "excuse"]):
            case "extend":
                student.extension = self.luck.randint(0, 3)
                self.run_twice("extend", who, student.extension)
            case "adjust":
                student.adjustment += (by := self.luck.choice([-2, 0.5, 1]))
                self.run("adjust", who, "--by", by, "--why", "A synthetic reason")
                assert "A synthetic reason" in boneyard(self.course, "history", who)
            case "excuse":
                student.is_excused = not student.is_excused
                self.run_twice("excuse", who, *["--undo"] * (not student.is_excused))

    def received(self, who, work):
        if not work.attempts or self.source == "exchange":
            return False
        day, self.undoable, upload = self.luck.randint(5, 9), None, work.standing[-1].upload
        for attempt in work.attempts:
            attempt.day = day if attempt.upload is upload else attempt.day
        self.run_twice("received", who, f"2026-11-{day:02} 20:30")

    def formgrader_button(self, who, work):
        if not work.shown:
            return False
        self.press(self.luck.choice(["autograde", "generate_feedback"]), who)
        self.term.grade(who)

    def delete_the_copies(self, who, work):
        for name in ("release", "handouts", "submitted", "autograded", "feedback"):
            shutil.rmtree(self.course.root / name, ignore_errors=True)
        boneyard(self.course, "status")

    def fill_the_lms_sheet(self, who, work):
        if self.source == "exchange" or not any(
            s.work.attempts for s in self.term.students.values()
        ):
            return False
        heading, row, name_at, mark_at = SHEETS[self.source]
        rows = (row.format(who=w, name=name, number=n) for w, (name, n) in PEOPLE.items())
        given = "--sheet", self.saved(heading, *rows), "-o", (out := self.saved())
        self.run("export", "--to", self.source, *given)
        filled = {r[name_at]: r[mark_at] for r in csv.reader(out.read_text("utf-8").splitlines())}
        for each, (name, _) in PEOPLE.items():
            if (total := self.term.expected(each)[2]) is None:
                assert filled.get(name, "") in ("", "EX")
            else:
                share = 100 * total / sum(self.term.points.values())
                most = 100 if self.source == "moodle" else share
                assert float(filled[name]) == pytest.approx(min(share, most), abs=0.2)

    def press(self, button, *arguments):
        """As Formgrader does, but with `boneyard` in this process."""
        with patch.object(takeover, "_run", lambda _, command: self.boneyard(command)):
            api = NbGraderAPI(config=Course.open(self.course.root).config)
            outcome = getattr(api, button)("tiny", *arguments)
        assert outcome["success"], outcome

    def boneyard(self, command):
        """A release goes unproved, which saves most of its time."""
        if command[0] == "release":
            release_unproved(Course.open(self.course.root), "tiny")
        else:
            boneyard(self.course, *command)

    def check_export(self):
        rows = exported(self.course, "tiny")
        assert rows.keys() == PEOPLE.keys()
        for who, row in rows.items():
            status, word, total = self.term.expected(who)
            assert (row["status"], word in row["notes"]) == (status, True), (who, row)
            found = float(row["total"]) if row["total"] else None
            assert found == pytest.approx(total, abs=0.011), (who, row)
            assert float(row["out_of"]) == sum(self.term.points.values())
            if (between := self.after_a_kill.get(who)) and "boneyard grade" not in between["notes"]:
                assert between in (self.last_export.get(who, between), row)
        self.last_export, self.after_a_kill = rows, {}
        return sum(bool(row["total"]) for row in rows.values())


LIKELIHOODS = {
    Play.hands_in: 6,
    Play.mark_by_hand: 5,
    Play.grade: 1,
    Play.edit: 2,
    Play.release: 3,
    Play.same_download_again: 1,
    Play.repair: 2,
    Play.choose_attempt: 2,
    Play.accept: 6,
    Play.undo: 2,
    Play.move_pat: 3,
    Play.remove: 1,
    Play.deal_a_sheet: 4,
    Play.take_a_sheet_back: 5,
    Play.decide: 3,
    Play.received: 2,
    Play.formgrader_button: 1,
    Play.delete_the_copies: 1,
    Play.fill_the_lms_sheet: 2,
}


@pytest.mark.parametrize(
    "seed",
    [
        pytest.param(seed, marks=pytest.mark.long if seed == 0 else pytest.mark.wide)
        for seed in range(int(os.environ.get("BONEYARD_TERMS", len(SOURCES))))
    ],
)
def test_every_exported_mark_is_right_or_blank_for_a_true_reason(released_tiny, tmp_path, seed):
    course = Course.open(shutil.copytree(released_tiny.root, tmp_path / "course"))
    play = Play(course, SOURCES[seed % len(SOURCES)], seed, tmp_path)
    steps = final_marks = 0
    while steps < STEPS or not final_marks:
        (step,) = play.luck.choices(list(LIKELIHOODS), list(LIKELIHOODS.values()))
        work = play.term.students[who := play.luck.choice(SENDERS)].work
        if step(play, who, work) is not False:
            print(step.__name__, who, work.attempts[-1:], play.term.points)
            final_marks += play.check_export()
            steps += 1
