"""Deals the waiting answers into workbooks, for assistants who cannot reach the marking page."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from string import ascii_uppercase
from typing import Self

from nbgrader.api import Gradebook
from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill

from autograder.files import short_digest, write_whole
from autograder.folder.assignment import Assignment
from autograder.folder.course import Course
from autograder.folder.marking_notes import MarkingNotes
from autograder.folder.questions import Question, questions_of
from autograder.folder.students import safe_id
from autograder.marking.answers import Answer
from autograder.marking.piles import ClassAnswers, Pile
from autograder.pages.rendering import number, page
from autograder.sheets.sheet import as_text

# Each column's heading and width.
_COLUMNS = {
    "Question": 16,
    "Answer": 70,
    "Rubric": 42,
    "Out of": 7,
    "Mark": 9,
    "Comment": 40,
    "Marker": 12,
    "Key": 30,
}
_TO_FILL = ("Mark", "Comment")
# A spreadsheet's row can be about 27 lines tall, and hides the rest.
_MOST_LINES, _LINE_HEIGHT = 26, 15
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
Row = tuple[Question, Pile]


@dataclass(frozen=True)
class RowKey:
    """An answer, with digests of what gives the marker's number or letters their meaning."""

    fingerprint: str
    out_of: str
    rubric: str

    @classmethod
    def of(cls, question: Question, fingerprint: str) -> Self:
        out_of, rubric = short_digest(question.out_of), short_digest(question.rubric.words)
        return cls(fingerprint, out_of[:4], rubric[:4])

    @classmethod
    def read(cls, text: str) -> Self:
        """Its parts are empty if this is no key."""
        found = re.fullmatch(r"k(\w{16})(\w{4})(\w{4})", text.lower())
        return cls(*found.groups()) if found else cls("", "", "")

    def __str__(self) -> str:
        """The letter keeps a spreadsheet from taking it for a number."""
        return f"k{self.fingerprint}{self.out_of}{self.rubric}"


@dataclass(frozen=True)
class Dealt:
    """The `guide` is a page with the questions, and the answers that a cell cannot show."""

    marker: str
    answers: int
    sheet: Path
    guide: Path


def deal(
    course: Course, assignment: Assignment, book: Gradebook, markers: Sequence[str]
) -> list[Dealt]:
    """Equal shares, in order, so that a question has as few markers as it can."""
    answers = ClassAnswers(course, assignment.name)
    waiting = {
        pile.answer.fingerprint: (question, pile)
        for question in questions_of(course, assignment)
        for pile in answers.piles(book, question)
        if pile.stage == "waiting"
    }
    rows, dealt = list(waiting.values()), []
    edges = [-(-len(rows) * n // len(markers)) for n in range(len(markers) + 1)]
    for marker, start, end in zip(markers, edges, edges[1:], strict=False):
        if share := rows[start:end]:
            sheet = next(_unused_names(course, f"{assignment.name}-marking-{safe_id(marker)}"))
            write_whole(sheet, _workbook(share, marker))
            write_whole(guide := sheet.with_suffix(".html"), _guide(assignment, share, marker))
            _note_dealing(course, assignment.name, share, marker)
            dealt.append(Dealt(marker, len(share), sheet, guide))
    return dealt


def letters_of(question: Question) -> dict[str, str]:
    """Points are ticked by letter, since a spreadsheet would turn `1,2` into a number."""
    return dict(zip(ascii_uppercase, question.rubric.words, strict=False))


def cell_text(answer: Answer) -> str | None:
    """None if a cell cannot show all of the answer."""
    has_more = any(cell.get("attachments") or cell.get("outputs") for cell in answer.cells)
    too_long = _lines(answer.words, _COLUMNS["Answer"]) > _MOST_LINES
    return None if has_more or too_long else answer.words.strip()


def _lines(text: str, width: int) -> int:
    return sum(1 + len(line) // (width - 5) for line in text.split("\n"))


def _unused_names(course: Course, stem: str) -> Iterator[Path]:
    """An earlier sheet may have been filled in where it lies."""
    paths = (course.exported(f"{stem}{f'-{n}' if n > 1 else ''}.xlsx") for n in count(1))
    return (path for path in paths if not path.exists())


def _workbook(share: Sequence[Row], marker: str) -> bytes:
    workbook = Workbook()
    sheet = workbook.worksheets[0]
    sheet.title, sheet.freeze_panes = "Marking", "A2"
    sheet.append(list(_COLUMNS))
    for letter, width in zip(ascii_uppercase, _COLUMNS.values(), strict=False):
        sheet[f"{letter}1"].font = Font(bold=True)
        sheet.column_dimensions[letter].width = width
    wrapped, shaded = Alignment(wrap_text=True, vertical="top"), PatternFill("solid", "FFF8DC")
    for place, (question, pile) in enumerate(share, start=2):
        values = _row(question, pile, marker)
        for column, (heading, value) in enumerate(zip(_COLUMNS, values, strict=True), start=1):
            cell = sheet.cell(place, column, as_text(_NOT_IN_XML.sub("", value)) or None)
            # As text, so that `1.5` is never made a date, nor `#N/A` an error.
            cell.alignment, cell.number_format, cell.data_type = wrapped, "@", "s"
            if heading in _TO_FILL:
                cell.fill = shaded
        lines = max(map(_lines, values, _COLUMNS.values()))
        sheet.row_dimensions[place].height = _LINE_HEIGHT * (1 + min(lines, _MOST_LINES))
    workbook.save(content := io.BytesIO())
    return content.getvalue()


def _row(question: Question, pile: Pile, marker: str) -> list[str]:
    key, text = str(RowKey.of(question, pile.answer.fingerprint)), cell_text(pile.answer)
    points = zip(letters_of(question), question.rubric.points, strict=False)
    rubric = "\n".join(f"{letter}: {p.words} ({number(p.worth)})" for letter, p in points)
    answer = f"[Read this answer in the guide, under {key}]" if text is None else text
    out_of = number(question.out_of)
    return [question.cell, answer, rubric, out_of, "", "", marker, key]


def _guide(assignment: Assignment, share: Sequence[Row], marker: str) -> bytes:
    questions: dict[str, tuple[Question, list[str], dict[str, Answer]]] = {}
    for question, pile in share:
        *_, in_full = questions.setdefault(question.key, (question, [*letters_of(question)], {}))
        if cell_text(pile.answer) is None:
            in_full[str(RowKey.of(question, pile.answer.fingerprint))] = pile.answer
    return page("guide.html", assignment=assignment.name, marker=marker, parts=questions.values())


def _note_dealing(course: Course, assignment: str, share: Sequence[Row], marker: str) -> None:
    for question, pile in share:
        for student in pile.students:
            notes = MarkingNotes.read(folder := course.attempts(student, assignment))
            notes.dealt.setdefault(question.key, {})[pile.answer.fingerprint] = marker
            notes.write(folder)
