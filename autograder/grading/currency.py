"""Whether a student's marks still follow from their hand-in and the release as they now stand."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from autograder.folder.assignment import Assignment, points_of, role_of
from autograder.folder.attempts import History
from autograder.folder.course import Course
from autograder.folder.results import Result
from autograder.folder.rows import RowKey
from autograder.folder.set_aside import read_set_aside
from autograder.folder.stock_notebooks import has_same_work, is_plain, is_rewritten
from autograder.grading.digests import release_digest, work_digests
from tabletop.notebooks import Cell, cells_of, id_of, text_of

_UNGRADED = "This hand-in is not graded as it now stands."
_RELEASED = "The release or the grading settings have changed since this was graded."
_OVERWRITTEN = "Since this was graded, something else has changed autograded/ or the gradebook."


class Currency:
    def __init__(
        self,
        course: Course,
        assignment: Assignment,
        in_gradebook: Collection[str],
        grades: Mapping[RowKey, Any],
    ) -> None:
        self._in_gradebook = in_gradebook
        self._course, self._assignment, self._grades = course, assignment, grades
        self._release = release_digest(course, assignment)
        self._is_for_stock = not all(lesson.is_python for lesson in assignment.lessons)

    def fault(self, student: str, result: Result | None, history: History) -> str:
        """Why the gradebook's marks for this student are out of date. Empty if they are not."""
        folder = self._course.autograded(student, self._assignment.name)
        if student not in self._in_gradebook:
            return _UNGRADED
        if result is None:
            may_be_stocks = self._is_for_stock or not history.attempts
            return "" if may_be_stocks and self._is_stocks_own(student) else _UNGRADED
        hand_in, earlier = work_digests(
            self._course, student, self._assignment.name, result.builds_on
        )
        # The first release stored neither `earlier` nor `release`.
        if result.hand_in != hand_in or result.earlier not in ("", earlier):
            return _UNGRADED
        if not self._is_this_release(result, folder):
            return _RELEASED
        if is_rewritten(result, folder) or not all(
            (row := self._grades.get((student, lesson, cell))) and row.auto_score == score
            for lesson, cell, score in result.automatic_marks()
        ):
            return _OVERWRITTEN
        aside = read_set_aside(self._course, student, self._assignment.name)
        rows = ((self._grades.get((student, m.lesson, m.cell)), m.row) for m in aside)
        return _OVERWRITTEN if any(row and row.id == retired for row, retired in rows) else ""

    def _is_this_release(self, result: Result, folder: Path) -> bool:
        if result.release:
            return result.release == self._release
        return not self._course.config["Mistakes"] and self._has_our_tests(folder)

    def _is_stocks_own(self, student: str) -> bool:
        """Did `nbgrader autograde` run all of these very answers, on these very tests?"""
        place = student, self._assignment.name
        submitted, autograded = self._course.submitted(*place), self._course.autograded(*place)
        rows = [
            self._grades.get((student, lesson.name, test))
            for lesson in self._assignment.lessons
            for test in lesson.tests
        ]
        return (
            all(row and row.auto_score is not None for row in rows)
            and self._has_our_tests(autograded)
            and has_same_work(submitted, autograded)
            and is_plain(submitted, self._assignment)
        )

    def _has_our_tests(self, folder: Path) -> bool:
        return all(
            (path := folder / f"{lesson.name}.ipynb").is_file()
            and _tests(cells_of(path)) == _tests(lesson.cells)
            for lesson in self._assignment.lessons
        )


def _tests(cells: Iterable[Cell]) -> dict[str, tuple[float | None, str]]:
    return {
        id_of(cell): (points_of(cell), text_of(cell) if role_of(cell) == "test" else "")
        for cell in cells
        if points_of(cell) is not None
    }
