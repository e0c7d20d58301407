"""The instructor's decisions and the late rules. Ada has 7 of 8 in `tiny`."""

import csv
import html
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from autograder.authoring.synthetic import Work
from tests.support.commands import (
    add_test,
    boneyard,
    configure,
    exported,
    feedback_page,
    hand_in,
    open_gradebook,
    release_unproved,
)
from tests.support.downloads import download
from tests.support.tiny import answered, both, mark

TENTH = "c.LatePenalty.share_per_day = 0.1"


def row(course, student="ada", assignment="tiny"):
    return exported(course, assignment)[student]


def page(course, student="ada", assignment="tiny"):
    return " ".join(html.unescape(feedback_page(course, student, assignment)).split())


def totals(course, *options):
    boneyard(course, "totals", *options)
    with course.exported("totals.csv").open(encoding="utf-8-sig", newline="") as file:
        return {each["student"]: each for each in csv.DictReader(file)}


def due(course, when="2026-11-06 17:00", assignment="tiny"):
    boneyard(course, "due", assignment, when, "--zone", "America/Chicago")


def stamped(course, stamp, files=None, assignment="tiny"):
    hand_in(course, "ada", (files or {}) | {"timestamp.txt": stamp.encode()}, assignment)
    boneyard(course, "grade", assignment)
    return row(course, assignment=assignment)


@pytest.fixture
def two(tiny):
    """She has 4 of 8 in `again`."""
    shutil.copytree(tiny.source("tiny"), tiny.source("again"))
    release_unproved(tiny, "again")
    hand_in(tiny, "ada", both(tiny, why=None, assignment="again"), "again")
    boneyard(tiny, "grade", "again")
    return tiny


def test_an_excused_assignment_counts_for_nothing_until_that_is_undone(two):
    exported(two, "again")
    boneyard(two, "excuse", "again", "ada", "--why", "In hospital")
    assert [row(two, assignment="again")[each] for each in ("status", "total")] == ["excused", ""]
    assert [totals(two)["ada"][each] for each in ("again", "total", "out_of")] == [
        "excused",
        "7",
        "8",
    ]
    assert "You are excused" in page(two, assignment="again")
    assert "Changed" not in boneyard(two, "export", "again", "--to", "canvas")
    assert two.exported("again-canvas.csv").read_text("utf-8").strip().endswith(",EX")
    boneyard(two, "excuse", "again", "ada", "--undo")
    assert totals(two)["ada"]["total"] == "11"
    assert "no student" in boneyard(two, "excuse", "again", "adda", fails=True)


def test_an_adjustment_survives_a_regrade_and_a_resubmission_and_is_shown(tiny):
    boneyard(tiny, "adjust", "tiny", "ada", "--by", "-1.5", "--why", "Copied <b>one</b> line")
    boneyard(tiny, "adjust", "tiny", "ada", "--by", "0.5", "--why", "On appeal")
    hand_in(tiny, "ada", answered(tiny, "square", right=False), "tiny")
    boneyard(tiny, "grade", "tiny", "--force")
    assert (row(tiny)["total"], row(tiny)["adjustment"]) == ("4", "-1")
    assert "took off 1.5: Copied &lt;b&gt;one" in feedback_page(tiny, "ada", "tiny")
    with open_gradebook(tiny) as book:
        submission = book.find_submission("tiny", "ada")
        assert submission.score - submission.late_submission_penalty == 4
    for by, why in [("0", "x"), ("nan", "x"), ("1", " ")]:
        boneyard(tiny, "adjust", "tiny", "ada", "--by", by, "--why", why, fails=True)


def test_history_tells_an_appeal_in_order(tiny):
    due(tiny), exported(tiny, "tiny")
    stamped(tiny, "2026-11-06 10:00:00 UTC", answered(tiny, "double", why="Another."))
    mark(tiny, "ada", "double_why", 0.5)
    boneyard(tiny, "adjust", "tiny", "ada", "--by", "1", "--why", "On appeal")
    told = boneyard(tiny, "history", "ada")
    in_order = [
        *("Handed in", "double_why marked 2 of 2", "Well put.", "“Because.”", "Exported as 7 of 8"),
        *("Received on Fri 06 Nov 2026, 04:00 CST", "“Another.”", "On appeal", "graded, 6.5 of 8"),
    ]
    places = [told.index(each) for each in in_order]
    assert places == sorted(places)


