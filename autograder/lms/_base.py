"""What a module says about its LMS."""

from collections.abc import Callable, Collection, Mapping
from datetime import datetime
from pathlib import Path
from typing import ClassVar, NamedTuple

from autograder.sheets.marks_sheet import MarksSheet

# Gives the start of the text of a file in a download, by its path there.
ReadText = Callable[[str], str]


class Named(NamedTuple):
    """What a file's name says. `file` is its own name, or empty for a receipt."""

    lms: str
    lms_id: str
    name: str
    prefix: str
    file: str
    order: int = 0
    late: bool = False
    local_time: datetime | None = None


class Lms:
    """How an LMS names the files in its download."""

    # The LMS with the most particular names is asked first.
    order: ClassVar[int] = 0
    # Does a student's id stay the same from one assignment to the next?
    ids_last: ClassVar[bool] = True
    # Does the download say of every late hand-in that it is late?
    flags_late_work: ClassVar[bool] = False
    # The labels, `folded`, of the rows in its sheet that are no student's.
    other_rows: ClassVar[tuple[str, ...]] = ()

    def read_names(
        self, paths: Collection[str], known_ids: Collection[str], read: ReadText
    ) -> dict[str, Named]:
        """Those of `paths` that this LMS named."""
        raise NotImplementedError

    def attempts(self, paths: list[str], named: Mapping[str, Named]) -> list[list[str]]:
        """Split the files that one student handed in at one time into attempts, oldest first."""
        return [paths]

    def feedback_name(self, prefix: str) -> str:
        """The name under which the LMS finds whose feedback page it is given."""
        return f"{prefix}feedback.html"


class LmsWithSheet(Lms):
    """An LMS that takes marks back in a sheet."""

    def read_sheet(
        self, path: Path, assignment: str, heading: str, out_of: float | None
    ) -> MarksSheet:
        """`heading` and `out_of` settle the column and the maximum, where they are given."""
        raise NotImplementedError

    def new_sheet(self, title: str, names: Mapping[str, str], maximum: float) -> MarksSheet:
        """The least that the LMS takes, in English. `names` are by the LMS's id."""
        raise NotImplementedError

    def times_handed_in(self, marks: MarksSheet) -> dict[str, str]:
        """The text of each row's time of handing in, where the sheet has one."""
        return {}
