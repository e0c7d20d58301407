"""What the marking page is sent. The only HTML in it has been through pages/cells.py."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from nbgrader.api import Gradebook
from sqlalchemy import select

from autograder.folder.questions import Question
from autograder.folder.rows import STUDENTS
from autograder.marking.piles import Pile
from autograder.pages.cells import cells_html
from autograder.pages.rendering import who, with_code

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


def summary(pile: Pile, question: Question, names: Mapping[str, str]) -> Json:
    """For the list of all answers."""
    given = pile.given
    return {
        "fingerprint": pile.answer.fingerprint,
        "students": pile.students,
        "names": [names.get(student, student) for student in pile.students],
        "excerpt": " ".join(pile.answer.words.split())[:_EXCERPT],
        "stage": pile.stage,
        "mark": pile.mark,
        "marker": given.marker if given else "",
        "when": given.when if given else None,
        "isOutdated": is_outdated(pile, question),
        "flaggedBy": pile.flagged_by,
    }


def card(pile: Pile, question: Question, names: Mapping[str, str], piles: Sequence[Pile]) -> Json:
    """`twin` is the mark that an identical answer already has, if there is just one such mark."""
    twins = {
        other.mark
        for other in piles
        if other.answer.fingerprint == pile.answer.fingerprint and other.stage == "marked"
    }
    twin = twins.pop() if len(twins) == 1 and pile.stage == "waiting" else None
    html = str(cells_html(pile.answer.cells))
    return summary(pile, question, names) | {"html": html, "twin": twin}


def is_outdated(pile: Pile, question: Question) -> bool:
    """Was it given with a point that is gone, so that it could not follow the rubric?"""
    given = pile.given
    return bool(given and given.ticked is not None and given.rubric != question.rubric.points)


def comments_in(piles: Sequence[Pile]) -> list[str]:
    """Each paragraph of the comments on this question, with the commonest first."""
    paragraphs = (each.strip() for pile in piles for each in pile.mark.comment.split("\n\n"))
    counts = Counter(filter(None, paragraphs))
    return [comment for comment, _ in counts.most_common(_COMMENTS)]


def names_in(book: Gradebook) -> dict[str, str]:
    """Each student's name and id, by their id in the gradebook."""
    return {
        row.id: who(row.id, " ".join(filter(None, [row.first_name, row.last_name])))
        for row in book.db.execute(select(STUDENTS))
    }
