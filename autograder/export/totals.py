"""The term's totals. A student with any mark unfinished has no total."""

import codecs
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from nbgrader.api import Gradebook
from traitlets import Dict, Float, Unicode
from traitlets.config import Configurable

from autograder.errors import BoneyardError
from autograder.folder.course import Course
from autograder.folder.released import read_assignment
from autograder.folder.results import MarkStatus
from autograder.folder.students import written_id
from autograder.grading.standings import standings
from autograder.marking.rescoring import follow_rubrics
from autograder.pages.rendering import number
from autograder.sheets.sheet import Sheet, as_text


class Totals(Configurable):
    weights = Dict(
        key_trait=Unicode(),
        value_trait=Float(min=0),
        help="What each assignment is worth in the term. With none, marks are added as they are.",
    ).tag(config=True)


class _Entry(NamedTuple):
    status: MarkStatus = "missing"
    mark: float | None = None
    reasons: tuple[str, ...] = ()


@dataclass
class TotalsRow:
    """`notes` say why there is no total, and what was counted as 0."""

    student: str
    name: str
    entries: dict[str, _Entry] = field(default_factory=dict)
    total: float | None = None
    notes: list[str] = field(default_factory=list)


@dataclass
class Term:
    """`possible` has each assignment that is shown, and `weights` each that counts."""

    possible: dict[str, float]
    weights: dict[str, float]
    rows: list[TotalsRow]

    def sheet(self) -> bytes:
        shown, out_of = list(self.possible), sum(self.weights.values())
        table = [["student", "name", *map(as_text, shown), "total", "out_of", "notes"]]
        for row in self.rows:
            figures = [*(row.entries[name].mark for name in shown), row.total, out_of]
            cells = ("" if figure is None else number(figure) for figure in figures)
            notes = as_text(" ".join(row.notes))
            table.append([as_text(row.student), as_text(row.name), *cells, notes])
        return Sheet("", table, mark=codecs.BOM_UTF8).content()


def add_up(course: Course, book: Gradebook, missing_as_zero: bool = False) -> Term:
    """With no weights, every assignment that has a hand-in counts, for its own points."""
    given = _weights(course)
    names = [a for a in course.assignments() if a in given or course.students_with_work(a)]
    if not names:
        raise BoneyardError("Nothing has been handed in yet. Run `boneyard grade` first.")
    possible: dict[str, float] = {}
    rows: dict[str, TotalsRow] = {}
    for name in names:
        assignment = read_assignment(course, name, book)
        follow_rubrics(course, assignment, book)
        possible[name] = assignment.possible
        for each in standings(course, assignment, book):
            row = rows.setdefault(each.student, TotalsRow(written_id(each.student), ""))
            row.name = row.name or each.name
            row.entries[name] = _Entry(each.status, each.total, each.attention)
    weights = {name: weight for name in names if (weight := (given or possible).get(name))}
    if worthless := [name for name in weights if not possible[name]]:
        raise BoneyardError(f"{worthless[0]} has no points. Take it out of c.Totals.weights.")
    for row in rows.values():
        row.entries = {name: row.entries.get(name, _Entry()) for name in names}
        _total(row, {name: weights[name] / possible[name] for name in weights}, missing_as_zero)
    return Term(possible, weights, [rows[student] for student in sorted(rows)])


def _total(row: TotalsRow, worth_of_a_point: Mapping[str, float], missing_as_zero: bool) -> None:
    parts = []
    for name, worth in worth_of_a_point.items():
        status, mark, reasons = row.entries[name]
        if mark is not None:
            parts.append(mark * worth)
        elif status == "missing" and missing_as_zero:
            parts.append(0.0)
            row.notes.append(f"{name}: missing, and counted as 0.")
        else:
            row.notes.append(" ".join([f"{name}: {status}.", *reasons]))
    row.total = math.fsum(parts) if len(parts) == len(worth_of_a_point) else None


def _weights(course: Course) -> dict[str, float]:
    weights: dict[str, float] = Totals(config=course.config).weights
    if unknown := weights.keys() - set(course.assignments()):
        raise BoneyardError(
            f"c.Totals.weights names {', '.join(sorted(unknown))}, but the assignments are "
            f"{', '.join(course.assignments())}. Correct it in {course.settings_file}."
        )
    if weights and not 0 < sum(weights.values()) < math.inf:
        raise BoneyardError(
            f"c.Totals.weights must add up to more than 0. Correct it in {course.settings_file}."
        )
    return weights
