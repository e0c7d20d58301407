"""Moodle: `<name>_<participant>_assignsubmission_file/<file>`, and the grading worksheet.

The worksheet's words are translated, so its shape is relied on too.
"""

import re
from collections.abc import Collection, Mapping
from pathlib import Path

from autograder.errors import BoneyardError
from autograder.lms._base import LmsWithSheet, Named, ReadText
from autograder.sheets.marks_sheet import MarksSheet, maximum_in, named_column
from autograder.sheets.sheet import Sheet, as_text, folded, number_in

_NAME = re.compile(r"(?s)((.*)_(\d+)_assignsubmission_(?:file|onlinetext))(?:_?/|_)(.+)")
_PARTICIPANT = re.compile(r"\s*[^\W\d][^\d@]*?(\d+)\s*")
_GRADE = ("grade", "bewertung", "note", "calificacion", "nota", "valutazione", "cijfer")
_MAXIMUM = ("maximumgrade", "bestwertung", "notemaximale", "calificacionmaxima", "notamaxima")
_HANDED_IN = ("lastmodifiedsubmission", "zuletztgeandertabgabe")


class Moodle(LmsWithSheet):
    order = 1
    ids_last = False

    def read_names(
        self, paths: Collection[str], known_ids: Collection[str], read: ReadText
    ) -> dict[str, Named]:
        return {path: named for path in paths if (named := _named(path))}

    def feedback_name(self, prefix: str) -> str:
        return f"{prefix}/feedback.html"

    def read_sheet(
        self, path: Path, assignment: str, heading: str, out_of: float | None
    ) -> MarksSheet:
        sheet = Sheet.read(path, _is_header, "ids such as `Participant 123` below it")
        ids = _identifier_column(sheet.header, sheet.rows[sheet.top + 1 :]) or 0
        body = [(number, row) for number, row in sheet.body() if _PARTICIPANT.fullmatch(row[ids])]
        most = sheet.column(*_MAXIMUM)
        if most is None:
            most = _constant_column([row for _, row in body])
        column = named_column(sheet, heading) if heading else sheet.column(*_GRADE)
        if column is None and not most:
            raise BoneyardError(
                f"It is not clear which column of {sheet.name} takes the mark. "
                "Name it with --column."
            )
        maxima = sorted({row[most] for _, row in body if row[most].strip()}) if most else []
        if len({number_in(cell) for cell in maxima}) > 1 and not out_of:
            raise BoneyardError(f"{sheet.name} has several maximum marks. State one with --out-of.")
        column = (most or 0) - 1 if column is None else column
        marks = MarksSheet(sheet, column, *maximum_in(maxima[0] if maxima else "", sheet, out_of))
        marks.is_capped = True
        emails = sheet.column("emailaddress", "emailadresse")
        for number, row in body:
            if found := _PARTICIPANT.fullmatch(row[ids]):
                marks.add(number, found[1], row)
                marks.aliases[found[1]] = [] if emails is None else [row[emails].strip()]
        return marks

    def new_sheet(self, title: str, names: Mapping[str, str], maximum: float) -> MarksSheet:
        header = ["Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)"]
        rows = {
            key: [f"Participant {key}", as_text(name), "", f"{maximum:.2f}", "-"]
            for key, name in names.items()
        }
        sheet = Sheet("the new sheet", [header, *rows.values()])
        return MarksSheet(sheet, 2, maximum, ".", rows, is_capped=True)

    def times_handed_in(self, marks: MarksSheet) -> dict[str, str]:
        if (column := marks.sheet.column(*_HANDED_IN)) is None:
            return {}
        return {key: row[column] for key, row in marks.rows.items() if row[column].strip(" -")}


def _named(path: str) -> Named | None:
    found = _NAME.fullmatch(path)
    if not found or "/" in found[1]:
        return None
    return Named(
        "moodle", found[3], found[2], f"{found[2]}_{found[3]}_assignsubmission_file", found[4]
    )


def _is_header(row: list[str], below: list[list[str]]) -> bool:
    return sum(map(bool, map(str.strip, row))) > 2 and _identifier_column(row, below) is not None


def _identifier_column(header: list[str], below: list[list[str]]) -> int | None:
    headings = [folded(cell) for cell in header]
    named = [n for n, heading in enumerate(headings) if heading in ("identifier", "id")]
    column = named[0] if named else next((n for n, each in enumerate(headings) if each), 0)
    cells = [row[column] for row in below if column < len(row) and row[column].strip()]
    # Under a heading that is not known, the very next row must be a participant's.
    has_participants = any(map(_PARTICIPANT.fullmatch, cells if named else cells[:1]))
    return column if has_participants and not _PARTICIPANT.fullmatch(header[column]) else None


def _constant_column(rows: list[list[str]]) -> int | None:
    """The maximum is the last column with one number, in two decimals, all the way down."""
    found = [
        n
        for n, cells in enumerate(zip(*rows, strict=False))
        if len(set(cells)) == 1 and re.fullmatch(r"\d+[.,]\d\d", cells[0].strip())
    ]
    return found[-1] if found and found[-1] - found[0] < 2 else None


LMS = Moodle()
