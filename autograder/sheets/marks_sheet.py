"""An LMS's sheet, with its place for each student's mark found."""

from dataclasses import dataclass, field

from autograder.errors import BoneyardError
from autograder.sheets.sheet import Sheet, folded, number_in


@dataclass
class MarksSheet:
    """`rows` are by the LMS's id. `aliases` are other ids that a row gives for its student."""

    sheet: Sheet
    column: int
    maximum: float
    decimal: str
    rows: dict[str, list[str]] = field(default_factory=dict)
    aliases: dict[str, list[str]] = field(default_factory=dict)
    # Moodle silently skips a mark above its maximum, which extra credit could give.
    is_capped: bool = False

    def add(self, number: int, lms_id: str, row: list[str]) -> None:
        if self.rows.setdefault(lms_id, row) is not row:
            raise BoneyardError(
                f"Row {number} of {self.sheet.name} repeats the id {lms_id}. Remove one of them."
            )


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


def named_column(sheet: Sheet, heading: str) -> int:
    if (column := sheet.column(folded(heading))) is None:
        choices = ", ".join(filter(str.strip, sheet.header))
        raise BoneyardError(f"{sheet.name} has no column {heading!r}. It has: {choices}.")
    return column
