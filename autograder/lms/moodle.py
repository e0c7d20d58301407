"""Moodle: `<name>_<participant>_assignsubmission_file/<file>`, and the grading worksheet.

The worksheet's words are translated, so its shape is relied on too.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path

from autograder.errors import BoneyardError
from autograder.lms.sheet import Sheet, as_text, folded, id_in, number_in
from autograder.lms.system import (
    LmsWithSheet,
    MarksSheet,
    Named,
    ReadText,
    maximum_in,
    named_column,
)
from autograder.lms.who import Who

# The default group's name has no number.
_NAME = re.compile(
    r"(?s)((?:(.*)_(\d+)|([^_]*))_assignsubmission_(?:file|onlinetext))(?:_?/|_)(.+)"
)
_PARTICIPANT = re.compile(r"\s*[^\W\d][^\d@]*?(\d+)\s*")
_EMAIL = re.compile(r"\s*[^\s@]+@[^\s@]+\.\w+\s*")
_GRADE = ("grade", "bewertung", "note", "calificacion", "nota", "valutazione", "cijfer")
_MAXIMUM: tuple[str, ...] = (
    "maximumgrade",
    "bestwertung",
    "notemaximale",
    "calificacionmaxima",
    "notamaxima",
)
_MAXIMUM += ("valutazionemassima", "maximumcijfer")
_SCALE = ("scale", "skala", "bareme", "escala", "scala", "schaal")
_HANDED_IN: tuple[str, ...] = (
    "lastmodifiedsubmission",
    "zuletztgeandertabgabe",
    "dernieremodificationtravailremis",
)
_HANDED_IN += ("ultimamodificacionentrega", "ultimamodificacaoenvio", "ultimamodificaconsegna")
_HANDED_IN += ("laatstgewijzigdinzending",)
_STATUS = ("status", "statut", "estado", "stato")
_DRAFT = ("draft", "entwurf", "brouillon", "borrador", "rascunho", "bozza", "kladwerk")
_DUE = ("duedate", "falligkeitsdatum", "datelimite", "fechadeentrega", "datadeentrega")
_FULL_NAME = ("fullname", "vollstandigername", "nomcomplet", "nombrecompleto", "name")
_GROUP = ("group", "gruppe", "groupe", "grupo", "gruppo", "groep")
_NO_GROUP: tuple[str, ...] = (
    "defaultgroup",
    "standardgruppe",
    "groupepardefaut",
    "grupopordefecto",
    "grupopadrao",
)
_NO_GROUP += ("grupopredeterminado", "gruppodidefault", "standaardgroep")
# In any language, only an extension puts a year in the status, and it comes last.
_EXTENSION = re.compile(r"(?:^| - )(?:(?! - )\D)*?[:：]\s*((?:(?! - ).)*\d{4}.*)$")
# Under anonymous marking, this word stands in place of every name.
_HIDDEN = ("participant", "teilnehmerin", "participante", "partecipante", "deelnemer")
_GROUP_NAME = re.compile(rf"(?i)\b(team|pair|{'|'.join(_GROUP)})(\b|\d)")


class Moodle(LmsWithSheet):
    ids_last = False
    numbers_people = True
    ids_on_rosters = False
    steps = (
        "In Moodle, upload the worksheet first, and the feedback zip second. In the other order, "
        "Moodle skips the marks."
    )

    def read_names(
        self, paths: Collection[str], known_ids: Collection[str], read: ReadText
    ) -> dict[str, Named]:
        return {path: named for path in paths if (named := _named(path))}

    def feedback_file(
        self, who: Who, prefix: str, carrier: str, page: bytes
    ) -> tuple[str, bytes] | None:
        """Moodle takes the number after the first underscore for a participant's."""
        name = re.sub(r"[_/\\]", " ", who.name) or "Participant"
        path = f"{name}_{who.lms_id}_assignsubmission_file/feedback.html"
        return (path, page) if _is_participant(who) else None

    def read_groups(self, path: Path) -> dict[str, list[Who]] | None:
        try:
            sheet = _worksheet(path)
        except BoneyardError:
            return None
        if sheet.column(*_MAXIMUM, *_GRADE, "identifier") is None:
            return None
        groups = defaultdict(list)
        for _, row, who in () if sheet.column(*_GROUP) is None else _participants(sheet):
            name = sheet.cell(row, *_GROUP).strip(" -")
            # Where a student has no group, or several, Moodle puts a sentence that says so.
            is_none = folded(name) in _NO_GROUP or (name.endswith(".") and len(name.split()) > 6)
            groups["" if is_none else name].append(who)
        return dict(groups)

    def read_sheet(
        self, path: Path, assignment: str, heading: str, out_of: float | None
    ) -> MarksSheet:
        sheet = _worksheet(path)
        body = _participants(sheet)
        most = sheet.column(*_MAXIMUM)
        if most is None and sheet.column(*_SCALE) is not None:
            raise BoneyardError(
                f"{sheet.name} is marked on a scale, and Moodle would skip every number. Set the "
                "assignment's grade type to Point in Moodle, and download the worksheet again."
            )
        if most is None:
            most = _constant_column([row for _, row, _ in body])
        column = named_column(sheet, heading) if heading else sheet.column(*_GRADE)
        if column is None and not most:
            raise BoneyardError(
                f"It is not clear which column of {sheet.name} takes the mark. "
                "Name it with --column."
            )
        maxima = sorted({row[most] for _, row, _ in body if row[most].strip()}) if most else []
        if len({number_in(cell) for cell in maxima}) > 1 and not out_of:
            raise BoneyardError(f"{sheet.name} has several maximum marks. State one with --out-of.")
        column = (most or 0) - 1 if column is None else column
        marks = MarksSheet(sheet, column, *maximum_in(maxima[0] if maxima else "", sheet, out_of))
        marks.is_capped = True
        _add_rows(marks)
        return marks

    def read_hand_ins(self, path: Path) -> MarksSheet | None:
        if self.read_groups(path) is None:
            return None
        _add_rows(marks := MarksSheet(_worksheet(path), 0, 0, "."))
        return marks

    def new_sheet(self, title: str, people: Mapping[str, Who], maximum: float) -> MarksSheet:
        header = ["Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)"]
        rows = {
            key: [f"Participant {who.lms_id}", as_text(who.name), "", f"{maximum:.2f}", "-"]
            for key, who in people.items()
            if _is_participant(who)
        }
        sheet = Sheet("the new sheet", [header, *rows.values()])
        return MarksSheet(sheet, 2, maximum, ".", rows, is_capped=True)


