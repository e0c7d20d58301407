"""Writes marks into the gradebook as Formgrader does. The caller holds the course's lock."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Literal

from nbgrader.api import Gradebook

from autograder.folder import rows
from autograder.folder.course import Course
from autograder.folder.marking_notes import Given, MarkingNotes
from autograder.folder.questions import Question
from autograder.marking.answers import read_answer
from autograder.marking.piles import HandMark, mark_in
from autograder.pages.rendering import number


@dataclass(frozen=True)
class MarkingChange:
    """A marker saw the answer with this `fingerprint`, which then had the mark `before`.

    With no `after`, only the flag changes. Making a change twice does no harm.
    """

    students: tuple[str, ...]
    fingerprint: str
    marker: str
    before: HandMark = HandMark()  # noqa: RUF009, it is frozen
    after: HandMark | None = None
    flagged: bool | None = None


@dataclass(frozen=True)
class Refusal:
    student: str
    kind: Literal["answer changed", "marked already", "bad mark"]
    why: str


def give(
    book: Gradebook,
    course: Course,
    assignment: str,
    question: Question | None,
    change: MarkingChange,
) -> list[Refusal]:
    """Make the change for each student for whom it is still right. The caller commits."""
    if question is None:
        return [
            Refusal(each, "answer changed", "The question is gone.") for each in change.students
        ]
    if change.after and (why := _fault(question, change.after)):
        return [Refusal(student, "bad mark", why) for student in change.students]
    after = change.after and _scored(question, change.after)
    asked = assignment, change.students, [question.cell]
    grades, comments = (rows.cell_rows(book, t, *asked) for t in (rows.GRADES, rows.COMMENTS))
    refusals = []
    for student in change.students:
        key = student, question.lesson.name, question.cell
        answer = read_answer(course, assignment, student, question) if key in grades else None
        if answer is None or answer.fingerprint != change.fingerprint:
            refusals.append(Refusal(student, "answer changed", "The answer has since changed."))
            continue
        notes = MarkingNotes.read(folder := course.attempts(student, assignment))
        note, grade = notes.on(question.key, answer.text), grades[key]
        now = mark_in(grade, comments[key], note)
        if after and not now.agrees_with(change.before) and not now.agrees_with(after):
            refusals.append(
                Refusal(student, "marked already", _who_gave(now, note.behind(now.score)))
            )
            continue
        if after and after != now and now.agrees_with(change.before):
            note.given = _given(question, after, change.marker)
            waits = after.score is None and grade.auto_score is None
            score = {"manual_score": after.score, "needs_manual_grade": waits}
            rows.update(book, rows.GRADES, [{"row": grade.id}], **score)
            said = after.comment or None
            rows.update(book, rows.COMMENTS, [{"row": comments[key].id}], manual_comment=said)
        if change.flagged is not None:
            note.flagged_by = change.marker if change.flagged else ""
            notebook = [{"row": grade.notebook_id}]
            rows.update(book, rows.SUBMITTED_NOTEBOOKS, notebook, flagged=change.flagged)
        notes.write(folder)
    return refusals


def _fault(question: Question, mark: HandMark) -> str:
    if mark.ticked is not None:
        if not question.rubric.points or not set(mark.ticked) <= set(question.rubric.words):
            return "The rubric has since changed."
    elif mark.score is not None and not 0 <= mark.score <= question.out_of:
        return f"{mark.score:g} is not between 0 and {number(question.out_of)}."
    return ""


def _scored(question: Question, mark: HandMark) -> HandMark:
    """Ticks are worth what the rubric says now."""
    if mark.ticked is None:
        return mark
    ticked = tuple(words for words in question.rubric.words if words in mark.ticked)
    return replace(mark, ticked=ticked, score=question.rubric.score(ticked, question.out_of))


def _given(question: Question, mark: HandMark, marker: str) -> Given | None:
    if mark.score is None:
        return None
    given = Given(mark.score, marker, datetime.now(UTC))
    if mark.ticked is not None:
        given.rubric, given.ticked = question.rubric.points, list(mark.ticked)
    return given


def _who_gave(mark: HandMark, given: Given | None) -> str:
    if mark.score is None:
        return "Someone else has since changed its mark or comment."
    return f"{given.marker if given else 'Someone in Formgrader'} gave it {number(mark.score)}."
