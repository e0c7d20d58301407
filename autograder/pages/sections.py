"""Sorts one student's marks into the sections of their feedback page."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from autograder.folder.assignment import Assignment
from autograder.folder.course import Course
from autograder.folder.marking_notes import MarkingNotes
from autograder.folder.questions import Question, questions_of
from autograder.folder.results import Mark, Result, Standing
from autograder.folder.rubrics import Point
from tabletop.notebooks import Cell
from tabletop.verdicts.model import Verdict

Tone = Literal["full", "part", "none", "waiting"]


def tone(earned: float | None, possible: float | None) -> Tone:
    if earned is None:
        return "waiting"
    return "full" if earned >= (possible or 0) else "part" if earned > 0 else "none"


def added_up(marks: Sequence[Mark]) -> tuple[float | None, float, float]:
    """What they earned, unless one is waiting; what was possible; and the extra credit."""
    earned = [mark.earned for mark in marks if mark.earned is not None]
    possible, extra = sum(m.possible or 0 for m in marks), sum(m.extra_credit for m in marks)
    return sum(earned) if len(earned) == len(marks) else None, possible, extra


@dataclass(frozen=True)
class CheckRow:
    """There is no verdict if nbgrader did the grading."""

    mark: Mark
    verdict: Verdict | None

    @property
    def is_right(self) -> bool:
        """An instructor's mark overrules the verdict."""
        if self.verdict and not self.mark.possible:
            return self.verdict.passed
        earned = None if self.mark.earned is None else self.mark.earned - self.mark.extra_credit
        return tone(earned, self.mark.possible) == "full"

    @property
    def is_root_cause(self) -> bool:
        return not self.is_right and self.verdict is not None and self.verdict.status == "failed"

    @property
    def folds(self) -> bool:
        """A check that has something to say stays in view."""
        has_note = self.verdict is not None and bool(self.verdict.note)
        return self.is_right and not (has_note or self.mark.by_hand or self.mark.extra_credit)


@dataclass
class ExerciseSection:
    """`answers` are its code cells, which have comments and no marks."""

    title: str
    notebook: str
    checks: list[CheckRow] = field(default_factory=list)
    answers: list[Mark] = field(default_factory=list)

    @property
    def marks(self) -> list[Mark]:
        return [check.mark for check in self.checks]


@dataclass(frozen=True)
class QuestionSection:
    """A point of the `rubric` is ticked or not, or None where the mark was a plain number."""

    title: str
    question: Question
    marks: list[Mark]
    answer: Cell | None
    rubric: list[tuple[Point, bool | None]]

    @property
    def notebook(self) -> str:
        return self.question.lesson.name


Section = ExerciseSection | QuestionSection


def sections_of(course: Course, assignment: Assignment, standing: Standing) -> list[Section]:
    """In the lessons' order. Each lesson has its exercises, and then its written questions."""
    result = standing.result or Result(standing.student)
    notes = MarkingNotes.read(course.attempts(standing.student, assignment.name))
    questions = questions_of(course, assignment)
    sections: list[Section] = []
    for lesson in assignment.lessons:
        marks = {mark.cell: mark for mark in standing.marks if mark.notebook == lesson.name}
        asked = [each for each in questions if each.lesson is lesson and each.cell in marks]
        for number, question in enumerate(asked, start=1):
            is_prose = question.released["cell_type"] == "markdown"
            title = "Task" if question.is_task else "Written answer" if is_prose else "Answer"
            title += f" {number}" if len(asked) > 1 else ""
            text = result.answers.get(lesson.name, {}).get(question.cell)
            mark = marks.pop(question.cell)
            rubric = _rubric(question, mark, notes, text or "")
            answer = _as_cell(question, mark.answer)
            sections.append(QuestionSection(title, question, [mark], answer, rubric))
        at = len(sections) - len(asked)
        sections[at:at] = _exercises(marks, result.verdicts.get(lesson.name, {}))
    return sections


def _exercises(marks: Mapping[str, Mark], verdicts: Mapping[str, Verdict]) -> Iterator[Section]:
    found: dict[str, ExerciseSection] = {}
    for mark in marks.values():
        section = found.setdefault(mark.exercise, ExerciseSection(mark.exercise, mark.notebook))
        if mark.possible is None:
            section.answers.append(mark)
        else:
            section.checks.append(CheckRow(mark, verdicts.get(mark.cell)))
    yield from found.values()


def _as_cell(question: Question, text: str) -> Cell | None:
    return {"cell_type": question.released["cell_type"], "source": text} if text else None


def _rubric(
    question: Question, mark: Mark, notes: MarkingNotes, text: str
) -> list[tuple[Point, bool | None]]:
    """A rubric gives the answer away, so it is shown only once a person has marked."""
    if not mark.by_hand or mark.earned is None:
        return []
    given = notes.on(question.key, text).behind(round(mark.earned - mark.extra_credit, 6))
    if given and given.ticked is not None:
        return [(point, point.words in given.ticked) for point in given.rubric]
    return [(point, None) for point in question.rubric.points]
