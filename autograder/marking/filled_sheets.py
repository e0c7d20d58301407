"""Takes the marks out of assistants' filled sheets. A row that is in any doubt is refused."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from openpyxl import load_workbook

from autograder.course.files import short_digest
from autograder.course.questions import Question
from autograder.errors import BoneyardError
from autograder.ledger.copies import commit
from autograder.ledger.database import Ledger
from autograder.ledger.facts import FORMGRADER, Dealt
from autograder.lms.sheet import Sheet, folded, number_in
from autograder.marking.dealing import cell_text, letters_for
from autograder.marking.giving import fact_for, fault_in, scored, who_gave
from autograder.marking.piles import ClassAnswers, Entry, HandMark, Pile

_COLUMNS = ("key", "answer", "mark", "comment", "marker")
_NUMBER = re.compile(r"(?:([-−])|\+)?(\d*[.,]?\d+(?:[eE][-+]?\d+)?)")


class Row(NamedTuple):
    place: str
    saved: datetime
    key: str
    answer: str
    mark: str
    comment: str
    marker: str


class RefusedRow(NamedTuple):
    place: str
    question: str
    students: Sequence[str]
    why: str


@dataclass
class SheetsTaken:
    """`given` and `same` count students' marks, and `empty` counts rows.

    A `refused` row gave no mark. One in `partly` gave its mark to others than these students.
    """

    given: int = 0
    same: int = 0
    empty: int = 0
    refused: list[RefusedRow] = field(default_factory=list)
    partly: list[RefusedRow] = field(default_factory=list)


class _Refused(Exception):
    pass


def take_in_filled_sheets(ledger: Ledger, name: str, paths: Sequence[Path]) -> SheetsTaken:
    """Every sheet is read before any mark is given."""
    rows, taken = [row for path in paths for row in _rows(path)], SheetsTaken()
    filled: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        if row.mark or row.comment:
            # By the answer, whichever dealing it came from.
            filled[row.key[:-8] or row.place].append(row)
        else:
            taken.empty += 1

    def take_all() -> None:
        taker = _Taker(ClassAnswers(ledger, name), taken)
        for copies in filled.values():
            taker.take(copies)

    commit(ledger, [name], before_storing=take_all)
    return taken


class _Taker:
    def __init__(self, answers: ClassAnswers, taken: SheetsTaken) -> None:
        self._answers, self._taken = answers, taken
        self._questions = {each.key: each for each in answers.questions()}
        self._piles: dict[str, list[Pile]] = defaultdict(list)
        for pile in (pile for each in self._questions.values() for pile in answers.piles(each)):
            self._piles[pile.answer.fingerprint].append(pile)
        self._texts = {_plain(cell_text(p[0].answer) or "") for p in self._piles.values()} - {""}
        self._dealt: dict[str, list[Dealt]] = {}
        for fact in answers.ledger.record.facts:
            if isinstance(fact, Dealt) and fact.assignment == answers.name:
                self._dealt.setdefault(fact.key, []).append(fact)

    def take(self, copies: list[Row]) -> None:
        """`copies` are the filled rows that have one answer's key."""
        row, place, taken = copies[-1], "; ".join(each.place for each in copies), self._taken
        is_known = all(each.key in self._dealt for each in copies)
        if not (is_known and (question := self._questions.get(self._dealt[row.key][0].question))):
            why = "Its Key is not one of this assignment's. Copy it from the sheet as it was dealt."
            taken.refused.append(RefusedRow(place, "", (), why))
            return
        dealt, count = self._dealt[row.key][0], taken.given + taken.same
        entries = {e.student: e for pile in self._piles[dealt.fingerprint] for e in pile.entries}
        refusals = defaultdict(list)
        for student in (
            each.student for each in self._dealt[row.key] if each.student not in entries
        ):
            refusals["The answer has changed since it was dealt."].append(student)
        for entry in entries.values():
            try:
                self._give(entry, self._agreed_mark(copies, question), row, dealt)
            except _Refused as why:
                refusals[str(why)].append(entry.student)
        listed = taken.partly if taken.given + taken.same > count else taken.refused
        listed += [RefusedRow(place, question.cell, who, why) for why, who in refusals.items()]

    def _agreed_mark(self, copies: list[Row], question: Question) -> HandMark:
        answer = self._piles[self._dealt[copies[0].key][0].fingerprint][0].answer
        for seen in (_plain(row.answer) for row in copies):
            if seen in self._texts and seen != _plain(answer.words):
                raise _Refused("Its Answer belongs to another Key, as if one column was sorted.")
        if len(marks := {_mark_in(row, question, self._dealt[row.key][0]) for row in copies}) > 1:
            raise _Refused("These rows give one answer different marks or comments.")
        return marks.pop()

    def _give(self, entry: Entry, mark: HandMark, row: Row, dealt: Dealt) -> None:
        """A marker may correct their own row, but replace nothing that they did not see."""
        now, marker = entry.mark, row.marker or dealt.marker
        facts = [f for f in entry.work.marks.get(now.cell.key, ()) if now.text in f.given_on]
        from_row = [f for f in facts if f.row_key == row.key and f.author != FORMGRADER]
        said = short_digest(
            [mark.score if mark.ticked is None else sorted(mark.ticked), mark.comment]
        )
        is_own = now.given and now.given.author == marker and now.given.number < dealt.number
        unseen = next((f.comment for f in reversed(facts) if f not in from_row), "")
        unseen = "" if is_own else unseen
        joined = unseen if mark.comment in unseen else f"{unseen}\n\n{mark.comment}".strip()
        mark = replace(mark, comment=joined if mark.comment else now.comment)
        if HandMark.of(now).agrees_with(mark) or (
            now.given and now.by_hand and now.given.row == said
        ):
            self._taken.same += 1
            return
        if now.by_hand and not (is_own or (now.given and now.given.row_key == row.key)):
            raise _Refused(who_gave(now))
        if any(f.row == said or (f.saved and f.saved > row.saved) for f in from_row):
            raise _Refused("It is older than a correction. To go back, mark it on the page.")
        fact = fact_for(self._answers, entry, mark, marker)
        fact.row_key, fact.row, fact.saved = row.key, said, row.saved
        self._answers.ledger.add(fact)
        self._taken.given += 1


