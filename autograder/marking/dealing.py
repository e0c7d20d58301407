"""Deals the waiting answers into workbooks, for assistants who cannot reach the marking page."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from string import ascii_uppercase
from typing import NamedTuple

from msgspec.structs import replace
from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill

from autograder.course.files import short_digest, write_whole
from autograder.course.folder import Course
from autograder.course.questions import Question
from autograder.ledger.database import Ledger
from autograder.ledger.facts import Dealt
from autograder.lms.sheet import as_text, number
from autograder.lms.who import safe_id
from autograder.marking.answers import Answer
from autograder.marking.piles import ClassAnswers
from autograder.reports.exports import note_written
from autograder.reports.html import page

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


class Row(NamedTuple):
    """Its `key` names the answer, and the facts that record this dealing of it."""

    question: Question
    answer: Answer
    students: list[str]
    key: str


@dataclass(frozen=True)
class DealtSheet:
    """The `guide` is a page with the questions, and the answers that a cell cannot show."""

    marker: str
    answers: int
    sheet: Path
    guide: Path


def deal(ledger: Ledger, name: str, markers: Sequence[str]) -> list[DealtSheet]:
    """Equal shares, in order, so that a question has as few markers as it can."""
    answers, waiting = ClassAnswers(ledger, name), dict[str, Row]()
    dealing = short_digest(ledger.record.facts[-1].number)[:8]
    for question in answers.questions():
        for pile in (pile for pile in answers.piles(question) if pile.stage == "waiting"):
            # The letter keeps a spreadsheet from taking the key for a number.
            key = f"k{pile.answer.fingerprint}{dealing}"
            waiting.setdefault(key, Row(question, pile.answer, [], key)).students.extend(
                pile.students
            )
    rows, sheets = list(waiting.values()), []
    edges = [-(-len(rows) * n // len(markers)) for n in range(len(markers) + 1)]
    shares = {m: rows[start:end] for m, start, end in zip(markers, edges, edges[1:], strict=False)}
    for marker, share in shares.items():
        for question, answer, students, key in share:
            fact = Dealt(
                question.key,
                answer.fingerprint,
                key,
                marker,
                question.out_of,
                (*question.rubric.ids,),
            )
            for student in students:
                ledger.add(replace(fact, assignment=name, student=student))
    # No sheet is ever out with keys that the ledger does not know.
    ledger.save()
    for marker, share in (each for each in shares.items() if each[1]):
        sheet = next(_unused_names(ledger.course, f"{name}-marking-{safe_id(marker)}"))
        guide, students = (
            sheet.with_suffix(".html"),
            sorted({s for row in share for s in row.students}),
        )
        for path, content in (
            (sheet, _workbook(share, marker)),
            (guide, _guide(name, share, marker)),
        ):
            write_whole(path, content)
            note_written(ledger, path, students, is_for_marking=True)
        sheets.append(DealtSheet(marker, len(share), sheet, guide))
    ledger.save()
    return sheets


def letters_for(points: Sequence[str]) -> dict[str, str]:
    """Points are ticked by letter, since a spreadsheet would turn `1,2` into a number."""
    return dict(zip(ascii_uppercase, points, strict=False))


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
    for place, row in enumerate(share, start=2):
        values = _cells(row, marker)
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


def _cells(row: Row, marker: str) -> list[str]:
    question, key, text = row.question, row.key, cell_text(row.answer)
    points = zip(ascii_uppercase, question.rubric.points, strict=False)
    rubric = "\n".join(f"{letter}: {p.words} ({number(p.worth)})" for letter, p in points)
    answer = f"[Read this answer in the guide, under {key}]" if text is None else text
    out_of = number(question.out_of)
    return [question.cell, answer, rubric, out_of, "", "", marker, key]


def _guide(assignment: str, share: Sequence[Row], marker: str) -> bytes:
    questions: dict[str, tuple[Question, list[str], dict[str, Answer]]] = {}
    for question, answer, _, key in share:
        letters = [*letters_for(question.rubric.ids)]
        *_, in_full = questions.setdefault(question.key, (question, letters, {}))
        if cell_text(answer) is None:
            in_full[key] = answer
    return page("guide.html", assignment=assignment, marker=marker, parts=questions.values())
