"""A class's answers to a question, in piles of identical answers that are marked alike."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

from autograder.course.questions import Question, questions_of
from autograder.course.rubrics import Rubric
from autograder.ledger.database import Ledger
from autograder.ledger.facts import Examined
from autograder.ledger.lateness import counted
from autograder.ledger.noticing import on_show
from autograder.ledger.record import Work
from autograder.ledger.standing import Mark, marks_of
from autograder.marking.answers import Answer, read_answer, similar_together

# An untouched answer is "blank", and has 0 without being marked.
Stage = Literal["waiting", "marked", "blank"]


@dataclass(frozen=True)
class HandMark:
    """What a marker gives. `ticked` are ids of the rubric's points, or None for a plain number."""

    score: float | None = None
    ticked: tuple[str, ...] | None = None
    comment: str = ""

    def agrees_with(self, other: "HandMark") -> bool:
        """The same ticks agree, even if what they are worth has changed in between."""
        if self.ticked is not None and other.ticked is not None:
            return (set(self.ticked), self.comment) == (set(other.ticked), other.comment)
        return (self.score, self.comment) == (other.score, other.comment)

    @classmethod
    def of(cls, mark: Mark) -> Self:
        return cls(mark.score, mark.ticked, mark.comment)


class Entry(NamedTuple):
    """One student's answer to one question. A resubmission may give them two."""

    student: str
    work: Work
    examined: Examined
    mark: Mark

    @property
    def stage(self) -> Stage:
        return "marked" if self.mark.by_hand else "waiting" if self.mark.is_waiting else "blank"

    @property
    def flagged_by(self) -> str:
        return self.work.flags.get((self.mark.cell.key, self.mark.text), "")


@dataclass(frozen=True)
class Pile:
    answer: Answer
    stage: Stage
    mark: HandMark
    entries: list[Entry]

    @property
    def students(self) -> list[str]:
        return list(dict.fromkeys(each.student for each in self.entries))

    @property
    def flagged_by(self) -> str:
        return next(filter(None, (each.flagged_by for each in self.entries)), "")

    @property
    def dealt_to(self) -> str:
        """Whose sheet has the answer."""
        dealt = (each.work.dealt.get(self.answer.fingerprint) for each in self.entries)
        return next((each.marker for each in dealt if each), "")


class ClassAnswers:
    """It follows the ledger, and reads each graded notebook once."""

    def __init__(self, ledger: Ledger, name: str) -> None:
        self.ledger, self.name = ledger, name
        self._answers: dict[object, Answer | None] = {}
        self._places: dict[str, dict[str, int]] = defaultdict(dict)
        self._entries: dict[str, list[Entry]] = {}
        self._as_of: object = None

    def questions(self) -> list[Question]:
        """With the rubrics as the ledger has them, whose points have lasting ids."""
        rubrics = self.ledger.record.rubrics[self.name]
        return [
            each
            if each.rubric.fault
            else replace(each, rubric=rubrics.get(each.key, [Rubric()])[-1])
            for each in questions_of(self.ledger.course, self.ledger.release(self.name))
        ]

    def entries(self, question: Question) -> list[Entry]:
        record, release = self.ledger.record, self.ledger.release(self.name)
        if self._as_of != (as_of := (record, len(record.facts))):
            self._entries, self._as_of = {}, as_of
            self._examinations = [*self._to_be_marked()]
        if (key := question.key) not in self._entries:
            rubrics = record.rubrics[self.name]
            self._entries[key] = [
                Entry(
                    examined.student,
                    work,
                    examined,
                    *marks_of(work, examined, release, rubrics, [key]),
                )
                for work, examined in self._examinations
                if key in examined.texts and question.lesson.name in examined.notebooks
            ]
        return self._entries[key]

    def answer(self, entry: Entry, question: Question) -> Answer | None:
        examined = entry.examined
        key = examined.notebooks[question.lesson.name], examined.hand_in, question.key
        if key not in self._answers:
            self._answers[key] = read_answer(self.ledger.store, examined, question)
        return self._answers[key]

    def piles(self, question: Question) -> list[Pile]:
        """Similar answers are next to each other, in an order that marking does not change."""
        piles: dict[object, Pile] = {}
        for entry in self.entries(question):
            if answer := self.answer(entry, question):
                pile = Pile(answer, entry.stage, HandMark.of(entry.mark), [])
                piles.setdefault((answer.fingerprint, pile.stage, pile.mark), pile).entries.append(
                    entry
                )
        answers = {pile.answer.fingerprint: pile.answer for pile in piles.values()}
        if answers.keys() != self._places[question.key].keys():
            # In the order of their fingerprints, so that a place tells nothing of whose it is.
            fingerprints = sorted(answers)
            order = similar_together([answers[each].words for each in fingerprints])
            self._places[question.key] = {fingerprints[n]: place for place, n in enumerate(order)}
        return sorted(
            piles.values(), key=lambda p: self._places[question.key][p.answer.fingerprint]
        )

    def _to_be_marked(self) -> Iterator[tuple[Work, Examined]]:
        """Until newer work is graded, the older stays on show, as it does in Formgrader."""
        ledger, record, name = self.ledger, self.ledger.record, self.name
        rules, basis = ledger.rules(name), ledger.release(name).basis
        for student, work in sorted(record.works[name].items()):
            if work.excused.is_excused or not (found := counted(record, work, rules)):
                continue
            now = record.examination(found.attempt, basis, rules.grading)
            first = found.on_time and record.examination(found.on_time, basis, rules.grading)
            for examined in (now or on_show(work, ledger.shown_for(name, student)), first):
                if examined and examined.gradable:
                    yield work, examined