def _mark_in(row: Row, question: Question, dealt: Dealt) -> HandMark:
    if not row.mark:
        raise _Refused("It has a comment but no mark.")
    if dealt.out_of != question.out_of:
        raise _Refused("What the question is worth has changed since it was dealt.")
    # `1 2` is no number here, whatever it is in other sheets.
    if (found := _NUMBER.fullmatch(row.mark)) and (size := number_in(f"0{found[2]}")) is not None:
        mark = HandMark(-size if found[1] and size else size, None, row.comment)
    else:
        letters, known = re.sub(r"[\s,;+&]", "", row.mark.upper()), letters_for(dealt.letters)
        if not letters or len(set(letters)) < len(letters) or not set(letters) <= known.keys():
            choices = f", nor letters from {''.join(known)}" if known else ""
            raise _Refused(f"The mark {row.mark!r} is not a number{choices}.")
        mark = HandMark(None, tuple(known[letter] for letter in letters), row.comment)
    if why := fault_in(mark, question):
        raise _Refused(why if mark.ticked is None else f"{why} Give a number.")
    return scored(mark, question)


def _rows(path: Path) -> Iterator[Row]:
    sheet = Sheet.read(
        path, lambda row, _: {"key", "mark"} <= set(map(folded, row)), "the columns Key and Mark"
    )
    if not (body := list(sheet.body())):
        raise BoneyardError(f"{path.name} has no rows below its header. Is it the right file?")
    saved = _saved(path)
    for number, cells in body:
        key, *rest = (_typed(sheet.cell(cells, name)) for name in _COLUMNS)
        yield Row(f"{path.name}, row {number}", saved, key.lower(), *rest)


def _saved(path: Path) -> datetime:
    """A workbook holds the second in which it was saved, which outlasts copying and email."""
    times = [datetime.fromtimestamp(path.stat().st_mtime, UTC).replace(tzinfo=None)]
    if zipfile.is_zipfile(path):
        with path.open("rb") as file, closing(load_workbook(file, read_only=True)) as workbook:
            times.append(workbook.properties.modified + timedelta(seconds=1))
    return min(times)


def _typed(cell: str) -> str:
    """Without the quote that keeps a spreadsheet from seeing a formula."""
    return re.sub(r"^'(?=\s*[-=+@\d])", "", cell.replace("\r\n", "\n").strip())


def _plain(text: str) -> str:
    """What is left of a text in any encoding that a spreadsheet saves."""
    return re.sub(r"[^a-zA-Z0-9]", "", text)
