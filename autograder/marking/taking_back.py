"""Takes the marks out of assistants' filled sheets. A row that is in any doubt is refused."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from nbgrader.api import Gradebook

from autograder.errors import BoneyardError
from autograder.folder.assignment import Assignment
from autograder.folder.course import Course
from autograder.folder.marking_notes import MarkingNotes
from autograder.folder.questions import Question, questions_of
from autograder.marking.dealing import RowKey, cell_text, letters_of
from autograder.marking.giving import Change, give
from autograder.marking.piles import ClassAnswers, HandMark, Pile
from autograder.sheets.sheet import Sheet, folded, number_in


@dataclass(frozen=True)
class Row:
    """`key` is None if the row has none that can be read."""

    place: str
    key: RowKey | None
    answer: str
    mark: str
    comment: str
    marker: str


@dataclass(frozen=True)
class RefusedRow:
    place: str
    question: str
    students: Sequence[str]
    why: str


@dataclass
class TakenBack:
    """`given` and `same` count students' marks, and `empty` counts rows."""

    given: int = 0
    same: int = 0
    empty: int = 0
    refused: list[RefusedRow] = field(default_factory=list)


class _Refused(Exception):
    pass


def take_back(
    course: Course, assignment: Assignment, book: Gradebook, paths: Sequence[Path]
) -> TakenBack:
    """Every sheet is read before any mark is given."""
    rows = [row for path in paths for row in _rows(path)]
    taker = _Taker(course, assignment, book)
    filled: dict[object, list[Row]] = defaultdict(list)
    for row in rows:
        if row.mark or row.comment:
            filled[row.key.fingerprint if row.key else row.place].append(row)
        else:
            taker.taken.empty += 1
    for copies in filled.values():
        taker.take(copies)
    book.db.commit()
    return taker.taken


class _Taker:
    def __init__(self, course: Course, assignment: Assignment, book: Gradebook) -> None:
        self.taken, self._where = TakenBack(), (book, course, assignment.name)
        answers, questions = ClassAnswers(course, assignment.name), questions_of(course, assignment)
        self._questions: dict[str, Question] = {}
        self._piles: dict[str, list[Pile]] = defaultdict(list)
        self._dealt: dict[str, dict[str, str]] = defaultdict(dict)
        notes = {
            student: MarkingNotes.read(course.attempts(student, assignment.name))
            for student in course.students_with_work(assignment.name)
        }
        for question in questions:
            for pile in answers.piles(book, question):
                self._questions[pile.answer.fingerprint] = question
                self._piles[pile.answer.fingerprint].append(pile)
            for student, theirs in notes.items():
                for fingerprint, marker in theirs.dealt.get(question.key, {}).items():
                    self._questions[fingerprint] = question
                    self._dealt[fingerprint][student] = marker
        self._texts = {_letters(cell_text(p[0].answer) or "") for p in self._piles.values()} - {""}

    def take(self, copies: list[Row]) -> None:
        """`copies` are the filled rows that have one answer's key."""
        row, place = copies[0], "; ".join(each.place for each in copies)
        if not row.key or not (question := self._questions.get(row.key.fingerprint)):
            why = "Its Key is not one of this assignment's. Copy it from the sheet as it was dealt."
            self.taken.refused.append(RefusedRow(place, "", (), why))
            return

        def refuse(students: Sequence[str], why: str) -> None:
            self.taken.refused.append(RefusedRow(place, question.cell, students, why))

        piles, dealt = self._piles[row.key.fingerprint], self._dealt[row.key.fingerprint]
        students = [student for pile in piles for student in pile.students]
        if changed := [student for student in dealt if student not in students]:
            refuse(changed, "The answer has changed since it was dealt.")
        try:
            marks = {self._mark(each, question, piles) for each in copies} if piles else set()
            if len(marks) > 1:
                raise _Refused("These rows give one answer different marks or comments.")
        except _Refused as refusal:
            refuse(students, str(refusal))
            return
        marker = row.marker or next(iter(dealt.values()), "an assistant")
        for pile in piles:
            (mark,) = marks
            mark = replace(mark, comment=mark.comment or pile.mark.comment)
            # A marker may correct their own mark, but not another's.
            is_theirs = pile.stage == "waiting" or (pile.given and pile.given.marker == marker)
            before = pile.mark if is_theirs else HandMark()
            change = Change(pile.students, row.key.fingerprint, marker, before, mark)
            if pile.mark.agrees_with(mark):
                self.taken.same += len(pile.students)
            elif refusals := give(*self._where, question, change):
                refuse(pile.students, refusals[0].why)
            else:
                self.taken.given += len(pile.students)

    def _mark(self, row: Row, question: Question, piles: list[Pile]) -> HandMark:
        assert row.key
        now = RowKey.of(question, row.key.fingerprint)
        seen = _letters(row.answer)
        if seen in self._texts and all(seen != _letters(pile.answer.words) for pile in piles):
            raise _Refused("Its Answer belongs to another Key, as if one column had been sorted.")
        if not row.mark:
            raise _Refused("It has a comment but no mark.")
        if row.key.out_of != now.out_of:
            raise _Refused("What the question is worth has changed since it was dealt.")
        if (score := number_in(row.mark.lstrip("+-−"))) is not None:
            return HandMark(-score if row.mark[0] in "-−" and score else score, None, row.comment)
        letters, known = re.sub(r"[\s,;+&]", "", row.mark.upper()), letters_of(question)
        if not letters or len(set(letters)) < len(letters) or not set(letters) <= known.keys():
            choices = f", nor letters from {''.join(known)}" if known else ""
            raise _Refused(f"The mark {row.mark!r} is not a number{choices}.")
        if row.key.rubric != now.rubric:
            raise _Refused("The rubric's points have changed since it was dealt. Give a number.")
        ticked = tuple(known[letter] for letter in sorted(letters))
        return HandMark(question.rubric.score(ticked, question.out_of), ticked, row.comment)


def _rows(path: Path) -> Iterator[Row]:
    sheet = Sheet.read(
        path, lambda row, _: {"key", "mark"} <= set(map(folded, row)), "the columns Key and Mark"
    )
    columns = [sheet.column(name) for name in ("key", "answer", "mark", "comment", "marker")]
    if not (body := list(sheet.body())):
        raise BoneyardError(f"{path.name} has no rows below its header. Is it the right file?")
    for number, cells in body:
        key, *rest = ("" if column is None else _typed(cells[column]) for column in columns)
        yield Row(f"{path.name}, row {number}", RowKey.read(key), *rest)


def _typed(cell: str) -> str:
    """Without the quote that keeps a spreadsheet from seeing a formula."""
    return re.sub(r"^'(?=\s*[-=+@\d])", "", cell.replace("\r\n", "\n").strip())


def _letters(text: str) -> str:
    """What is left of a text in any encoding that a spreadsheet saves."""
    return re.sub(r"[^a-zA-Z0-9]", "", text)
