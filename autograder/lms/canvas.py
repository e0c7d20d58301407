"""Canvas: `<name>[_LATE]_<user id>_<attachment id>_<file>`, and the gradebook's export."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path

from autograder.errors import BoneyardError
from autograder.lms._base import LmsWithSheet, Named, ReadText
from autograder.sheets.marks_sheet import MarksSheet, maximum_in, named_column
from autograder.sheets.sheet import Sheet, as_text, folded, id_in

_ANONYMOUS = re.compile(r"(?s)((LATE_)?(anon_[A-Za-z0-9]+)_(?:(\d+)_)?)(.+)")
_IDS = re.compile(r"(?:^|_)(?=([1-9]\d*)_(?:([1-9]\d*)_.|(?:text|link)\.html$))")
_ASSIGNMENT = re.compile(r"(?s)(.*?)[\s_]*[(（]\d+[)）]\s*")


class Canvas(LmsWithSheet):
    order = 2
    flags_late_work = True
    other_rows = ("pointspossible",)

    def read_names(
        self, paths: Collection[str], known_ids: Collection[str], read: ReadText
    ) -> dict[str, Named]:
        return {path: named for path in paths if (named := _named(path, known_ids))}

    def attempts(self, paths: list[str], named: Mapping[str, Named]) -> list[list[str]]:
        """`x-1.ipynb` with a higher attachment id replaces `x.ipynb`."""
        latest = {re.sub(r"-\d+(\.\w+)$", r"\1", named[path].file): path for path in paths}
        earlier = [path for path in paths if path not in latest.values()]
        return [each for each in (earlier, [path for path in paths if path not in earlier]) if each]

    def read_sheet(
        self, path: Path, assignment: str, heading: str, out_of: float | None
    ) -> MarksSheet:
        sheet = Sheet.read(path, _is_header, "`ID` and a column such as `Dominoes (4567)`")
        column = _column(sheet, assignment, heading)
        ids = sheet.column("id")
        assert ids is not None
        others = [
            each for each in map(sheet.column, ("sisuserid", "sisloginid")) if each is not None
        ]
        unnumbered = [row for _, row in sheet.body() if not row[ids].strip()]
        # The label of the points' row may be translated. The posting policy's row has no digits.
        points = next((row[column] for row in unnumbered if re.search(r"\d", row[column])), "")
        marks = MarksSheet(sheet, column, *maximum_in(points, sheet, out_of))
        for number, row in sheet.body():
            if lms_id := id_in(row[ids]):
                marks.add(number, lms_id, row)
                marks.aliases[lms_id] = [id_in(row[each]) for each in others]
        return marks

    def new_sheet(self, title: str, names: Mapping[str, str], maximum: float) -> MarksSheet:
        header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", title]
        points = ["    Points Possible", "", "", "", "", f"{maximum:.2f}"]
        rows = {key: [as_text(name), as_text(key), "", "", "", ""] for key, name in names.items()}
        sheet = Sheet("the new sheet", [header, points, *rows.values()])
        return MarksSheet(sheet, 5, maximum, ".", rows)


def _named(path: str, known_ids: Collection[str]) -> Named | None:
    head, slash, inside = path.partition("/")
    if found := _ANONYMOUS.fullmatch(head):
        file, order = found[5] + slash + inside, int(found[4] or 0)
        return Named("canvas", found[3], "", found[1], file, order, bool(found[2]))

    def likelihood(split: re.Match[str]) -> tuple[bool, ...]:
        """Names and files' names may hold numbers too."""
        is_long = len(split[1]) > 2 and len(split[2] or "text") > 2
        return head[: split.start()].endswith("_LATE"), split[1] in known_ids, is_long

    splits = list(_IDS.finditer(head))
    if not splits or (slash and not head.lower().endswith(".zip")):
        return None
    split = max(splits, key=likelihood)
    name, user, attachment = head[: split.start()], split[1], split[2] or ""
    prefix = f"{head[: split.end()]}{user}_{attachment and attachment + '_'}"
    late = name == "LATE" or name.endswith("_LATE")
    name = name.removesuffix("LATE").rstrip("_") if late else name
    return Named("canvas", user, name, prefix, path[len(prefix) :], int(attachment or 0), late)


def _is_header(row: list[str], below: list[list[str]]) -> bool:
    return len(row) > 2 and "id" in map(folded, row)


def _column(sheet: Sheet, assignment: str, heading: str) -> int:
    titles = {
        n: folded(title[1])
        for n, cell in enumerate(sheet.header)
        if (title := _ASSIGNMENT.fullmatch(cell))
    }
    wanted = folded(heading or assignment)
    exact = [n for n, title in titles.items() if title == wanted]
    if heading and len(exact) != 1:
        return named_column(sheet, heading)
    words = {n: map(folded, re.split(r"[\W_]+", sheet.header[n])) for n in titles}
    found = exact or [n for n in titles if wanted in words[n]]
    if len(found) != 1:
        choices = ", ".join(repr(sheet.header[n]) for n in found or titles) or "it has none yet"
        raise BoneyardError(
            f"It is not clear which column of {sheet.name} is for {assignment}. "
            f"Name one with --column: {choices}."
        )
    return found[0]


LMS = Canvas()
