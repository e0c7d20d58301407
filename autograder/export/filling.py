"""Fills in the instructor's own sheet, and changes no other cell."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from autograder.export.plain_csv import as_text
from autograder.intake.attempts import Attempt
from autograder.results import Standing
from autograder.sheets.marks_sheet import MarksSheet
from autograder.sheets.table import Sheet


@dataclass
class Filled:
    """`left` says, for each student or row that got no mark, why not."""

    count: int = 0
    left: list[tuple[str, str]] = field(default_factory=list)


def match_rows(
    marks: MarksSheet, lms: str, attempts: Mapping[str, Attempt | None], emails: Mapping[str, str]
) -> dict[str, str]:
    """Each student's row, by ids alone. `attempts` has every student, with a hand-in or not."""
    rows = {
        student: attempt.lms_id
        for student, attempt in attempts.items()
        if attempt and attempt.lms == lms and attempt.lms_id in marks.rows
    }
    free = marks.rows.keys() - rows.values()
    keys: dict[str, set[str]] = {}
    for lms_id in free:
        for each in filter(None, [lms_id, *marks.aliases[lms_id]]):
            # A spreadsheet drops an id's leading zeros.
            keys.setdefault(each.casefold().lstrip("0"), set()).add(lms_id)
    claims: dict[str, list[str]] = {}
    for student in attempts.keys() - rows.keys():
        mine = filter(None, [student, emails.get(student)])
        found = {row for each in mine for row in keys.get(each.casefold().lstrip("0"), ())}
        if len(found) == 1:
            claims.setdefault(found.pop(), []).append(student)
    return rows | {students[0]: row for row, students in claims.items() if len(students) == 1}


def fill(marks: MarksSheet, standings: Sequence[Standing], rows: Mapping[str, str]) -> Filled:
    filled = Filled()
    for each in standings:
        who = f"{each.name} ({each.student})" if each.name else each.student
        if each.student not in rows:
            if each.status != "missing":
                filled.left.append((who, f"has no row of their own in {marks.sheet.name}"))
            continue
        row = marks.rows[rows[each.student]]
        old = row[marks.column].strip()
        if old.upper() == "EX":
            filled.left.append((who, "excused, and left as EX"))
        elif each.total is None:
            filled.left.append((who, each.status + (f"; the sheet's own {old} stays" * bool(old))))
        else:
            share = max(0.0, each.total / each.possible) if each.possible else 0.0
            mark = marks.maximum * (min(1.0, share) if marks.is_capped else share)
            row[marks.column] = f"{mark:.2f}".replace(".", marks.decimal)
            filled.count += 1
    for lms_id in marks.rows.keys() - rows.values():
        label = " ".join(cell.strip() for cell in marks.rows[lms_id][:2])
        filled.left.append((label, "missing"))
    filled.left.sort()
    return filled


def new_sheet(
    lms: str, assignment: str, ids: Mapping[str, str], standings: Sequence[Standing], maximum: float
) -> MarksSheet:
    """The least that the LMS takes, in English, for an instructor who has no download."""
    if lms == "canvas":
        header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", assignment]
        top = [header, ["    Points Possible", "", "", "", "", f"{maximum:.2f}"]]
        rows = {
            ids[s.student]: [as_text(s.name), as_text(ids[s.student]), "", "", "", ""]
            for s in standings
        }
    else:
        top = [["Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)"]]
        rows = {
            ids[s.student]: [
                f"Participant {ids[s.student]}",
                as_text(s.name),
                "",
                f"{maximum:.2f}",
                "-",
            ]
            for s in standings
        }
    sheet = Sheet("the new sheet", [*top, *rows.values()])
    return MarksSheet(
        sheet, 5 if lms == "canvas" else 2, maximum, ".", rows, is_capped=lms == "moodle"
    )
