"""All that the marking page can ask for. It keeps nothing that a restart would lose."""

import time
from collections import Counter
from dataclasses import dataclass, field

from nbgrader.api import Gradebook

from autograder.errors import BoneyardError
from autograder.folder.assignment import Assignment
from autograder.folder.course import Course
from autograder.folder.gradebook import CourseBusy, exclusive
from autograder.folder.questions import Question, questions_of, save_rubric, version_of
from autograder.folder.released import read_assignment
from autograder.folder.rubrics import Point
from autograder.marking import views
from autograder.marking.answers import graded_cells, own_cells
from autograder.marking.claims import LEASE_SECONDS, Claim, claim_answers
from autograder.marking.giving import MarkingChange, give
from autograder.marking.piles import ClassAnswers, Pile
from autograder.marking.rescoring import follow_rubric, follow_rubrics
from autograder.marking.views import Json
from autograder.pages.cells import cells_html

# A save does not wait long for another command: the page keeps the mark, and tries again.
_SECONDS_TO_WAIT = 0.5


@dataclass(frozen=True)
class Deal:
    """One open `page` says which answers it is `holding`, and whether it wants `more`."""

    page: str
    marker: str
    question: str = ""
    holding: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    more: bool = False
    take_over: bool = False
    idle_seconds: float = 0


@dataclass(frozen=True)
class Save:
    changes: list[tuple[str, MarkingChange]]


@dataclass(frozen=True)
class Look:
    question: str
    student: str = ""


@dataclass(frozen=True)
class NewRubric:
    """`was` is the rubric that was edited, and `reworded` has new words by old."""

    question: str
    was: tuple[Point, ...]
    points: list[Point]
    reworded: dict[str, str]


class Desk:
    """One assignment's. Use it from one thread at a time."""

    def __init__(self, course: Course, name: str) -> None:
        self._course, self._name = course, name
        self._release: object = None
        self._followed: object = None

    def deal(self, book: Gradebook, asked: Deal) -> Json:
        questions = self._questions(book)
        rescored = self._follow(book, questions)
        progress = self._answers.progress(book, questions)
        unfinished = (each for each in questions if progress[each.key]["waiting"])
        question = next((each for each in questions if each.key == asked.question), None)
        if not (question := question or next(unfinished, questions[0] if questions else None)):
            return {"questions": []}
        piles = self._answers.piles(book, question)
        waiting = {p.answer.fingerprint: p for p in piles if p.stage == "waiting"}
        on_offer = [
            each
            for each, pile in waiting.items()
            if not pile.flagged_by and each not in asked.skipped
            if asked.take_over or not pile.dealt_to
        ]
        until = time.time() + LEASE_SECONDS - asked.idle_seconds
        holding = [each for each in asked.holding if each in waiting]
        hand = claim_answers(
            self._course.root / ".marking" / f"{self._name}.json",
            asked.page,
            Claim(asked.marker, question.key, holding, until),
            on_offer,
            asked.more,
            asked.take_over,
        )
        names = views.names_in(book) if hand.new else {}
        return {
            "questions": [
                {
                    "key": each.key,
                    "lesson": each.lesson.name,
                    "cell": each.cell,
                    **progress[each.key],
                }
                for each in questions
            ],
            "question": views.question_view(question),
            "kept": hand.kept,
            "dealt": [views.card(waiting[each], question, names, piles) for each in hand.new],
            "others": hand.others,
            "inSheets": Counter(pile.dealt_to for pile in waiting.values() if pile.dealt_to),
            "flagged": sum(bool(pile.flagged_by) for pile in piles),
            "outdated": sum(views.is_outdated(pile, question) for pile in piles),
            "comments": views.comments_in(piles),
            "rescored": rescored,
        }

    def save(self, book: Gradebook, asked: Save) -> Json:
        """For each change, the students for whom it was refused."""
        with exclusive(self._course, _SECONDS_TO_WAIT):
            questions = {each.key: each for each in self._questions(book)}
            refusals = [
                give(book, self._course, self._name, questions.get(key), change)
                for key, change in asked.changes
            ]
            book.db.commit()
        return {"refusals": refusals}

    def answers(self, book: Gradebook, asked: Look) -> Json:
        question = self._question(book, asked.question)
        names, piles = views.names_in(book), self._answers.piles(book, question)
        return {"answers": [views.summary(pile, question, names) for pile in piles]}

    def answer(self, book: Gradebook, asked: Look) -> Json:
        question = self._question(book, asked.question)
        piles = self._answers.piles(book, question)
        return views.card(_pile_of(asked.student, piles), question, views.names_in(book), piles)

    def work(self, book: Gradebook, asked: Look) -> Json:
        """All that the student wrote in the question's lesson."""
        question = self._question(book, asked.question)
        cells = graded_cells(self._course, self._name, asked.student, question)
        return {"html": str(cells_html(own_cells(cells, question)))}

    def rubric(self, book: Gradebook, asked: NewRubric) -> Json:
        with exclusive(self._course, _SECONDS_TO_WAIT):
            question = self._question(book, asked.question)
            if question.rubric.points != asked.was:
                raise BoneyardError("Someone else has changed the rubric. Close this, and look.")
            follow_rubric(self._course, self._name, book, question, None)
            save_rubric(self._course, self._name, question, asked.points)
            question = self._question(book, asked.question)
            rescored = follow_rubric(self._course, self._name, book, question, asked.reworded)
        return {"rescored": rescored}

    def _questions(self, book: Gradebook) -> list[Question]:
        notebooks = sorted(self._course.release(self._name).glob("*.ipynb"))
        if (release := [version_of(path) for path in notebooks]) != self._release:
            self._assignment: Assignment = read_assignment(self._course, self._name, book)
            self._answers, self._release = ClassAnswers(self._course, self._name), release
        return questions_of(self._course, self._assignment)

    def _question(self, book: Gradebook, key: str) -> Question:
        for question in self._questions(book):
            if question.key == key:
                return question
        raise BoneyardError(f"{self._name} no longer has the question {key}. Load the page again.")

    def _follow(self, book: Gradebook, questions: list[Question]) -> int:
        """A rubric may have been edited in its notebook at any time."""
        if (rubrics := [each.rubric for each in questions]) == self._followed:
            return 0
        try:
            with exclusive(self._course, 0):
                rescored = follow_rubrics(self._course, self._assignment, book)
        except CourseBusy:
            return 0
        self._followed = rubrics
        return rescored


def _pile_of(student: str, piles: list[Pile]) -> Pile:
    for pile in piles:
        if student in pile.students:
            return pile
    raise BoneyardError("That answer is gone: its hand-in has changed, or cannot be read.")