def test_status_gives_the_dates_the_counts_and_the_next_step(two):
    due(two), boneyard(two, "extend", "tiny", "ada", 2)
    hand_in(two, "bo", both(two, assignment="again"), "again")

    def line(name):
        return next(
            " ".join(e.split()) for e in boneyard(two, "status").splitlines() if f" {name} " in e
        )

    assert line("tiny") == "tiny Fri 06 Nov 2026, 17:00 CST 1 0 0 0 1 boneyard export tiny"
    assert line("again").endswith("1 0 1 0 0 boneyard grade again")
    assert "ada until Sun 08 Nov 2026, 17:00 CST" in boneyard(two, "status")
    boneyard(two, "grade", "again")
    assert line("again").endswith("boneyard mark again")


@pytest.mark.parametrize(
    ("stamp", "total"),
    [
        ("2026-07-10 17:20:00 CDT", "6.3"),
        ("2026-07-10 16:59:00 CDT", "7"),
        ("2026-07-10 17:20:00.123456 -0500", "6.3"),
        ("2026-07-11 00:20:00 CEST", "6.3"),
        ("2026-07-10 21:59:00", "7"),
        ("Freitag, 10. Juli 2026, 23:59 MESZ", "7"),
        ("2026-07-10 17:20:00 IST", ""),
        ("last Tuesday", ""),
        ("0001-01-01 00:00:00 +05:00", ""),
        ("", ""),
    ],
)
def test_a_time_means_what_its_writer_meant_or_holds_the_mark(tiny, stamp, total):
    due(tiny, "2026-07-10 17:00")
    assert stamped(tiny, stamp)["total"] == "7", "no late rule could apply"
    configure(tiny, TENTH)
    assert row(tiny)["total"] == total and "boneyard " not in page(tiny)


def test_a_day_late_is_a_day_on_the_courses_clock_and_the_page_says_so(tiny):
    configure(tiny, TENTH), due(tiny, "2026-10-31 17:00")
    assert stamped(tiny, "2026-11-01 16:30:00 CST")["total"] == "6.3", "24.5 hours have passed"
    for words in ("due on Sat 31 Oct 2026, 17:00 CDT", "Sun 01 Nov 2026, 16:30 CST", "costs 10%"):
        assert words in page(tiny)


def test_slip_days_go_to_the_earliest_assignment_first(two):
    configure(two, TENTH, "c.LatePenalty.slip_days = 3")
    due(two), due(two, "2026-11-13 17:00", "again")
    assert stamped(two, "2026-11-15 12:00:00 CST", assignment="again")["total"] == "4"
    hand_in(two, "ada", {"timestamp.txt": b"2026-11-08 12:00:00 CST"}, "tiny")
    assert "Changed since again was exported" in boneyard(two, "grade", "tiny")
    assert row(two)["total"] == "7"
    assert "2 used here, and 1 of 3 left" in page(two)
    assert (
        "1 used here" in page(two, assignment="again")
        and "1 used here" in totals(two)["ada"]["notes"]
    )
    assert totals(two)["ada"]["again"] == "3.6"
    boneyard(two, "extend", "tiny", "ada", 2)
    assert "4 out of 8" in page(two, assignment="again")


def test_the_lowest_mark_is_dropped(two):
    configure(two, "c.Totals.drop_lowest = 1")
    found = totals(two)["ada"]
    assert (found["total"], found["out_of"]) == ("7", "8") and "again: dropped" in found["notes"]
    assert row(two) and "leaves out your lowest mark" in page(two)


@pytest.mark.parametrize(
    ("day", "right", "total"), [(9, True, "4"), (9, False, "0"), (20, True, "0")]
)
def test_a_resubmission_wins_back_up_to_its_cap(tiny, tmp_path, day, right, total):
    configure(tiny, TENTH, "c.LatePenalty.resubmission = {'days': 7, 'cap': 0.5}"), due(tiny)
    attempts = (
        ("", "bo", 5, both(tiny, right=False, why=None)),
        ("", "bo", day, both(tiny, right=right, why=None)),
    )
    boneyard(tiny, "grade", "tiny", download(tmp_path / "x.zip", "blackboard", *attempts))
    assert row(tiny, "bo")["total"] == total and "resubmi" in page(tiny, "bo")


def test_a_resubmission_is_capped_and_never_costs_marks(tiny):
    configure(tiny, "c.LatePenalty.resubmission = {'days': 7, 'cap': 0.5}"), due(tiny)
    stamped(tiny, "2026-11-05 12:00:00 UTC")
    assert stamped(tiny, "2026-11-08 12:00:00 UTC", both(tiny, right=False))["total"] == "7"
    stamped(tiny, "2026-11-09 12:00:00 UTC", both(tiny) | answered(tiny, "square", why="Better."))
    mark(tiny, "ada", "square_why", 2)
    assert row(tiny)["total"] == "7.5" and "wins back 0.5" in totals(tiny)["ada"]["notes"]


