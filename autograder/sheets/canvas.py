"""Canvas's gradebook export."""

import re
from pathlib import Path

from autograder.errors import BoneyardError
from autograder.sheets.marks_sheet import MarksSheet, maximum_in, named_column
from autograder.sheets.table import Sheet, id_in, plain

_ASSIGNMENT = re.compile(r"(?s)(.*?)[\s_]*[(（]\d+[)）]\s*")


def read_canvas(path: Path, assignment: str, heading: str, out_of: float | None) -> MarksSheet:
    sheet = Sheet.read(path, _is_header, "`ID` and a column such as `Dominoes (4567)`")
    column = _column(sheet, assignment, heading)
    ids = sheet.column("id")
    assert ids is not None
    others = [each for each in map(sheet.column, ("sisuserid", "sisloginid")) if each is not None]
    unnumbered = [row for _, row in sheet.body() if not row[ids].strip()]
    # The label of the points' row may be translated. The posting policy's row has no digits.
    points = next((row[column] for row in unnumbered if re.search(r"\d", row[column])), "")
    marks = MarksSheet(sheet, column, *maximum_in(points, sheet, out_of))
    for number, row in sheet.body():
        if lms_id := id_in(row[ids]):
            marks.add(number, lms_id, row)
            marks.aliases[lms_id] = [id_in(row[each]) for each in others]
    return marks


def _is_header(row: list[str], below: list[list[str]]) -> bool:
    return len(row) > 2 and "id" in map(plain, row)


def _column(sheet: Sheet, assignment: str, heading: str) -> int:
    titles = {
        n: plain(title[1])
        for n, cell in enumerate(sheet.header)
        if (title := _ASSIGNMENT.fullmatch(cell))
    }
    wanted = plain(heading or assignment)
    exact = [n for n, title in titles.items() if title == wanted]
    if heading and len(exact) != 1:
        return named_column(sheet, heading)
    words = {n: map(plain, re.split(r"[\W_]+", sheet.header[n])) for n in titles}
    found = exact or [n for n in titles if wanted in words[n]]
    if len(found) != 1:
        choices = ", ".join(repr(sheet.header[n]) for n in found or titles) or "it has none yet"
        raise BoneyardError(
            f"It is not clear which column of {sheet.name} is for {assignment}. "
            f"Name one with --column: {choices}."
        )
    return found[0]
