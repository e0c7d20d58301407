"""Blackboard: `<assignment>_<user>_attempt_<time>_<file>`, with a receipt for each attempt."""

import re
from collections.abc import Collection, Mapping
from datetime import datetime
from os.path import commonprefix
from pathlib import Path

from autograder.errors import BoneyardError
from autograder.lms.sheet import Sheet, as_text, folded, id_in
from autograder.lms.system import (
    RECEIPT,
    LmsWithSheet,
    MarksSheet,
    Named,
    ReadText,
    assignment_column,
    maximum_in,
    order_of,
)
from autograder.lms.who import Who

_NAME = re.compile(r"(?s)(([^/]+)_attempt_(\d{4}(?:-\d\d){5}))(?:_(.+)|\.txt)")
_RECEIPT_ZONE = re.compile(r"(?m)^[^:\n]+:.*\d:\d\d.* ([A-Z]{3,4})\s*$")
_COLUMN = re.compile(r"(?s)(.*?)\s*(?:\[.*\])?\s*\|\s*\d+\s*")
_USERNAME = ("username", "benutzername", "nomdutilisateur", "nombredeusuario", "gebruikersnaam")
_RECEIPT_NAME = re.compile(r"(?m)^[^:\n]+:\s*(.*?)\s*\(([^()\s]+)\)\s*$")


class Blackboard(LmsWithSheet):
    steps = "In Blackboard, upload the sheet in the Grade Center. It takes no zip of feedback."

    def read_names(
        self, paths: Collection[str], known_ids: Collection[str], read: ReadText
    ) -> dict[str, Named]:
        found = {path: match for path in paths if (match := _NAME.fullmatch(path))}
        receipts = {match: read(path) for path, match in found.items() if not match[4]}
        people = {
            match[2]: (person[2], person[1])
            for match, text in receipts.items()
            if (person := _RECEIPT_NAME.search(text)) and match[2].endswith(f"_{person[2]}")
        }
        # A name's time is on the clock that its receipt names.
        zones = {m[1]: z[1] for m, text in receipts.items() if (z := _RECEIPT_ZONE.search(text))}
        title = _title({match[2] for match in found.values()}, known_ids, people)
        named = {}
        for path, match in found.items():
            try:
                when = datetime.strptime(match[3], "%Y-%m-%d-%H-%M-%S")
            except ValueError:
                continue
            user, name = people.get(match[2], (match[2].removeprefix(title), ""))
            who, file = Who("blackboard", user, name), match[4] or RECEIPT
            time = f"{when} {zones.get(match[1], '')}".strip()
            named[path] = Named(who, f"{match[1]}_", file, order_of(when), time=time)
        return named

    def read_sheet(
        self, path: Path, assignment: str, heading: str, out_of: float | None
    ) -> MarksSheet:
        sheet = Sheet.read(
            path, lambda row, _: bool({*map(folded, row)} & {*_USERNAME}), "`Username`"
        )
        column = assignment_column(sheet, _COLUMN, assignment, heading)
        most = re.search(r"\[[^]:]*:\s*([\d.,]*\d)\s*(\w*)", sheet.header[column])
        if most and most[2] in ("Percentage", "Letter", "Text", "Complete"):
            raise BoneyardError(
                f"{sheet.header[column]} does not take points. In Blackboard, set its primary "
                "display to Score, and download the sheet again."
            )
        marks = MarksSheet(sheet, column, *maximum_in(most[1] if most else "", sheet, out_of))
        marks.leave_out(_COLUMN.fullmatch)
        for number, row in sheet.body():
            if user := id_in(sheet.cell(row, *_USERNAME)):
                name = f"{sheet.cell(row, 'firstname')} {sheet.cell(row, 'lastname')}".strip()
                ids = sheet.ids(row, ["studentid"])
                marks.add(number, row, Who("blackboard", user, name, other_ids=ids))
        return marks

    def new_sheet(self, title: str, people: Mapping[str, Who], maximum: float) -> MarksSheet:
        rows = {key: [as_text(who.lms_id), ""] for key, who in people.items() if who.lms_id}
        sheet = Sheet("the new sheet", [["Username", as_text(title)]])
        return MarksSheet(sheet, 1, maximum, ".", rows, kept=[0, 1])


def _title(
    heads: set[str], known_ids: Collection[str], people: Mapping[str, tuple[str, str]]
) -> str:
    """The `<assignment>_` before each user. Both may hold underscores, so evidence comes first."""
    for head, (user, _) in people.items():
        return head.removesuffix(user)
    shared = commonprefix(sorted(heads))  # noqa: RUF071 (these are not paths)
    cuts = [n + 1 for n, letter in enumerate(shared) if letter == "_"] or [0]
    return shared[: max(cuts, key=lambda n: (sum(head[n:] in known_ids for head in heads), n))]
