"""Sorts one student's marks into the sections of their feedback page."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from autograder.course.assignment import Assignment
from autograder.course.questions import Question
from autograder.course.rubrics import Point
from autograder.ledger.results import Result
from autograder.ledger.standing import Mark
from tabletop.engine.observation import STOPPED, Observation
from tabletop.notebooks import Cell
from tabletop.verdicts.model import Failure, Verdict

_KEPT_BACK = "This check failed on a hidden case, which is shown once nobody can still hand in."


class Sum(NamedTuple):
    """`earned` is None while a mark is waiting, and leaves out the `extra` credit."""

    earned: float | None
    possible: float
    extra: float
    has_failed: bool = False

    @property
    def tone(self) -> Literal["full", "part", "none", "waiting"]:
        if self.earned is None:
            return "waiting"
        if self.has_failed and not self.possible:
            return "none"
        return "full" if self.earned >= self.possible else "part" if self.earned > 0 else "none"


def added_up(marks: Sequence[Mark]) -> Sum:
    possible, extra = sum(m.cell.points or 0 for m in marks), sum(m.extra_credit for m in marks)
    earned = [mark.earned for mark in marks if mark.earned is not None]
    return Sum(
        round(sum(earned) - extra, 6) if len(earned) == len(marks) else None, possible, extra
    )


@dataclass(frozen=True)
class CheckRow:
    """There is no verdict if nbgrader did the grading."""

    mark: Mark
    verdict: Verdict | None

    @property
    def sum(self) -> Sum:
        return added_up([self.mark])._replace(
            has_failed=bool(self.verdict and not self.verdict.passed)
        )

    @property
    def is_right(self) -> bool:
        """An instructor's mark overrules the verdict."""
        if self.verdict and not self.mark.cell.points:
            return self.verdict.passed
        return self.sum.tone == "full"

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
    """`answers` are its code cells, each with its text. They have comments and no marks."""

    title: str
    notebook: str
    checks: list[CheckRow] = field(default_factory=list)
    answers: list[tuple[Mark, str]] = field(default_factory=list)

    @property
    def sum(self) -> Sum | None:
        total = added_up([check.mark for check in self.checks])
        return (
            total._replace(has_failed=not all(c.is_right for c in self.checks))
            if self.checks
            else None
        )


@dataclass(frozen=True)
class QuestionSection:
    title: str
    question: Question
    mark: Mark
    answer: Cell | None

    @property
    def notebook(self) -> str:
        return self.question.lesson.name

    @property
    def sum(self) -> Sum:
        return added_up([self.mark])

    @property
    def rubric(self) -> list[tuple[Point, bool]]:
        """Each point, and whether it was ticked. A mark that was typed says nothing of them."""
        rubric, ticked = self.mark.rubric, self.mark.ticked or ()
        return [(point, point.id in ticked) for point in rubric.points] if rubric else []


Section = ExerciseSection | QuestionSection


def sections_of(
    release: Assignment, questions: Sequence[Question], marks: Sequence[Mark], result: Result
) -> list[Section]:
    """In the lessons' order. Each lesson has its exercises, and then its written questions."""
    sections: list[Section] = []
    for lesson in release.lessons:
        by_id = {mark.cell.id: mark for mark in marks if mark.cell.lesson == lesson.name}
        asked = [each for each in questions if each.lesson is lesson and each.cell in by_id]
        texts, written = result.answers.get(lesson.name, {}), []
        for number, question in enumerate(asked, start=1):
            kind, text = question.released["cell_type"], texts.get(question.cell)
            title = (
                "Task" if question.is_task else "Written answer" if kind == "markdown" else "Answer"
            )
            title += f" {number}" if len(asked) > 1 else ""
            answer = {"cell_type": kind, "source": text} if text else None
            written.append(QuestionSection(title, question, by_id.pop(question.cell), answer))
        sections += [*_exercises(by_id, result.verdicts.get(lesson.name, {}), texts), *written]
    return sections


def first_to_fix(sections: Sequence[Section]) -> CheckRow | None:
    """The earliest check that failed or is unwritten, since later lessons build on it."""
    exercises = [section for section in sections if isinstance(section, ExerciseSection)]
    wrong = (check for section in exercises for check in section.checks if not check.is_right)
    return next(
        (c for c in wrong if c.verdict and c.verdict.status in ("failed", "unwritten")), None
    )


def without_hidden_case(verdict: Verdict) -> Verdict:
    """It keeps the student's line and the mistake's name. An error's message may quote the case."""
    if verdict.status != "failed":
        return replace(verdict, note="") if verdict.status == "blocked" else verdict
    seen = verdict.failure.observed if verdict.failure else Observation()
    is_theirs = seen.line or seen.error == STOPPED
    place = {name: getattr(seen, name) for name in ("error", "line", "line_number", "function")}
    seen = Observation(**place, message=seen.message if seen.error == STOPPED else "")
    return replace(
        verdict,
        failure=Failure("", "", "", observed=seen if is_theirs else Observation()),
        repairs=tuple(replace(each, corrected=()) for each in verdict.repairs),
        note=_KEPT_BACK,
    )


def _exercises(
    marks: Mapping[str, Mark], verdicts: Mapping[str, Verdict], texts: Mapping[str, str]
) -> Iterator[Section]:
    found: dict[str, ExerciseSection] = {}
    for name, mark in marks.items():
        exercise = mark.cell.exercise
        section = found.setdefault(exercise, ExerciseSection(exercise, mark.cell.lesson))
        if mark.cell.points is None:
            section.answers.append((mark, texts.get(name, "")))
        else:
            section.checks.append(CheckRow(mark, verdicts.get(name)))
    yield from found.values()
