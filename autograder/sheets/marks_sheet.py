"""An LMS's sheet, with its place for each student's mark found."""

import re
from dataclasses import dataclass, field

from autograder.errors import BoneyardError
from autograder.sheets.sheet import Sheet, folded, number_in
from autograder.sheets.who import Who


@dataclass
class MarksSheet:
    """`rows`, `people` and `times`, the text of each time of handing in, share their keys."""

    sheet: Sheet
    column: int
    maximum: float
    decimal: str
    rows: dict[str, list[str]] = field(default_factory=dict)
    people: dict[str, Who] = field(default_factory=dict)
    times: dict[str, str] = field(default_factory=dict)
    # Moodle silently skips a mark above its maximum, which extra credit could give.
    is_capped: bool = False

    def add(self, number: int, row: list[str], who: Who) -> None:
        key = who.lms_id or who.other_ids[0]
        if self.rows.setdefault(key, row) is not row:
            raise BoneyardError(
                f"Row {number} of {self.sheet.name} repeats the id {key}. Remove one of them."
            )
        self.people[key] = who


def maximum_in(cell: str, sheet: Sheet, given: float | None) -> tuple[float, str]:
    """The sheet's maximum mark, unless one is `given`, and the sign for its decimals."""
    maximum = given or number_in(cell)
    if not maximum:
        found = (
            f"is given as {cell.strip()!r}, which is not clear" if cell.strip() else "is not given"
        )
        raise BoneyardError(f"The maximum mark in {sheet.name} {found}. State it with --out-of.")
    signs = [letter for letter in cell if letter in ".,"]
    return maximum, signs[-1] if signs else "," if sheet.separator == ";" else "."


def assignment_column(sheet: Sheet, form: re.Pattern[str], assignment: str, heading: str) -> int:
    """`form` matches the heading of any assignment's column, and its first group is the title."""
    titles = {n: found[1] for n, cell in enumerate(sheet.header) if (found := form.fullmatch(cell))}
    wanted = folded(heading or assignment)
    exact = [n for n, title in titles.items() if folded(title) == wanted]
    if heading and len(exact) != 1:
        return named_column(sheet, heading)
    chosen = exact or [n for n in titles if wanted in map(folded, re.split(r"[\W_]+", titles[n]))]
    if len(chosen) != 1:
        choices = ", ".join(repr(sheet.header[n]) for n in chosen or titles) or "it has none yet"
        raise BoneyardError(
            f"It is not clear which column of {sheet.name} is for {assignment}. "
            f"Name one with --column: {choices}."
        )
    return chosen[0]


def named_column(sheet: Sheet, heading: str) -> int:
    if (column := sheet.column(folded(heading))) is None:
        choices = ", ".join(filter(str.strip, sheet.header))
        raise BoneyardError(f"{sheet.name} has no column {heading!r}. It has: {choices}.")
    return column
