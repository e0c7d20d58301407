"""The marks with their reasons, for another program to read."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from autograder.folder.assignment import Assignment, role_of
from autograder.folder.results import Standing
from autograder.folder.students import written_id
from tabletop.notebooks import id_of


def marks_json(assignment: Assignment, standings: Sequence[Standing]) -> bytes:
    students = [
        {
            "student": written_id(each.student),
            "name": each.name,
            "status": each.status,
            "total": _figure(each.total),
            "out_of": _figure(each.possible),
            "late_penalty": None if each.total is None else _figure(each.penalty),
            "notes": [*each.attention, *each.notes],
            "checks": list(_checks(assignment, each)),
        }
        for each in standings
    ]
    return msgspec.json.format(msgspec.json.encode(students)) + b"\n"


def _checks(assignment: Assignment, standing: Standing) -> Iterator[dict[str, Any]]:
    """Every cell that has a mark. One that lost nothing has no mistake."""
    marks = {(mark.notebook, mark.cell): mark for mark in standing.marks}
    verdicts = standing.result.verdicts if standing.result else {}
    for lesson, cell, points in assignment.marked_cells():
        mark = marks.get((lesson.name, id_of(cell)))
        lost_marks = mark and (mark.earned or 0) - mark.extra_credit < points
        verdict = verdicts.get(lesson.name, {}).get(id_of(cell)) if lost_marks else None
        yield {
            "id": id_of(cell),
            "lesson": lesson.name,
            "written": role_of(cell) != "test",
            "score": _figure(mark.earned) if mark and not standing.attention else None,
            "out_of": _figure(points),
            "mistake": verdict.cause if verdict else None,
            "lines": verdict.lines if verdict else [],
            "proved": verdict.proved if verdict else False,
            "comment": mark.comment if mark else "",
        }


def _figure(value: float | None) -> float | None:
    if value is None:
        return None
    return int(value) if value == int(value) else round(value, 2)
