"""Records a marker's mark, if the answer and its mark are still as the marker saw them."""

from dataclasses import dataclass, replace
from typing import Literal

from autograder.course.questions import Question
from autograder.ledger.facts import FORMGRADER, Flagged, Marked
from autograder.ledger.standing import Mark
from autograder.lms.sheet import number
from autograder.marking.piles import ClassAnswers, Entry, HandMark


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


def give(answers: ClassAnswers, question: Question | None, change: MarkingChange) -> list[Refusal]:
    """Make the change for each student for whom it is still right."""
    if question is None:
        return [
            Refusal(each, "answer changed", "The question is gone.") for each in change.students
        ]
    if change.after and (why := fault_in(change.after, question)):
        return [Refusal(student, "bad mark", why) for student in change.students]
    after, refusals = change.after and scored(change.after, question), []
    found = {
        entry.student: entry
        for entry in answers.entries(question)
        if entry.student in change.students and (answer := answers.answer(entry, question))
        if answer.fingerprint == change.fingerprint
    }
    for student in change.students:
        if (entry := found.get(student)) is None:
            refusals.append(Refusal(student, "answer changed", "The answer has since changed."))
            continue
        now = HandMark.of(entry.mark)
        if after and not now.agrees_with(change.before) and not now.agrees_with(after):
            refusals.append(Refusal(student, "marked already", who_gave(entry.mark)))
            continue
        if after and after != now and now.agrees_with(change.before):
            answers.ledger.add(fact_for(answers, entry, after, change.marker))
        if change.flagged is not None and change.flagged != bool(entry.flagged_by):
            flag = Flagged(question.key, entry.mark.text, change.flagged, author=change.marker)
            flag.assignment, flag.student = answers.name, student
            answers.ledger.add(flag)
    return refusals


def fact_for(answers: ClassAnswers, entry: Entry, mark: HandMark, marker: str) -> Marked:
    """Extra credit is given only in Formgrader, and so stays."""
    was, versions = entry.mark, answers.ledger.record.rubrics[answers.name]
    return Marked(
        was.cell.key,
        (was.text,),
        was.cell.points,
        mark.score,
        mark.ticked,
        0 if mark.ticked is None else len(versions[was.cell.key]) - 1,
        mark.comment,
        was.extra_credit,
        was.given.number if was.given else 0,
        assignment=answers.name,
        student=entry.student,
        author=marker,
    )


def fault_in(mark: HandMark, question: Question) -> str:
    if mark.ticked is not None:
        if not question.rubric.points or not set(mark.ticked) <= set(question.rubric.ids):
            return "The rubric has since changed."
    elif mark.score is not None and not 0 <= mark.score <= question.out_of:
        return f"{mark.score:g} is not between 0 and {number(question.out_of)}."
    return ""


def scored(mark: HandMark, question: Question) -> HandMark:
    """Ticks are worth what the rubric says now."""
    if mark.ticked is None:
        return mark
    ticked = tuple(each for each in question.rubric.ids if each in mark.ticked)
    return replace(mark, ticked=ticked, score=question.rubric.score(ticked, question.out_of))


def marker_of(mark: Mark) -> str:
    """Formgrader does not say who."""
    return (
        mark.given.author if mark.given and mark.by_hand and mark.given.author != FORMGRADER else ""
    )


def who_gave(mark: Mark) -> str:
    if mark.score is None:
        return "Someone else has since changed its mark or comment."
    return f"{marker_of(mark) or 'Someone in Formgrader'} gave it {number(mark.score)}."
