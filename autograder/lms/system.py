"""What a module says about its LMS: the names in its download, and its sheet for marks."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import ClassVar, NamedTuple

from autograder.errors import BoneyardError
from autograder.lms.sheet import Sheet, folded, number_in
from autograder.lms.who import Who

# Gives the text of a file in a download, by its path there.
ReadText = Callable[[str], str]
RECEIPT = "receipt.txt"


@dataclass
class MarksSheet:
    """All its tables share their keys. `times` of handing in and `extensions` are as written."""

    sheet: Sheet
    column: int
    maximum: float
    decimal: str
    rows: dict[str, list[str]] = field(default_factory=dict)
    people: dict[str, Who] = field(default_factory=dict)
    times: dict[str, str] = field(default_factory=dict)
    extensions: dict[str, str] = field(default_factory=dict)
    # Whether each hand-in is a draft, where the sheet says.
    drafts: dict[str, bool] = field(default_factory=dict)
    # The only columns to write back. An LMS would take any other for new marks, old as it is.
    kept: list[int] | None = None
    # Rows that go above the students', such as Canvas's Points Possible.
    heading_rows: list[list[str]] = field(default_factory=list)
    # Moodle silently skips a mark above its maximum, which extra credit could give.
    is_capped: bool = False

    def add(self, number: int, row: list[str], who: Who) -> None:
        key = who.lms_id or who.other_ids[0]
        if self.rows.setdefault(key, row) is not row:
            raise BoneyardError(
                f"Row {number} of {self.sheet.name} repeats the id {key}. Remove one of them."
            )
        self.people[key] = who

    def leave_out(self, is_for_marks: Callable[[str], object]) -> None:
        """Keep no column of marks but ours, going by the headings."""
        headings = enumerate(self.sheet.header)
        self.kept = [n for n, heading in headings if n == self.column or not is_for_marks(heading)]

    def content(self, marked: Collection[str]) -> bytes:
        """Only the `marked` rows go back with `kept` columns, since a blank would erase a mark."""
        if self.kept is None:
            return self.sheet.content()
        students = [row for key, row in self.rows.items() if key in marked]
        rows = [self.sheet.header, *self.heading_rows, *students]
        return replace(self.sheet, rows=[[row[n] for n in self.kept] for row in rows]).content()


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


class Named(NamedTuple):
    """What a file's name says. `file` is its own name, and `partners` share it with `who`.

    `order` grows from one attempt to the next. `newest` is that of the student's newest attempt,
    where the LMS says that this one is current all the same. `time` is as the LMS wrote it.
    """

    who: Who
    prefix: str
    file: str
    order: int = 0
    late: bool = False
    time: str = ""
    partners: tuple[Who, ...] = ()
    newest: int = 0


def order_of(when: datetime) -> int:
    return int(f"{when:%Y%m%d%H%M%S}")


class Lms:
    """How an LMS names the files in its download."""

    # Does a student's id stay the same from one assignment to the next?
    ids_last: ClassVar[bool] = True
    # Are its ids numbers of its own, rather than the institution's logins or student numbers?
    numbers_people: ClassVar[bool] = False
    # Could a roster hold its ids?
    ids_on_rosters: ClassVar[bool] = True
    # Does the download say of every late hand-in that it is late?
    flags_late_work: ClassVar[bool] = False
    # The files that it adds to a download, which are nobody's.
    own_files: ClassVar[tuple[str, ...]] = ()
    # Does a download hold only each student's current attempt, ordered as across the class?
    gives_current_attempts: ClassVar[bool] = False

    def read_names(
        self, paths: Collection[str], known_ids: Collection[str], read: ReadText
    ) -> dict[str, Named]:
        """Those of `paths` that this LMS named."""
        raise NotImplementedError

    def carrier(self, files: Collection[str]) -> str:
        """Of the files of one attempt, the one whose name the feedback should take."""
        return list(files)[-1]

    def feedback_file(
        self, who: Who, prefix: str, carrier: str, page: bytes
    ) -> tuple[str, bytes] | None:
        """The name and content under which the LMS takes a feedback page, if it can."""
        return (f"{prefix}feedback.html", page) if prefix else None

    def is_no_student(self, sheet: Sheet, row: list[str]) -> bool:
        """Is this a row that the LMS adds to its list of students?"""
        return False

    def ids_column(self, roster: Sheet) -> int | None:
        """The column of a roster that is sure to hold this LMS's ids."""
        return None


class LmsWithSheet(Lms):
    """An LMS that takes marks back in a sheet."""

    # How to upload the sheet and the feedback.
    steps: ClassVar[str] = ""
    # What its sheet has in place of a mark for one who is excused.
    excused: ClassVar[str] = ""
    # What to say when a late student's mark is written.
    on_late_marks: ClassVar[str] = ""

    def read_sheet(
        self, path: Path, assignment: str, heading: str, out_of: float | None
    ) -> MarksSheet:
        """`heading` and `out_of` settle the column and the maximum, where they are given."""
        raise NotImplementedError

    def new_sheet(self, title: str, people: Mapping[str, Who], maximum: float) -> MarksSheet:
        """The least that the LMS takes, in English, with its rows under the keys of `people`.

        Anyone whom the LMS could take for someone else gets no row.
        """
        raise NotImplementedError

    def read_hand_ins(self, path: Path) -> MarksSheet | None:
        """Times, drafts and extensions, if this is the LMS's own sheet and it gives them."""
        return None

    def read_groups(self, path: Path) -> dict[str, list[Who]] | None:
        """Each group's members, if this is the LMS's own sheet and it can give them."""
        return None
