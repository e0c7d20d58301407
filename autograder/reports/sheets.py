"""The marks as files: a plain sheet, an LMS's sheet, JSON, and the term's totals.

An unfinished mark is left blank, and is never a 0.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec

from autograder.intake.lms_sheets import MatchedSheet
from autograder.ledger.database import Ledger
from autograder.ledger.standing import Standing
from autograder.ledger.totals import Term
from autograder.lms.sheet import plain_csv
from autograder.lms.who import Who, written_id

Row = list[str | float | None]
# The roster's ids that the totals carry, by their heading.
_FOR_THE_REGISTRY = {"sis_id": "sisuserid", "section": "section"}


@dataclass
class Filled:
    """`left` says, for each student or row that got no mark, why not."""

    content: bytes = b""
    written: list[Standing] = field(default_factory=list)
    left: list[tuple[str, str]] = field(default_factory=list)


def marks_csv(ledger: Ledger, name: str, everyone: Sequence[Standing]) -> Filled:
    """With a column for each exercise. Blackboard takes it as it is, by its `Username`."""
    cells = ledger.release(name).cells.values()
    exercises = list(dict.fromkeys(cell.exercise for cell in cells if cell.points is not None))
    uploads = (e.attempt.upload for e in everyone if e.attempt)
    more: dict[str, dict[str, Any]] = {}
    if any(each.adjustments for each in everyone):
        more["adjustment"] = {each.student: each.adjustment or None for each in everyone}
    if any(upload.lms == "blackboard" for upload in uploads):
        more["Username"] = {each.student: _username(ledger, each) for each in everyone}
    headings = ["student", "name", "status", *exercises, "late_penalty", "total", "out_of", "notes"]
    rows: list[Row] = [[*headings, *more]]
    for each in everyone:
        penalty = None if each.total is None else each.penalty
        rows.append(
            [
                *(written_id(each.student), each.name, each.status),
                *map(each.earned_in, exercises),
                *(penalty, each.total, each.possible, " ".join(each.reasons)),
                *(column[each.student] for column in more.values()),
            ]
        )
    left = [(written_id(each.student), str(each.status)) for each in everyone if each.total is None]
    return Filled(plain_csv(rows), [each for each in everyone if each.total is not None], left)


def _username(ledger: Ledger, it: Standing) -> str:
    sent, person = it.attempt and it.attempt.upload, ledger.record.people.get(it.student)
    from_download = sent.lms_id if sent and sent.lms == "blackboard" else ""
    return from_download or (person and person.ids.get("blackboard")) or written_id(it.student)


def fill(sheet: MatchedSheet, everyone: Sequence[Standing], no_row: str, excused: str) -> Filled:
    """`no_row` is the reason for a student with work but no row. `excused` is the LMS's sign."""
    marks, rows, _ = sheet
    filled, marked = Filled(), set()
    for each in everyone:
        who = str(Who(lms_id=written_id(each.student), name=each.name))
        if each.student not in rows:
            filled.left += [] if each.status == "missing" else [(who, no_row)]
            continue
        row = marks.rows[rows[each.student]]
        old = row[marks.column].strip()
        if each.status == "excused" and excused and old.upper() != excused:
            row[marks.column] = excused
            marked.add(rows[each.student])
            filled.left.append((who, f"excused, and written as {excused}"))
        elif each.total is None:
            why = f"{each.status}; the sheet's own {old} stays" if old else each.status
            filled.left.append((who, why))
        else:
            share = max(0.0, each.total / each.possible) if each.possible else 0.0
            mark = marks.maximum * (min(1.0, share) if marks.is_capped else share)
            row[marks.column] = f"{mark:.2f}".replace(".", marks.decimal)
            marked.add(rows[each.student])
            filled.written.append(each)
    filled.left += [(str(marks.people[k]), "missing") for k in marks.people.keys() - rows.values()]
    filled.left.sort()
    filled.content = marks.content(marked)
    return filled


def totals_csv(ledger: Ledger, term: Term) -> bytes:
    people, names = ledger.record.people, ledger.record.name_of
    ids = {h: k for h, k in _FOR_THE_REGISTRY.items() if any(k in p.ids for p in people.values())}
    rows: list[Row] = [["student", "name", *term.possible, "total", "out_of", "notes", *ids]]
    for it in term.totals:
        marks = ("excused" if s.status == "excused" else s.total for s in it.standings.values())
        known = people[it.student].ids if it.student in people else {}
        who, sums = (written_id(it.student), names(it.student)), (it.total, it.out_of)
        rows.append([*who, *marks, *sums, " ".join(it.notes), *map(known.get, ids.values())])
    return plain_csv(rows)


def marks_json(ledger: Ledger, name: str, everyone: Sequence[Standing]) -> bytes:
    """The marks with their reasons, for another program to read."""
    students = [
        {
            "student": written_id(each.student),
            "name": each.name,
            "status": each.status,
            "total": _figure(each.total),
            "out_of": _figure(each.possible),
            "late_penalty": None if each.total is None else _figure(each.penalty),
            "adjustment": _figure(each.adjustment),
            "notes": each.reasons,
            "checks": list(_checks(ledger, name, each)),
        }
        for each in everyone
    ]
    return msgspec.json.format(msgspec.json.encode(students)) + b"\n"


def _checks(ledger: Ledger, name: str, standing: Standing) -> Iterator[dict[str, Any]]:
    """Every cell that has a mark. One that lost nothing has no mistake."""
    marks = {mark.cell.key: mark for mark in standing.marks}
    verdicts = ledger.result(standing.examined).verdicts
    is_shown = not standing.attention and standing.status != "excused"
    for cell in ledger.release(name).cells.values():
        if cell.points is None:
            continue
        mark = marks.get(cell.key)
        lost_marks = mark and (mark.earned or 0) - mark.extra_credit < cell.points
        verdict = verdicts.get(cell.lesson, {}).get(cell.id) if lost_marks else None
        yield {
            "id": cell.id,
            "lesson": cell.lesson,
            "written": cell.role != "test",
            "score": _figure(mark.earned) if mark and is_shown else None,
            "out_of": _figure(cell.points),
            "mistake": verdict.cause if verdict else None,
            "lines": verdict.lines if verdict else [],
            "proved": verdict.proved if verdict else False,
            "comment": mark.comment if mark else "",
        }


def _figure(value: float | None) -> float | None:
    if value is None:
        return None
    return int(value) if value == int(value) else round(value, 2)