def _add_rows(marks: MarksSheet) -> None:
    sheet = marks.sheet
    for number, row, who in _participants(sheet):
        marks.add(number, row, who)
        if when := sheet.cell(row, *_HANDED_IN).strip(" -"):
            marks.times[who.lms_id] = when
        if status := sheet.cell(row, *_STATUS):
            marks.drafts[who.lms_id] = folded(status).startswith(_DRAFT)
        # The sheet has a due date only if someone's was overridden.
        extension = _EXTENSION.search(status)
        if until := (extension[1] if extension else sheet.cell(row, *_DUE).strip(" -")):
            marks.extensions[who.lms_id] = until


def _named(path: str) -> Named | None:
    found = _NAME.fullmatch(path)
    if not found or "/" in found[1]:
        return None
    name = found[4] or ("" if folded(found[2] or "") in _HIDDEN else found[2])
    return Named(Who("moodle", found[3] or "", name or ""), found[1], found[5])


def _is_participant(who: Who) -> bool:
    """A group's number looks like a participant's. Until the worksheet is seen, the name tells."""
    return bool(who.lms_id) and not _GROUP_NAME.search(who.name)


def _worksheet(path: Path) -> Sheet:
    return Sheet.read(path, _is_header, "ids such as `Participant 123` below it")


def _participants(sheet: Sheet) -> list[tuple[int, list[str], Who]]:
    ids = _identifier_column(sheet.header, sheet.rows[sheet.top + 1 :]) or 0
    names = sheet.column(*_FULL_NAME)
    if sheet.column(*_FULL_NAME, *_GRADE) is None:
        # In any language, the name comes next.
        names = ids + 1
    people = []
    for number, row in sheet.body():
        if found := _PARTICIPANT.fullmatch(row[ids]):
            # Its heading is translated, but an address shows itself.
            email = next((cell.strip() for cell in row if _EMAIL.fullmatch(cell)), "")
            others = tuple(filter(None, [id_in(sheet.cell(row, "idnumber", "idnummer"))]))
            name = "" if names is None else "".join(row[names : names + 1]).strip()
            who = Who("moodle", found[1], name, email, others)
            people.append((number, row, who))
    return people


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
