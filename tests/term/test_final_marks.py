"""A mark is final only while it follows from the hand-in and the release."""

import shutil

import pytest

from autograder.authoring.synthetic import Work
from autograder.reports.exports import changed_since_export
from tabletop.notebooks import text_of
from tests.support.commands import (
    boneyard,
    configure,
    edit_source,
    exported,
    feedback_page,
    hand_in,
    ledger_of,
    open_gradebook,
    standing_of,
)
from tests.support.tiny import answered, both, mark, set_points


def ada(course):
    return standing_of(course, "ada", "tiny")


def regraded(course, files=None):
    hand_in(course, "ada", files or {}, "tiny")
    boneyard(course, "grade", "tiny")
    return ada(course)


def in_formgrader(course):
    """What is in the comment box of `double_why`, and whether its notebook is flagged."""
    with open_gradebook(course) as book:
        comment = book.find_comment("double_why", "double", "tiny", "ada")
        return comment.comment, comment.notebook.flagged


def test_a_manual_mark_leaves_with_its_text_and_comes_back_with_it(tiny):
    now = regraded(tiny, answered(tiny, "double", why="I have no idea."))
    assert now.status == "waiting for manual marks" and "had 2 by hand" in now.notes[-1]
    note, flagged = in_formgrader(tiny)
    assert flagged and note.endswith("The comment was: Well put.")
    mark(tiny, "ada", "double_why", 0)
    assert (ada(tiny).total, ada(tiny).notes) == (5, ["The latest of 2 attempts counts."])
    assert regraded(tiny, answered(tiny, "double", why="  Because.\n")).total == 7
    assert in_formgrader(tiny) == ("Well put.", False)
    assert regraded(tiny, answered(tiny, "double", why="I have no idea.")).total == 5


def test_an_overruled_test_and_extra_credit_belong_to_the_code(tiny):
    mark(tiny, "ada", "double-works", 0.5)
    with open_gradebook(tiny) as book:
        book.find_grade("double-works", "double", "tiny", "ada").extra_credit = 3
        book.db.commit()
    assert ada(tiny).total == 8.5
    assert regraded(tiny, answered(tiny, "double", right=False)).total is None
    mark(tiny, "ada", "double-works", 0)
    assert ada(tiny).total == 5
    assert regraded(tiny, answered(tiny, "double")).total == 8.5


def test_marks_given_on_one_unreadable_file_are_not_for_another(tiny):
    for content in (b"%PDF one", b"%PDF two"):
        now = regraded(tiny, dict.fromkeys(both(tiny), content))
        assert now.total is None and not any(each.by_hand for each in now.marks)
        mark(tiny, "ada", "double-works", 2)
    boneyard(tiny, "grade", "tiny", "--accept", "ada")
    assert ada(tiny).total == 2 and "double.ipynb" in " ".join(ada(tiny).accepted)
    assert regraded(tiny, both(tiny)).total == 7


def test_new_points_hold_the_marks_and_a_manual_one_is_given_again_or_scaled(tiny):
    set_points(tiny, "double-works", 5)
    set_points(tiny, "double_why", 1)
    set_points(tiny, "square_why", 4)
    assert ada(tiny).total == 7
    boneyard(tiny, "release", "tiny")
    mark(tiny, "ada", "double_why", 0.5)
    assert ada(tiny).total is None and "boneyard grade tiny" in ada(tiny).attention[0]
    now = regraded(tiny)
    assert now.total is None and "square_why had 1 of 2 by hand" in " ".join(now.notes)
    boneyard(tiny, "grade", "tiny", "--scale-marks")
    assert (ada(tiny).total, ada(tiny).possible, ada(tiny).notes) == (5 + 0.5 + 2 + 2, 12, [])


def test_a_page_that_still_shows_the_old_answer_has_no_row_to_mark(tiny):
    def row_ids():
        with open_gradebook(tiny) as book:
            return {book.find_grade(f"{n}_why", n, "tiny", "ada").id for n in ("double", "square")}

    before = row_ids()
    regraded(tiny, answered(tiny, "double", why="Another."))
    assert len(before & row_ids()) == 1


