"""What the marking page is sent. The only HTML in it has been through reports/cells.py."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC
from typing import Any

from autograder.course.questions import Question
from autograder.errors import in_a_line
from autograder.ledger.record import Record
from autograder.ledger.standing import Standing
from autograder.lms.sheet import number
from autograder.lms.who import written_id
from autograder.marking.giving import marker_of
from autograder.marking.piles import Pile
from autograder.reports.cells import cells_html
from autograder.reports.html import who, with_code

Json = dict[str, Any]
_EXCERPT = 160
_COMMENTS = 200


def question_view(question: Question) -> Json:
    rubric = question.rubric
    points = [{**vars(point), "html": str(with_code(point.words))} for point in rubric.points]
    return {
        "key": question.key,
        "outOf": question.out_of,
        "isTask": question.is_task,
        "prompt": str(cells_html([] if question.is_task and question.model else question.prompt)),
        "model": str(cells_html([question.model] if question.model else [])),
        "rubric": points,
        "deducts": rubric.deducts,
        "fault": rubric.fault,
    }


def summary(pile: Pile, question: Question, record: Record) -> Json:
    """For the list of all answers."""
    mark = pile.entries[0].mark
    return {
        "fingerprint": pile.answer.fingerprint,
        "students": pile.students,
        "names": [who(student, record.name_of(student)) for student in pile.students],
        "excerpt": " ".join(pile.answer.words.split())[:_EXCERPT],
        "stage": pile.stage,
        "mark": pile.mark,
        "marker": marker_of(mark),
        "when": mark.given.at.replace(tzinfo=UTC) if mark.given and mark.by_hand else None,
        "isOutdated": is_outdated(pile, question),
        "flaggedBy": pile.flagged_by,
    }


def card(pile: Pile, question: Question, record: Record, piles: Sequence[Pile]) -> Json:
    """`twin` is the mark that an identical answer already has, if there is just one such mark.

    `earlier` tells of a mark that the answer had before it was rewritten.
    """
    twins = {
        other.mark
        for other in piles
        if other.answer.fingerprint == pile.answer.fingerprint and other.stage == "marked"
    }
    twin = twins.pop() if len(twins) == 1 and pile.stage == "waiting" else None
    twin = twin and replace(twin, comment=pile.mark.comment or twin.comment)
    earlier = " ".join(dict.fromkeys(filter(None, (each.mark.note for each in pile.entries))))
    html = str(cells_html(pile.answer.cells))
    return summary(pile, question, record) | {"html": html, "twin": twin, "earlier": earlier}


def is_outdated(pile: Pile, question: Question) -> bool:
    """Was it given with a point that is gone, so that it could not follow the rubric?"""
    return pile.entries[0].mark.rubric not in (None, question.rubric)


def comments_in(piles: Sequence[Pile]) -> list[str]:
    """Each paragraph of the comments on this question, with the commonest first."""
    paragraphs = (each.strip() for pile in piles for each in pile.mark.comment.split("\n\n"))
    counts = Counter(filter(None, paragraphs))
    return [comment for comment, _ in counts.most_common(_COMMENTS)]


def held(it: Standing) -> Json:
    """For the queue of those who need attention."""
    return {
        "student": it.student,
        "id": written_id(it.student),
        "name": it.name,
        "reasons": [str(with_code(in_a_line(reason))) for reason in it.attention],
        "files": list(it.attempt.files if it.attempt else ()),
        "soFar": it.examined and f"{number(it.so_far)} of {number(it.possible)}",
    }
