"""All that the marking page can ask for. It keeps nothing that a restart would lose."""

import time
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

from autograder.course.files import state_of
from autograder.course.folder import Course
from autograder.course.questions import Question, save_rubric
from autograder.course.rubrics import Point, Rubric, with_lasting_ids
from autograder.errors import BoneyardError
from autograder.grader.whole_class import examine
from autograder.intake.decisions import accept
from autograder.ledger.copies import commit
from autograder.ledger.database import CourseBusy, Ledger, exclusive
from autograder.ledger.facts import RubricEdited
from autograder.marking import views
from autograder.marking.claims import LEASE_SECONDS, Claim, claim_answers
from autograder.marking.giving import MarkingChange, Refusal, give
from autograder.marking.piles import ClassAnswers, Pile, Stage
from autograder.marking.views import Json
from autograder.reports.answers import graded_cells, own_cells
from autograder.reports.cells import cells_html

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
    """A student who has resubmitted may have two answers, and the `fingerprint` says which."""

    question: str
    student: str = ""
    fingerprint: str = ""


@dataclass(frozen=True)
class NewRubric:
    """`was` is the rubric that was edited, and `reworded` has new words by old."""

    question: str
    was: tuple[Point, ...]
    points: list[Point]
    reworded: dict[str, str]


@dataclass(frozen=True)
class Attend:
    """`accept` is a student whose marks are to stand as they are."""

    accept: str = ""


class Desk:
    """One assignment's. Use it from one thread, and make another if the settings change."""

    def __init__(self, course: Course, name: str) -> None:
        self._course, self._name, self._ledger = course, name, Ledger(course)
        self._answers = ClassAnswers(self._ledger, name)
        self._known: object = None
        self._rescored = 0

    def deal(self, asked: Deal) -> Json:
        questions = self._questions()
        rescored, self._rescored = self._rescored, 0
        progress = {each.key: dict.fromkeys(get_args(Stage), 0) for each in questions}
        for each in questions:
            progress[each.key] |= Counter(entry.stage for entry in self._answers.entries(each))
        unfinished = (each for each in questions if progress[each.key]["waiting"])
        question = next((each for each in questions if each.key == asked.question), None)
        if not (question := question or next(unfinished, questions[0] if questions else None)):
            return {"questions": []}
        piles = self._answers.piles(question)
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
            "dealt": [
                views.card(waiting[each], question, self._ledger.record, piles) for each in hand.new
            ],
            "others": hand.others,
            "inSheets": Counter(pile.dealt_to for pile in waiting.values() if pile.dealt_to),
            "flagged": sum(bool(pile.flagged_by) for pile in piles),
            "outdated": sum(views.is_outdated(pile, question) for pile in piles),
            "comments": views.comments_in(piles),
            "rescored": rescored,
        }

    def save(self, asked: Save) -> Json:
        """For each change, the students for whom it was refused."""
        refusals: list[list[Refusal]] = []

        def give_all() -> None:
            questions = {each.key: each for each in self._answers.questions()}
            refusals.extend(give(self._answers, questions.get(k), c) for k, c in asked.changes)

        self._commit(give_all, {s for _, change in asked.changes for s in change.students})
        return {"refusals": refusals}

    def answers(self, asked: Look) -> Json:
        question = _with_key(asked.question, self._questions())
        piles = self._answers.piles(question)
        return {"answers": [views.summary(pile, question, self._ledger.record) for pile in piles]}

    def answer(self, asked: Look) -> Json:
        question = _with_key(asked.question, self._questions())
        piles = self._answers.piles(question)
        return views.card(_pile_of(asked, piles), question, self._ledger.record, piles)

    def work(self, asked: Look) -> Json:
        """All that the student wrote in the question's lesson."""
        question = _with_key(asked.question, self._questions())
        entries = _pile_of(asked, self._answers.piles(question)).entries
        examined = next(each.examined for each in entries if each.student == asked.student)
        cells = graded_cells(self._ledger.store, examined, question)
        return {"html": str(cells_html(own_cells(cells, question)))}

    def rubric(self, asked: NewRubric) -> Json:
        def edit() -> None:
            question = _with_key(asked.question, self._answers.questions())
            if question.rubric.points != asked.was:
                raise BoneyardError("Someone else has changed the rubric. Close this, and look.")
            save_rubric(self._course, self._name, question, asked.points)
            versions = self._ledger.record.rubrics[self._name].get(question.key, [])
            points = with_lasting_ids(Rubric(tuple(asked.points)), versions, asked.reworded).points
            self._ledger.add(RubricEdited(question.key, points, assignment=self._name))

        self._questions()
        before = self._scores()
        self._commit(edit, None)
        return {"rescored": len(self._scores() - before)}

    def attention(self, asked: Attend) -> Json:
        ledger, name = self._ledger, self._name
        self._questions()
        if asked.accept:
            with exclusive(self._course):
                self._commit(lambda: None, ())
                examine(ledger, name, [asked.accept], jobs=1)
                accept(ledger, name, [asked.accept])
                commit(ledger, [name], [asked.accept], with_folders=False)
        return {"held": [views.held(each) for each in ledger.standings(name) if each.attention]}

    def file(self, student: str, name: str) -> bytes | None:
        """One that they handed in. No other file is ever served."""
        self._questions()
        (it,) = self._ledger.standings(self._name, [student])
        stored = it.attempt and it.attempt.files.get(name)
        return self._ledger.store.read(stored) if stored else None

    def _questions(self) -> list[Question]:
        """As they are now: Formgrader, a command or an edited rubric may have changed any mark."""
        if self._known is None or self._known != self._state():
            rubrics, before = self._rubric_count(), self._scores() if self._known else None
            self._ledger.catch_up()
            with suppress(CourseBusy):
                self._commit(lambda: None, (), wait=0)
            if before is not None and rubrics != self._rubric_count():
                self._rescored = len(self._scores() - before)
        return self._answers.questions()

    def _commit(
        self,
        change: Callable[[], None],
        only: Collection[str] | None,
        wait: float = _SECONDS_TO_WAIT,
    ) -> None:
        """The `change` sees all that others have done, and nobody can come between."""
        with exclusive(self._course, wait):
            is_news = self._known != self._state()
            self._ledger.catch_up()
            commit(self._ledger, [self._name], only, is_news, change)
            self._known = self._state()

    def _state(self) -> object:
        """Of a database on a server, nothing is known without asking it."""
        gradebook = self._course.gradebook
        files = [gradebook, *self._course.notebooks(self._name)]
        return [state_of(each) if isinstance(each, Path) else object() for each in files]

    def _rubric_count(self) -> int:
        return sum(map(len, self._ledger.record.rubrics[self._name].values()))

    def _scores(self) -> set[object]:
        entries = (e for each in self._answers.questions() for e in self._answers.entries(each))
        return {(e.student, e.mark.cell.key, e.mark.score) for e in entries if e.mark.rubric}


def _with_key(key: str, questions: list[Question]) -> Question:
    for question in questions:
        if question.key == key:
            return question
    raise BoneyardError(f"The assignment no longer has the question {key}. Load the page again.")


def _pile_of(asked: Look, piles: list[Pile]) -> Pile:
    for pile in sorted(piles, key=lambda each: each.answer.fingerprint != asked.fingerprint):
        if asked.student in pile.students:
            return pile
    raise BoneyardError("That answer is gone: its hand-in has changed, or cannot be read.")
