"""Why a hand-in earned its marks. The ledger keeps it in the store, and the marks in a fact."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeVar

import msgspec

from autograder.course.assignment import Assignment, MarkedCell, cell_key, same_words
from autograder.ledger.facts import Examined
from autograder.ledger.store import Store
from tabletop.engine.loading import Problem
from tabletop.notebooks import text_of
from tabletop.verdicts.model import Remark, Verdict

T = TypeVar("T")
# By notebook name, then by cell id.
ByCell = dict[str, dict[str, T]]


@dataclass
class Result:
    """A score of None is for a person to give. `attention` holds the marks back."""

    gradable: bool = True
    scores: ByCell[float | None] = field(default_factory=dict)
    verdicts: ByCell[Verdict] = field(default_factory=dict)
    answers: ByCell[str] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    advice: dict[str, list[Remark]] = field(default_factory=dict)
    # What was done to the files so that they could be graded.
    notes: list[str] = field(default_factory=list)
    attention: list[str] = field(default_factory=list)
    # The keys of the tests that failed on a case which the student can see for themselves.
    seen_failures: list[str] = field(default_factory=list)

    def all_verdicts(self) -> list[tuple[str, str, Verdict]]:
        """Each after its lesson and its cell."""
        return [(n, cell, v) for n, cells in self.verdicts.items() for cell, v in cells.items()]

    def notices(self) -> list[str]:
        """What the checks have to tell the instructor."""
        return list(dict.fromkeys(v.notice for _, _, v in self.all_verdicts() if v.notice))


def examination_of(
    store: Store, release: Assignment, result: Result, hand_in: str, answers: Mapping[str, str]
) -> Examined:
    """The part of the fact that follows from a result. `answers` are keys, by cell key."""

    def text_of_mark(cell: MarkedCell) -> str:
        """The whole hand-in, if the cell has no one answer or that may not have been read."""
        lesson = next(each for each in release.lessons if each.name == cell.lesson)
        name = cell.answer.rpartition("/")[2]
        if not result.gradable or cell.answer not in answers:
            return hand_in
        outline = text_of(lesson.cells[lesson.place_of[name]])
        is_unread = result.attention and same_words(result.answers[cell.lesson][name], outline)
        return hand_in if is_unread else answers[cell.answer]

    return Examined(
        "",
        release.basis,
        "",
        "",
        hand_in,
        {cell_key(n, cell): s for n, cells in result.scores.items() for cell, s in cells.items()},
        {key: text_of_mark(cell) for key, cell in release.cells.items()},
        {},
        store.add(msgspec.json.encode(result)),
        result.gradable,
        attention=result.attention,
        notices=result.notices(),
        has_notes=bool(result.notes),
        assignment=release.name,
    )
