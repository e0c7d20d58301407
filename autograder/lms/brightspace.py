"""Brightspace: `<user>-<assignment> - <name> - <time>` for each attempt, and the grades' export."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path

from autograder.course.clock import read_local_time
from autograder.errors import BoneyardError
from autograder.lms.sheet import Sheet, as_text, folded
from autograder.lms.system import (
    LmsWithSheet,
    MarksSheet,
    Named,
    ReadText,
    assignment_column,
    maximum_in,
    order_of,
)
from autograder.lms.who import Who

_NAME = re.compile(
    r"(?s)((\d+)-\d+ - ([^/]+?) - ((?:(?! - )[^/])*?\d{4}(?:(?! - )[^/])*?\s)"
    r"(\d\d?)[:_h]?(\d\d)(\s*[AaPp]\.?[Mm]\.?)?(?:/| - ))(.+)"
)
_ITEM = re.compile(r"(?is)(.*?)\s+Points Grade\s*(?:<.*>)?\s*")
_GRADE = re.compile(r"(?i)\b(Grade|Symbol|Numerator|Denominator)\s*(<.*>)?\s*$")
_IDS = ("orgdefinedid", "username")


class Brightspace(LmsWithSheet):
    numbers_people = True
    ids_on_rosters = False
    own_files = ("index.html",)
    steps = "In Brightspace, import the sheet under Grades, and add the zip as feedback files."

    def read_names(
        self, paths: Collection[str], known_ids: Collection[str], read: ReadText
    ) -> dict[str, Named]:
        return {
            path: _named(found, known_ids) for path in paths if (found := _NAME.fullmatch(path))
        }

    def read_sheet(
        self, path: Path, assignment: str, heading: str, out_of: float | None
    ) -> MarksSheet:
        sheet = Sheet.read(path, _is_header, "`OrgDefinedId` or `Username`")
        column = assignment_column(sheet, _ITEM, assignment, heading)
        most = re.search(r"(?i)Max\s*Points:\s*([\d.,]*\d)", sheet.header[column])
        marks = MarksSheet(sheet, column, *maximum_in(most[1] if most else "", sheet, out_of))
        marks.leave_out(_GRADE.search)
        for number, row in sheet.body():
            ids = sheet.ids(row, _IDS)
            name = f"{sheet.cell(row, 'firstname')} {sheet.cell(row, 'lastname')}".strip()
            if ids:
                marks.add(number, row, Who("brightspace", "", name, sheet.cell(row, "email"), ids))
        return marks

    def new_sheet(self, title: str, people: Mapping[str, Who], maximum: float) -> MarksSheet:
        header = ["OrgDefinedId", f"{as_text(title)} Points Grade", "End-of-Line Indicator"]
        rows = {key: [f"#{w.other_ids[0]}", "", "#"] for key, w in people.items() if w.other_ids}
        return MarksSheet(Sheet("the new sheet", [header]), 1, maximum, ".", rows, kept=[0, 1, 2])


def _named(found: re.Match[str], known_ids: Collection[str]) -> Named:
    prefix, user, name, day, hour, minute, half, file = found.groups("")
    try:
        # The time has no colon, so 120 is 1:20.
        when = read_local_time(f"{day} {hour}:{minute}{half}", "")
    except BoneyardError as error:
        raise BoneyardError(
            f"The time in {prefix!r} is needed, to tell which attempt is the latest. {error} "
            "Set Brightspace to English dates, and download again."
        ) from None
    # Some sites put the login before the name.
    login, _, rest = name.partition(" ")
    if " - " in name:
        # A group's name, and then the member who handed in.
        who = Who("brightspace", user, name.rpartition(" - ")[0])
    elif " " in rest and (login in known_ids or any(map(str.isdigit, login))):
        who = Who("brightspace", user, rest, other_ids=(login,))
    else:
        who = Who("brightspace", user, name)
    return Named(who, prefix, file, order_of(when), time=str(when))


def _is_header(row: list[str], below: list[list[str]]) -> bool:
    return len(row) > 1 and any(folded(cell) in _IDS for cell in row)
