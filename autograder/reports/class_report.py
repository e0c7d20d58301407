"""Writes the class report: how it went, and what to teach again."""

import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.ledger.database import Ledger
from autograder.ledger.standing import Standing
from autograder.reports.exports import write_export
from autograder.reports.html import page
from tabletop.verdicts.checks import exercise_of
from tabletop.verdicts.model import Verdict

# For each student: each verdict, after its lesson and its cell.
Verdicts = Mapping[str, Sequence[tuple[str, str, Verdict]]]
_BANDS = 10
_COMMONEST = 10
_LEADERS = 20


@dataclass
class Spread:
    """`bands` count the students in each tenth of the marks."""

    bands: list[int]
    median: float
    possible: float


def write_report(
    ledger: Ledger, name: str, hide_names: bool = False, path: Path | None = None
) -> Path:
    standings = ledger.standings(name)
    counted = [each for each in standings if each.status in ("graded", "waiting for manual marks")]
    verdicts = {each.student: ledger.result(each.examined).all_verdicts() for each in counted}
    content = page(
        "report.html",
        assignment=name,
        standings=standings,
        counted=len(counted),
        hide_names=hide_names,
        spread=_spread(counted),
        rates=_pass_rates(counted, verdicts),
        mistakes=_mistakes(counted, verdicts),
        waiting=_waiting(counted),
        boards=_leaderboards(counted, verdicts),
    )
    kind = "report-no-names" if hide_names else "report"
    path = path or ledger.course.exported(f"{name}-{kind}.html")
    write_export(ledger, path, content, [] if hide_names else [e.student for e in standings])
    return path


def _spread(counted: Sequence[Standing]) -> Spread | None:
    if not counted or not counted[0].possible:
        return None
    possible, bands = counted[0].possible, [0] * _BANDS
    for each in counted:
        bands[max(0, min(_BANDS - 1, int(_BANDS * each.so_far / possible)))] += 1
    return Spread(bands, statistics.median(each.so_far for each in counted), possible)


def _pass_rates(
    counted: Sequence[Standing], verdicts: Verdicts
) -> dict[str, list[tuple[str, float]]]:
    """For each exercise: each test cell's title, and the share of students with all its marks."""
    passes: dict[tuple[str, str, str], list[bool]] = defaultdict(list)
    titles: dict[tuple[str, str], str] = {}
    for each in counted:
        for mark in each.marks:
            if mark.cell.role == "test":
                passed = (mark.earned or 0) - mark.extra_credit >= (mark.cell.points or 0)
                passes[mark.cell.exercise, mark.cell.lesson, mark.cell.id].append(passed)
        titles |= {
            (lesson, cell): verdict.title for lesson, cell, verdict in verdicts[each.student]
        }
    rates = defaultdict(list)
    for (exercise, lesson, cell), results in passes.items():
        rates[exercise].append((titles.get((lesson, cell), cell), statistics.fmean(results)))
    return rates


def _waiting(counted: Sequence[Standing]) -> dict[tuple[str, str], list[Standing]]:
    """Who has no mark yet, by lesson and cell."""
    waiting: dict[tuple[str, str], list[Standing]] = {}
    for each in counted:
        for mark in each.marks:
            students = waiting.setdefault((mark.cell.lesson, mark.cell.id), [])
            if mark.is_waiting:
                students.append(each)
    return {cell: students for cell, students in waiting.items() if students}


def _mistakes(counted: Sequence[Standing], verdicts: Verdicts) -> list[tuple[int, str, Verdict]]:
    """How many students made each mistake, with its lesson and the shortest example."""
    cells = (mark.cell for each in counted[:1] for mark in each.marks)
    exercises = {(cell.lesson, cell.id): cell.exercise for cell in cells}
    makers: dict[tuple[str, str, str], dict[str, Verdict]] = defaultdict(dict)
    for student, theirs in verdicts.items():
        for lesson, cell, verdict in theirs:
            if verdict.mistake:
                makers[lesson, exercises.get((lesson, cell), ""), verdict.mistake.id].setdefault(
                    student, verdict
                )
    ranked = sorted(makers.items(), key=lambda item: (-len(item[1]), item[0]))[:_COMMONEST]
    return [(len(who), key[0], min(who.values(), key=_length)) for key, who in ranked]


def _leaderboards(
    counted: Sequence[Standing], verdicts: Verdicts
) -> dict[str, list[tuple[int, float, Standing]]]:
    """For each exercise that is measured: rank, figure and student, by its hardest check."""
    boards: dict[str, dict[str, Any]] = defaultdict(dict)
    for each in counted:
        last = {exercise_of(verdict.check): verdict for _, _, verdict in verdicts[each.student]}
        for exercise, verdict in last.items():
            if verdict.figure is not None:
                boards[exercise][each.student] = round(verdict.figure, 6), each
    return {
        exercise: [
            (1 + sum(other > figure for other, _ in board.values()), figure, each)
            for figure, each in sorted(board.values(), key=lambda row: -row[0])[:_LEADERS]
        ]
        for exercise, board in boards.items()
    }


def _length(verdict: Verdict) -> int:
    return len(verdict.failure.scenario) if verdict.failure else 0
