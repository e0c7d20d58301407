"""The marks as a plain CSV file, with a column for each exercise."""

import codecs
from collections.abc import Sequence

from autograder.folder.assignment import Assignment
from autograder.folder.results import Standing
from autograder.folder.students import written_id
from autograder.pages.rendering import number
from autograder.sheets.sheet import Sheet, as_text
from tabletop.notebooks import id_of


def marks_csv(assignment: Assignment, standings: Sequence[Standing]) -> bytes:
    cells = assignment.marked_cells()
    exercises = list(dict.fromkeys(lesson.exercise_of[id_of(cell)] for lesson, cell, _ in cells))
    rows = [["student", "name", "status", *exercises, "late_penalty", "total", "out_of", "notes"]]
    for each in standings:
        penalty = None if each.total is None else each.penalty
        figures = [*map(each.earned_in, exercises), penalty, each.total, each.possible]
        rows.append(
            [
                as_text(written_id(each.student)),
                as_text(each.name),
                each.status,
                *("" if figure is None else number(figure) for figure in figures),
                as_text(" ".join([*each.attention, *each.notes])),
            ]
        )
    # Without the mark, Excel misreads accents.
    return Sheet("", rows, mark=codecs.BOM_UTF8).content()
