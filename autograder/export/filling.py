"""Fills in the instructor's own sheet, and changes no other cell."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from autograder.folder.results import Standing
from autograder.intake.lms_sheets import MatchedSheet


@dataclass
class Filled:
    """`left` says, for each student or row that got no mark, why not."""

    count: int = 0
    left: list[tuple[str, str]] = field(default_factory=list)


def fill(sheet: MatchedSheet, standings: Sequence[Standing]) -> Filled:
    marks, rows = sheet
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
            why = f"{each.status}; the sheet's own {old} stays" if old else each.status
            filled.left.append((who, why))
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
