"""Fills in the instructor's own sheet, and changes no other cell."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from autograder.folder.results import Standing
from autograder.folder.students import written_id
from autograder.intake.lms_sheets import MatchedSheet
from autograder.sheets.who import Who


@dataclass
class Filled:
    """`left` says, for each student or row that got no mark, why not."""

    written: list[Standing] = field(default_factory=list)
    left: list[tuple[str, str]] = field(default_factory=list)


def fill(sheet: MatchedSheet, standings: Sequence[Standing], no_row: str) -> Filled:
    """`no_row` is the reason given for a student who has work, but no row."""
    marks, rows, _ = sheet
    filled = Filled()
    for each in standings:
        who = str(Who(lms_id=written_id(each.student), name=each.name))
        if each.student not in rows:
            if each.status != "missing":
                filled.left.append((who, no_row))
            continue
        row = marks.rows[rows[each.student]]
        old = row[marks.column].strip()
        if old.upper() == "EX":
            filled.left.append((who, "excused, and left as EX"))
        elif each.total is None:
            why = f"{each.status}; the sheet's own {old} stays" if old else each.status
            filled.left.append((who, why))
        else:
            share = max(0.0, each.total / each.possible) if each.possible else 0.0
            mark = marks.maximum * (min(1.0, share) if marks.is_capped else share)
            row[marks.column] = f"{mark:.2f}".replace(".", marks.decimal)
            filled.written.append(each)
    filled.left += [
        (str(marks.people[key]), "missing") for key in marks.people.keys() - rows.values()
    ]
    filled.left.sort()
    return filled