def test_a_gradebook_from_a_backup_puts_no_old_mark_on_a_new_answer(tiny, marked_tiny):
    regraded(tiny, answered(tiny, "double", why="Another."))
    shutil.copyfile(marked_tiny.root / "gradebook.db", tiny.root / "gradebook.db")
    assert ada(tiny).total is None
    assert regraded(tiny).status == "waiting for manual marks"
    assert regraded(tiny, both(tiny)).total == 7


def test_a_manual_mark_above_its_points_is_held(tiny):
    mark(tiny, "ada", "double_why", 3)
    boneyard(tiny, "grade", "tiny", "--accept", "ada")
    assert ada(tiny).total is None and "is worth 2" in ada(tiny).attention[0]


def test_new_prose_holds_nothing_but_a_new_test_does(tiny):
    edit_source(tiny, "double", lambda cells, _: cells[0].update(source="# Twice"))
    boneyard(tiny, "release", "tiny")
    assert ada(tiny).total == 7
    edit_source(
        tiny, "double", lambda _, cell: cell("double-works").update(source="assert double(1)")
    )
    boneyard(tiny, "release", "tiny")
    assert ada(tiny).total is None


@pytest.mark.parametrize(
    "change",
    [
        lambda course: configure(course, "c.Mistakes.carry_forward = False"),
        lambda course: configure(course, "c.RunLimits.cpu_seconds = 3"),
    ],
)
def test_what_else_a_mark_follows_from(tiny, change):
    change(tiny)
    assert ada(tiny).total is None and "boneyard grade tiny" in ada(tiny).attention[0]
    assert regraded(tiny).total == 7


def test_a_mark_that_changes_after_it_was_exported_is_listed(tiny):
    def changes():
        with ledger_of(tiny, "tiny") as ledger:
            return [e[2:] for e in changed_since_export(ledger, "tiny", ledger.standings("tiny"))]

    assert changes() == []
    exported(tiny, "tiny")
    assert changes() == []
    hand_in(tiny, "ada", answered(tiny, "square", right=False), "tiny")
    exported(tiny, "tiny")
    assert changes() == [("7 / 8", "needs attention")]
    regraded(tiny), exported(tiny, "tiny")
    assert changes() == []
    mark(tiny, "ada", "square_why", 2)
    assert changes() == [("5 / 8", "6 / 8")]


def test_a_passed_test_that_was_lowered_by_hand_is_not_the_first_thing_to_fix(tiny):
    mark(tiny, "ada", "double-works", 1)
    assert exported(tiny, "tiny")["ada"]["total"] == "6"
    assert "first thing to fix" not in feedback_page(tiny, "ada", "tiny")


def test_work_on_a_version_with_other_tests_is_held_if_it_fails_them(tiny):
    old = both(tiny)

    def correct(_, cell):
        cell("double")["source"] = text_of(cell("double")).replace("n + n", "abs(n + n)")
        cell("double-works")["source"] = "assert double(-1) == 2"

    edit_source(tiny, "double", correct)
    boneyard(tiny, "release", "tiny")
    hand_in(tiny, "bo", old, "tiny")
    boneyard(tiny, "grade", "tiny")
    rows = exported(tiny, "tiny")
    assert "another version" in rows["bo"]["notes"] and rows["bo"]["status"] == "needs attention"
    assert rows["ada"]["total"] == "5", "a release after the hand-in is the instructor's correction"


def test_grading_reads_the_release_and_not_the_exercise_as_it_now_is(tiny):
    boneyard(tiny, "new", "bank")
    boneyard(tiny, "release", "bank")
    work, path = Work(tiny, "bank").solved(), tiny.root / "exercises/bank.py"
    text = path.read_text(encoding="utf-8")
    path.write_text(spoilt := text.replace("return ", "return unknown or "), encoding="utf-8")
    assert spoilt != text and "NameError" in boneyard(tiny, "release", "bank", fails=True)
    hand_in(tiny, "ada", work, "bank")
    assert "have been edited" in boneyard(tiny, "grade", "bank")
    row = exported(tiny, "bank")["ada"]
    assert row["total"] == row["out_of"]
