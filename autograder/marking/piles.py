"""A class's answers to a question, in piles of identical answers that are marked alike."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar, get_args

from nbgrader.api import Gradebook

from autograder.folder import rows
from autograder.folder.course import Course
from autograder.folder.marking_notes import NOTES_FILE, AnswerNote, Given, MarkingNotes
from autograder.folder.questions import Question, version_of
from autograder.folder.results import read_result
from autograder.marking.answers import Answer, read_answer
from autograder.marking.similarity import similar_together

T = TypeVar("T")
# An untouched answer is "blank", and has 0 without being marked.
Stage = Literal["waiting", "marked", "blank"]


@dataclass(frozen=True)
class HandMark:
    """What a marker gives. `ticked` are words from the rubric, or None for a plain number."""

    score: float | None = None
    ticked: tuple[str, ...] | None = None
    comment: str = ""

    def agrees_with(self, other: "HandMark") -> bool:
        """The same ticks agree, even if what they are worth has changed in between."""
        if self.ticked is not None and other.ticked is not None:
            return (set(self.ticked), self.comment) == (set(other.ticked), other.comment)
        return (self.score, self.comment) == (other.score, other.comment)


@dataclass(frozen=True)
class Pile:
    """`given` is None for a mark from Formgrader. `dealt_to` has the answer in a sheet."""

    students: tuple[str, ...]
    answer: Answer
    stage: Stage
    mark: HandMark
    given: Given | None
    flagged_by: str
    dealt_to: str


def mark_in(grade: Any, comment: Any, note: AnswerNote) -> HandMark:
    """The mark in these rows of the gradebook."""
    given = note.behind(grade.manual_score)
    ticked = tuple(given.ticked) if given and given.ticked is not None else None
    return HandMark(grade.manual_score, ticked, comment.manual_comment or "")


def stage_of(grade: Any) -> Stage:
    if grade.manual_score is not None:
        return "marked"
    return "waiting" if grade.needs_manual_grade or grade.auto_score is None else "blank"


class _Folders(NamedTuple):
    """A student's folders. Making a class's paths anew would take most of the time of a call."""

    graded: str
    attempts: str


class ClassAnswers:
    """Reads the gradebook at every call, and a student's files only when they have changed."""

    def __init__(self, course: Course, assignment: str) -> None:
        self.course, self.assignment = course, assignment
        self._kept: dict[object, tuple[object, Any]] = {}
        self._folders = cache(self._folders_of)

    def piles(self, book: Gradebook, question: Question) -> list[Pile]:
        """Similar answers are next to each other, in an order that marking does not change."""
        asked = self.assignment, None, [question.cell]
        grades, comments = (rows.cell_rows(book, t, *asked) for t in (rows.GRADES, rows.COMMENTS))
        piles: dict[object, Pile] = {}
        for key, grade in sorted(grades.items()):
            student, lesson, _ = key
            if lesson == question.lesson.name and (answer := self.answer(student, question)):
                notes = self._notes(student)
                note = notes.on(question.key, answer.text)
                mark, stage = mark_in(grade, comments[key], note), stage_of(grade)
                dealt_to = notes.dealt.get(question.key, {}).get(answer.fingerprint, "")
                given = note.behind(mark.score)
                pile = Pile((student,), answer, stage, mark, given, note.flagged_by, dealt_to)
                if first := piles.get(alike := (answer.fingerprint, stage, mark)):
                    flagged_by = first.flagged_by or pile.flagged_by
                    pile = replace(
                        first, students=(*first.students, student), flagged_by=flagged_by
                    )
                piles[alike] = pile
        answers = {pile.answer.fingerprint: pile.answer for pile in piles.values()}
        places = self._keep(question.key, set(answers), lambda: _places(answers))
        return sorted(piles.values(), key=lambda pile: places[pile.answer.fingerprint])

    def progress(self, book: Gradebook, questions: list[Question]) -> dict[str, dict[Stage, int]]:
        """How many students are at each stage of each question, without reading any notebook."""
        counts = {each.key: dict.fromkeys(get_args(Stage), 0) for each in questions}
        cells = [each.cell for each in questions]
        grades = rows.cell_rows(book, rows.GRADES, self.assignment, None, cells)
        readable = set(filter(self._is_readable, {student for student, _, _ in grades}))
        for (student, lesson, cell), grade in grades.items():
            if student in readable and (key := f"{lesson}/{cell}") in counts:
                counts[key][stage_of(grade)] += 1
        return counts

    def answer(self, student: str, question: Question) -> Answer | None:
        folders = self._folders(student)
        return self._keep(
            (student, question.key),
            [
                version_of(f"{folders.graded}/{question.lesson.name}.ipynb"),
                version_of(folders.attempts),
            ],
            lambda: read_answer(self.course, self.assignment, student, question),
        )

    def _notes(self, student: str) -> MarkingNotes:
        path = f"{self._folders(student).attempts}/{NOTES_FILE}"
        return self._keep(path, version_of(path), lambda: MarkingNotes.read(Path(path).parent))

    def _is_readable(self, student: str) -> bool:
        def read() -> bool:
            result = read_result(self.course, student, self.assignment)
            return result.gradable if result else Path(folders.graded).is_dir()

        folders = self._folders(student)
        return self._keep(student, [version_of(folders.attempts), version_of(folders.graded)], read)

    def _folders_of(self, student: str) -> _Folders:
        return _Folders(
            str(self.course.autograded(student, self.assignment)),
            str(self.course.attempts(student, self.assignment)),
        )

    def _keep(self, name: object, version: object, read: Callable[[], T]) -> T:
        if name not in self._kept or self._kept[name][0] != version:
            self._kept[name] = version, read()
        value: T = self._kept[name][1]
        return value


def _places(answers: dict[str, Answer]) -> dict[str, int]:
    # In the order of their fingerprints, so that an answer's place tells nothing of whose it is.
    fingerprints = sorted(answers)
    order = similar_together([answers[each].words for each in fingerprints])
    return {fingerprints[index]: place for place, index in enumerate(order)}
