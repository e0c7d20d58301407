"""What a module says about its LMS."""

from collections.abc import Callable, Collection, Mapping
from datetime import datetime
from pathlib import Path
from typing import ClassVar, NamedTuple

from autograder.sheets.marks_sheet import MarksSheet
from autograder.sheets.sheet import Sheet
from autograder.sheets.who import Who

# Gives the text of a file in a download, by its path there.
ReadText = Callable[[str], str]
RECEIPT = "receipt.txt"


class Named(NamedTuple):
    """What a file's name says. `file` is its own name, and `partners` share it with `who`."""

    who: Who
    prefix: str
    file: str
    order: int = 0
    late: bool = False
    local_time: datetime | None = None
    partners: tuple[Who, ...] = ()


def order_of(when: datetime) -> int:
    return int(f"{when:%Y%m%d%H%M%S}")


class Lms:
    """How an LMS names the files in its download."""

    # The LMS with the most particular names is asked first.
    order: ClassVar[int] = 0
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
    # The labels, `folded`, of the rows in its sheet that are no student's.
    other_rows: ClassVar[tuple[str, ...]] = ()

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

    def ids_column(self, roster: Sheet) -> int | None:
        """The column of a roster that is sure to hold this LMS's ids."""
        return None


class LmsWithSheet(Lms):
    """An LMS that takes marks back in a sheet."""

    # How to upload the sheet and the feedback.
    steps: ClassVar[str] = ""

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

    def read_groups(self, path: Path) -> dict[str, list[Who]] | None:
        """Each group's members, if this is the LMS's own sheet and it can give them."""
        return None
