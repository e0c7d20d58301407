"""Canvas: `<name>[_LATE]_<user id>_<attachment id>_<file>`, and the gradebook's export."""

import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path, PurePosixPath

from autograder.course.files import zipped
from autograder.lms.sheet import Sheet, as_text, folded, id_in
from autograder.lms.system import (
    LmsWithSheet,
    MarksSheet,
    Named,
    ReadText,
    assignment_column,
    maximum_in,
)
from autograder.lms.who import Who

_ANONYMOUS = re.compile(r"(?s)((LATE_)?(anon_[A-Za-z0-9]+)_(?:(\d+)_)?)(.+)")
_IDS = re.compile(r"(?:^|_)(?=([1-9]\d*)_(?:([1-9]\d*)_.|(?:text|link)\.html$))")
_LATE = ("_LATE", "_late")
_DATE = re.compile(r"20\d\d_([1-9]|1[0-2])_\d\d?(?!\d)")
_ASSIGNMENT = re.compile(r"(?s)(.*?)[\s_]*[(（]\d+[)）]\s*")
_SIS_IDS = ("sisuserid", "sisloginid")
_WHO = ("student", "lastname", "firstname", "id", *_SIS_IDS, "section")


def as_zip(page: bytes) -> bytes:
    return zipped({"feedback.html": page})


def as_notebook(page: bytes) -> bytes:
    """One cell, whose output is the page."""
    from nbformat import v4

    shown = v4.new_output("display_data", {"text/html": page.decode()})
    cell = v4.new_code_cell("# Your feedback", id="feedback", outputs=[shown])
    return str(v4.writes(v4.new_notebook(cells=[cell]), split_lines=False)).encode()


_CARRIERS: dict[str, Callable[[bytes], bytes]] = {
    ".html": bytes,
    ".zip": as_zip,
    ".ipynb": as_notebook,
}


class Canvas(LmsWithSheet):
    numbers_people = True
    flags_late_work = True
    gives_current_attempts = True
    excused = "EX"
    on_late_marks = (
        "These marks allow for lateness already. If the course has a late policy in Canvas, it "
        "will charge them a second time: turn it off before you import the sheet."
    )
    steps = "In Canvas, import the sheet in Grades, and give the zip to Re-Upload Submissions."

    def read_names(
        self, paths: Collection[str], known_ids: Collection[str], read: ReadText
    ) -> dict[str, Named]:
        return {path: named for path in paths if (named := _named(path, known_ids))}

    def carrier(self, files: Collection[str]) -> str:
        fit = (file for kind in _CARRIERS for file in files if file.lower().endswith(kind))
        return next(fit, super().carrier(files))

    def feedback_file(
        self, who: Who, prefix: str, carrier: str, page: bytes
    ) -> tuple[str, bytes] | None:
        """Canvas gives the file the name of the student's own, so it must be of the same kind."""
        kind = PurePosixPath(carrier).suffix.lower()
        kind = kind if kind in _CARRIERS else ".html"
        return (f"{prefix}feedback{kind}", _CARRIERS[kind](page)) if prefix else None

    def is_no_student(self, sheet: Sheet, row: list[str]) -> bool:
        """Canvas lists the account behind Student View, whose login is a hash, with no SIS id."""
        name = folded("".join(sheet.cell(row, n) for n in ("student", "lastname", "firstname")))
        login = sheet.cell(row, "sisloginid")
        is_test = re.fullmatch("[0-9a-f]{40}", login) or name in ("studenttest", "teststudent")
        return name == "pointspossible" or bool(is_test and not sheet.cell(row, "sisuserid"))

    def ids_column(self, roster: Sheet) -> int | None:
        is_export = roster.column(*_SIS_IDS) is not None
        return roster.column("canvasid", "canvasuserid", *(["id"] if is_export else []))

    def read_sheet(
        self, path: Path, assignment: str, heading: str, out_of: float | None
    ) -> MarksSheet:
        sheet = Sheet.read(path, _is_header, "`ID` and a column such as `Dominoes (4567)`")
        column = assignment_column(sheet, _ASSIGNMENT, assignment, heading)
        ids = sheet.column("id")
        assert ids is not None
        unnumbered = [row for _, row in sheet.body() if not row[ids].strip()]
        # The label of the points' row may be translated. The posting policy's row has no digits.
        points = [row for row in unnumbered if re.search(r"\d", row[column])][:1]
        marks = MarksSheet(
            sheet, column, *maximum_in(points[0][column] if points else "", sheet, out_of)
        )
        first = min(
            n for n, cell in enumerate(sheet.header) if n == column or _ASSIGNMENT.fullmatch(cell)
        )
        known = [n for n, cell in enumerate(sheet.header) if folded(cell) in _WHO]
        marks.kept, marks.heading_rows = [*sorted({*range(first), *known}), column], points
        for number, row in sheet.body():
            if (lms_id := id_in(row[ids])) and not self.is_no_student(sheet, row):
                others = sheet.ids(row, _SIS_IDS)
                parts = (sheet.cell(row, each) for each in ("student", "firstname", "lastname"))
                who = Who("canvas", lms_id, " ".join(filter(None, parts)), other_ids=others)
                marks.add(number, row, who)
        return marks

    def new_sheet(self, title: str, people: Mapping[str, Who], maximum: float) -> MarksSheet:
        header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", as_text(title)]
        points = ["    Points Possible", "", "", "", "", f"{maximum:.2f}"]
        rows = {
            key: [*map(as_text, (who.name, *ids)), "", "", ""]
            for key, who in people.items()
            if any(ids := (who.lms_id, "" if who.lms_id else next(iter(who.other_ids), "")))
        }
        sheet = Sheet("the new sheet", [header])
        return MarksSheet(sheet, 5, maximum, ".", rows, kept=[*range(6)], heading_rows=[points])


def _named(path: str, known_ids: Collection[str]) -> Named | None:
    head, slash, inside = path.partition("/")
    if found := _ANONYMOUS.fullmatch(head):
        file, order = found[5] + slash + inside, int(found[4] or 0)
        return Named(Who("canvas", found[3]), found[1], file, order, bool(found[2]))

    def likelihood(split: re.Match[str]) -> tuple[bool, ...]:
        """Names and files' names may hold numbers too."""
        is_long = len(split[1]) > 2 and len(split[2] or "text") > 2
        return head[: split.start()].endswith(_LATE), split[1] in known_ids, is_long

    splits = [each for each in _IDS.finditer(head) if not _DATE.match(head, each.end())]
    if not splits or (slash and not head.lower().endswith(".zip")):
        return None
    split = max(splits, key=likelihood)
    name, user, attachment = head[: split.start()], split[1], split[2] or ""
    prefix = f"{head[: split.end()]}{user}_{attachment and attachment + '_'}"
    late = name == "LATE" or name.endswith(_LATE)
    name = name[: -len("LATE")].rstrip("_") if late else name
    return Named(Who("canvas", user, name), prefix, path[len(prefix) :], int(attachment or 0), late)


def _is_header(row: list[str], below: list[list[str]]) -> bool:
    return len(row) > 2 and "id" in map(folded, row)
