"""What the marking page asks of the server, without a browser."""

import json
import threading

import pytest

from autograder.course.rubrics import Point
from autograder.ledger.database import CourseBusy, exclusive
from autograder.marking.answers import similar_together
from autograder.marking.desk import Deal, Desk, Look, NewRubric, Save
from autograder.marking.giving import MarkingChange
from autograder.marking.piles import HandMark
from tests.support.commands import (
    boneyard,
    edit_source,
    exported,
    feedback_page,
    hand_in,
    mark_by_hand,
)
from tests.support.marking import DOT, LAB_CLASS, lab_work, manual_scores

WHY = "one/why"
WHAT, BOTH = HandMark(ticked=("Says what",)), HandMark(ticked=("Says what", "Says why"))


class Marker:
    def __init__(self, course, name="Ana"):
        self.course, self.name, self.desk = course, name, Desk(course, "lab")

    def ask(self, call, asked):
        return getattr(self.desk, call)(asked)

    def deal(self, **asked):
        return self.ask("deal", Deal(self.name, self.name, **{"more": True} | asked))

    def look(self, student, question=WHY):
        return self.ask("answer", Look(question, student))

    def give(self, card, mark, question=WHY, **more):
        """The reasons for which it was refused."""
        card = self.look(card, question) if isinstance(card, str) else card
        change = MarkingChange(
            card["students"], card["fingerprint"], self.name, card["mark"], mark, **more
        )
        (refusals,) = self.ask("save", Save([(question, change)]))["refusals"]
        return {each.student: each.why for each in refusals}


@pytest.fixture
def ana(lab):
    return Marker(lab)


def edit_rubric(course, old, new):
    def change(_, cell):
        cell("why")["source"] = "".join(cell("why")["source"]).replace(old, new)

    edit_source(course, "one", change)


def resubmit(course, student, answer):
    hand_in(course, student, lab_work(course, answer, student), "lab")
    boneyard(course, "grade", "lab", "--jobs", 1)


def test_identical_answers_are_one_pile_and_unread_work_is_in_none(ana):
    def piles(question):
        return {tuple(each["students"]) for each in ana.ask("answers", Look(question))["answers"]}

    assert piles(WHY) == {("ada", "bo"), ("cy",), ("di",), ("ed",)}
    assert piles("one/total") == {("ada",), ("bo", "cy", "di", "ed")}, "what it prints counts"
    assert len(piles("one/explore")) == 5, "a task can rest on anything in the notebook"
    first = ana.deal()["questions"][0]
    assert (first["key"], first["waiting"], first["marked"], first["blank"]) == (WHY, 4, 0, 1)


def test_the_marker_is_shown_the_question_pictures_outputs_and_only_text(ana):
    question = ana.deal()["question"]
    assert "Why do both change?" in question["prompt"] and "Rubric" not in question["model"]
    assert [point["words"] for point in question["rubric"]] == ["Says what", "Says why"]
    assert "&lt;script&gt;" in ana.look("cy")["html"] and DOT in ana.look("di")["html"]
    assert '<pre class="output">3' in ana.look("ada", "one/total")["html"]
    assert "explored = True" in ana.look("ada", "one/explore")["html"]
    assert "secret plot" in ana.deal(question="one/explore")["question"]["model"]
    assert "size = 3" in ana.ask("work", Look(WHY, "ada"))["html"]


def test_marks_reach_the_gradebook_the_export_and_the_feedback(ana, lab):
    card = ana.look("ada")
    for _ in range(2):  # The page sends a mark again if it did not hear the answer.
        assert ana.give(card, HandMark(ticked=("Says why",), comment="And *what*?")) == {}
    assert ana.give("ada", HandMark(2.5), "one/total") == ana.give(
        "ada", HandMark(0), "one/explore"
    )
    assert manual_scores(lab) == {"ada": 1, "bo": 1} and ana.look("bo")["marker"] == "Ana"
    marks = exported(lab, "lab")
    assert (marks["ada"]["total"], marks["bo"]["total"]) == ("3.5", "")
    page = feedback_page(lab, "bo", "lab")
    assert "✗ 0 / 1</span> <span>Says what" in page and "✓ 1 / 1</span> <span>Says why" in page
    assert "*what*" in page and "Ana" not in page and "secret plot" not in page
    assert ana.give("ada", HandMark()) == {} and ana.look("bo")["stage"] == "waiting"
    assert manual_scores(lab) == {} and ana.look("bo")["mark"] == HandMark()


def test_a_mark_is_refused_unless_the_answer_and_its_mark_are_as_seen(ana, lab):
    shared, cys = ana.look("ada"), ana.look("cy")
    resubmit(lab, "bo", "I have no idea.")
    assert ana.give(shared, BOTH) == {"bo": "The answer has since changed."}
    mark_by_hand(lab, "cy", "one", "why", 0.5, assignment="lab")
    assert ana.give(cys, BOTH) == {"cy": "Someone in Formgrader gave it 0.5."}
    for bad in (HandMark(2.5), HandMark(-1), HandMark(float("nan")), HandMark(ticked=("Gone",))):
        assert list(ana.give("di", bad)) == ["di"]
    assert manual_scores(lab) == {"ada": 2, "cy": 0.5}


def test_a_save_does_not_run_beside_another_command(ana, lab):
    card, held, done = ana.look("cy"), threading.Event(), threading.Event()

    def command():
        with exclusive(lab):
            held.set()
            done.wait()

    (other := threading.Thread(target=command)).start()
    held.wait()
    try:
        assert ana.deal()["dealt"]
        with pytest.raises(CourseBusy):
            ana.give(card, BOTH)
    finally:
        done.set()
        other.join()
    assert manual_scores(lab) == {} == ana.give(card, BOTH)