def test_a_hidden_case_is_kept_back_while_anyone_may_still_hand_in(tiny):
    hidden = (
        "### BEGIN HIDDEN TESTS\nassert double(4321) == 8642, 'wanted 8642'\n### END HIDDEN TESTS"
    )
    add_test(tiny, "double", "double-big", hidden)
    release_unproved(tiny, "tiny")
    hand_in(tiny, "bo", both(tiny, right=False), "tiny")
    boneyard(tiny, "grade", "tiny")
    assert "8642" in page(tiny, "bo"), "with no deadline"
    due(tiny, f"{datetime.now(UTC) - timedelta(days=2):%Y-%m-%d}")
    assert "8642" in page(tiny, "bo")
    boneyard(tiny, "extend", "tiny", "ada", 5)
    assert "8642" not in page(tiny, "bo") and "double-big" in page(tiny, "bo")


def test_a_checks_hidden_inputs_are_kept_back_but_not_the_students_line(course):
    wrong = (
        Work(course, "pig").solved().replace("pig", ">= self._target", ">= min(self._target, 30)")
    )
    hand_in(course, "ada", wrong, "pig")
    boneyard(course, "grade", "pig")
    shown = page(course, assignment="pig")
    due(course, f"{datetime.now(UTC) + timedelta(days=2):%Y-%m-%d}", "pig")
    kept_back = page(course, assignment="pig")
    assert "should be" in shown and "should be" not in kept_back and "hidden case" in kept_back


def test_undo_takes_back_the_last_intake_and_then_the_one_before(tiny, tmp_path):
    for day, why in [(4, "First."), (5, "Second.")]:
        sent = ("", "ada", day, both(tiny, why=why)), ("", f"new{day}", day, both(tiny))
        boneyard(tiny, "grade", "tiny", download(tmp_path / f"{day}.zip", "blackboard", *sent))
    assert "ada, new5" in boneyard(tiny, "undo", "tiny")
    assert list(exported(tiny, "tiny")) == ["ada", "new4"] == tiny.students_with_work("tiny")
    assert b"First." in (tiny.submitted("ada", "tiny") / "double.ipynb").read_bytes()
    boneyard(tiny, "undo", "tiny")
    assert row(tiny)["total"] == "7" and "(undone)" in boneyard(tiny, "history", "ada")
    boneyard(tiny, "grade", "tiny", tmp_path / "5.zip")
    assert list(exported(tiny, "tiny")) == ["ada", "new5"]

    boneyard(
        tiny, "grade", "tiny", download(tmp_path / "6.zip", "blackboard", ("", "cy", 6, both(tiny)))
    )
    boneyard(tiny, "student", "remove", "cy", "--yes")
    assert "nobody who is still in the course" in boneyard(tiny, "undo", "tiny")
    assert list(exported(tiny, "tiny")) == ["ada", "new5"]
    assert "ada, new5" in boneyard(tiny, "undo", "tiny")


@pytest.mark.parametrize("options", [[], ["--dry-run"]])
def test_another_assignments_download_is_not_taken_in(course, tmp_path, options):
    files = Work(course, "dominoes").solved().files()
    path = download(tmp_path / "x.zip", "canvas", ("A", "501", 9, files), ("B", "502", 9, files))
    assert "not those of pig" in boneyard(course, "grade", "pig", path, *options, fails=True)
    assert exported(course, "pig") == {}


def test_nor_is_that_of_one_with_the_same_lessons(two, tmp_path):
    path = download(tmp_path / "x.zip", "canvas", ("A", "501", 9, both(two, assignment="again")))
    assert "not those of tiny" in boneyard(two, "grade", "tiny", path, fails=True)


def test_a_resubmission_after_unreadable_work_can_be_accepted(tiny, tmp_path):
    configure(tiny, "c.LatePenalty.resubmission = {'days': 7, 'cap': 0.25}"), due(tiny)
    sent = ("", "bo", 5, {"a.pdf": b"%PDF"}), ("", "bo", 8, both(tiny, why=None))
    boneyard(tiny, "grade", "tiny", download(tmp_path / "x.zip", "blackboard", *sent))
    assert row(tiny, "bo")["status"] == "needs attention"
    boneyard(tiny, "grade", "tiny", "--accept", "bo")
    assert row(tiny, "bo")["total"] == "2"


def test_an_assignment_that_is_deleted_or_made_again_by_nbgrader_still_counts(two):
    configure(two, TENTH), due(two)
    assert stamped(two, "2026-11-07 12:00:00 CST")["total"] == "6.3"
    with open_gradebook(two) as book:
        book.remove_assignment("tiny")
        book.add_assignment("tiny")
    shutil.rmtree(two.source("tiny"))
    assert totals(two)["ada"]["total"] == "10.3"
