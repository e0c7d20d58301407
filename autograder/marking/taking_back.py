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
from autograder.marking.giving import MarkingChange, give
from autograder.marking.piles import ClassAnswers, HandMark, Pile
from autograder.sheets.sheet import Sheet, folded, number_in

_COLUMNS = ("key", "answer", "mark", "comment", "marker")
_NUMBER = re.compile(r"(?:([-−])|\+)?(\d*[.,]?\d+(?:[eE][-+]?\d+)?)")


@dataclass(frozen=True)
class Row:
    place: str
    key: RowKey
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
            filled[row.key.fingerprint or row.place].append(row)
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
        self._texts = {_plain(cell_text(p[0].answer) or "") for p in self._piles.values()} - {""}

    def take(self, copies: list[Row]) -> None:
        """`copies` are the filled rows that have one answer's key."""
        row, place = copies[0], "; ".join(each.place for each in copies)
        if not (question := self._questions.get(fingerprint := row.key.fingerprint)):
            why = "Its Key is not one of this assignment's. Copy it from the sheet as it was dealt."
            self.taken.refused.append(RefusedRow(place, "", (), why))
            return

        def refuse(students: Sequence[str], why: str) -> None:
            if students:
                self.taken.refused.append(RefusedRow(place, question.cell, students, why))

        piles, dealt = self._piles[fingerprint], self._dealt[fingerprint]
        students = [student for pile in piles for student in pile.students]
        changed = [student for student in dealt if student not in students]
        refuse(changed, "The answer has changed since it was dealt.")
        try:
            mark = self._agreed_mark(copies, question, piles)
        except _Refused as refusal:
            refuse(students, str(refusal))
            return
        marker = row.marker or next(iter(dealt.values()), "an assistant")
        for pile in piles:
            if why := self._give(question, pile, mark, marker):
                refuse(pile.students, why)

    def _agreed_mark(self, copies: list[Row], question: Question, piles: list[Pile]) -> HandMark:
        for seen in (_plain(row.answer) for row in copies):
            if seen in self._texts and all(seen != _plain(pile.answer.words) for pile in piles):
                raise _Refused("Its Answer belongs to another Key, as if one column was sorted.")
        if len(marks := {_mark_in(row, question) for row in copies}) > 1:
            raise _Refused("These rows give one answer different marks or comments.")
        return marks.pop()

    def _give(self, question: Question, pile: Pile, mark: HandMark, marker: str) -> str:
        """Why not, if it is refused. A marker may correct their own mark, but not another's."""
        mark = replace(mark, comment=mark.comment or pile.mark.comment)
        if pile.mark.agrees_with(mark):
            self.taken.same += len(pile.students)
            return ""
        is_theirs = pile.stage == "waiting" or (pile.given and pile.given.marker == marker)
        before = pile.mark if is_theirs else HandMark()
        change = MarkingChange(pile.students, pile.answer.fingerprint, marker, before, mark)
        refusals = give(*self._where, question, change)
        self.taken.given += len(pile.students) - len(refusals)
        return refusals[0].why if refusals else ""


def _mark_in(row: Row, question: Question) -> HandMark:
    now = RowKey.of(question, row.key.fingerprint)
    if not row.mark:
        raise _Refused("It has a comment but no mark.")
    if row.key.out_of != now.out_of:
        raise _Refused("What the question is worth has changed since it was dealt.")
    # `1 2` is no number here, whatever it is in other sheets.
    if (found := _NUMBER.fullmatch(row.mark)) and (size := number_in(f"0{found[2]}")) is not None:
        return HandMark(-size if found[1] and size else size, None, row.comment)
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
    if not (body := list(sheet.body())):
        raise BoneyardError(f"{path.name} has no rows below its header. Is it the right file?")
    for number, cells in body:
        key, *rest = (_typed(sheet.cell(cells, name)) for name in _COLUMNS)
        yield Row(f"{path.name}, row {number}", RowKey.read(key), *rest)


def _typed(cell: str) -> str:
    """Without the quote that keeps a spreadsheet from seeing a formula."""
    return re.sub(r"^'(?=\s*[-=+@\d])", "", cell.replace("\r\n", "\n").strip())


def _plain(text: str) -> str:
    """What is left of a text in any encoding that a spreadsheet saves."""
    return re.sub(r"[^a-zA-Z0-9]", "", text)