def test_a_late_twin_is_offered_the_same_mark_but_not_given_it(ana, lab):
    ana.give("ada", BOTH)
    resubmit(lab, "cy", LAB_CLASS["ada"])
    assert ana.look("cy")["twin"].score == 2 and manual_scores(lab) == {"ada": 2, "bo": 2}


def test_a_new_worth_changes_everyone_who_has_the_point(ana, lab):
    ana.give("ada", WHAT), ana.give("cy", BOTH), ana.give("di", WHAT)
    mark_by_hand(lab, "di", "one", "why", 0.25, assignment="lab")
    was = (Point("Says what", 1), Point("Says why", 1))
    new = [Point("Explains", 1.5), Point("States it", 0.5)]
    reworded = {"Says what": "States it", "Says why": "Explains"}
    assert ana.ask("rubric", NewRubric(WHY, was, new, reworded)) == {"rescored": 2}
    assert manual_scores(lab) == {"ada": 0.5, "bo": 0.5, "cy": 2, "di": 0.25}
    edit_rubric(lab, "(0.5) States it", "(0.75) States it clearly")
    assert ana.deal()["rescored"] == 2 and manual_scores(lab)["ada"] == 0.75
    edit_rubric(lab, "\n- (0.75) States it clearly", "")
    assert ana.deal(question=WHY)["outdated"] == 2
    edit_rubric(lab, "(1.5) Explains", "(1.5) Explains\n- (0.1) Something else")
    assert ana.deal(question=WHY)["outdated"] == 2
    assert manual_scores(lab) == {"ada": 0.75, "bo": 0.75, "cy": 2, "di": 0.25}


def test_a_rubric_edited_in_its_notebook_needs_no_release_and_no_regrade(ana, lab):
    ana.give("ada", WHAT), ana.give("ada", HandMark(3), "one/total")
    ana.give("ada", HandMark(4), "one/explore")
    edit_rubric(lab, "(1) Says what", "(1.5) Says what")
    assert exported(lab, "lab")["ada"]["total"] == "8.5"
    resubmit(lab, "ada", "Another answer.")
    edit_rubric(lab, "(1.5) Says what", "(0.5) Says what")
    resubmit(lab, "ada", LAB_CLASS["ada"])
    assert manual_scores(lab) == {"ada": 0.5, "bo": 0.5}, "ticks come back with their text"
    assert "Says what" not in json.dumps((lab.release("lab") / "one.ipynb").read_text("utf-8"))


def test_markers_on_two_servers_never_meet_the_same_answer(ana, lab):
    def dealt(marker, **asked):
        return [card["fingerprint"] for card in marker.deal(**asked)["dealt"]]

    ben = Marker(lab, "Ben")
    ana.give("di", None, flagged=True)
    hers, his = dealt(ana), dealt(ben)
    assert len({*hers, *his}) == 2 and dealt(ana, holding=hers) == []
    assert Marker(lab).deal(holding=hers)["others"] == {"Ben": 1}, "nor after a restart"
    assert dealt(ana, holding=hers, take_over=True) == his
    assert ben.deal(holding=his)["kept"] == []
    ana.deal(holding=hers, idle_seconds=3600)
    assert dealt(ben, skipped=his) == hers


def test_similar_answers_come_together():
    texts = ["one list is shared", "dice are random", "", "the list is shared", "random dice"]
    order = similar_together(texts)
    assert sorted(order) == [0, 1, 2, 3, 4] and similar_together([]) == []
    assert abs(order.index(0) - order.index(3)) == abs(order.index(1) - order.index(4)) == 1


def test_a_twins_mark_does_not_erase_a_comment(ana, lab):
    ana.give("ada", HandMark(2, None, "Good."))
    resubmit(lab, "cy", LAB_CLASS["ada"])
    mark_by_hand(lab, "cy", "one", "why", None, "Is this your own?", "lab")
    assert ana.look("cy")["twin"] == HandMark(2, None, "Is this your own?")


def test_a_rewritten_answer_shows_its_old_mark(ana, lab):
    ana.give("cy", HandMark(1.5, None, "Nearly."))
    resubmit(lab, "cy", "Another try.")
    card = ana.look("cy")
    assert (
        card["stage"] == "waiting"
        and "had 1.5 by hand. The comment was: Nearly." in card["earlier"]
    )


def test_ticks_on_a_task_belong_to_its_hand_in(ana, lab):
    ana.ask("rubric", NewRubric("one/explore", (), [Point("Has a plot", 3)], {}))
    ana.give("cy", HandMark(ticked=("Has a plot",)), "one/explore")
    resubmit(lab, "cy", "Another try.")
    ana.give("cy", HandMark(ticked=()), "one/explore")
    resubmit(lab, "cy", LAB_CLASS["cy"])
    assert ana.look("cy", "one/explore")["mark"] == HandMark(3, ("Has a plot",))


def test_the_feedback_shows_what_the_marker_saw_but_no_output_before_the_deadline(lab):
    page = feedback_page(lab, "di", "lab")
    assert DOT in page and '<pre class="output">2' in page and "explored = True" in page
    assert "<mfrac>" in feedback_page(lab, "cy", "lab")
    boneyard(lab, "due", "lab", "2999-01-01 12:00", "--zone", "UTC")
    page = feedback_page(lab, "di", "lab")
    assert "print(size)" in page and 'class="output"' not in page
