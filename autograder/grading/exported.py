"""Remembers the marks that were exported, so that one which changes afterwards is listed."""

import csv
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
from nbgrader.api import Gradebook

from autograder.files import write_whole
from autograder.folder.assignment import Assignment
from autograder.folder.course import Course
from autograder.folder.results import Standing, has_first_releases_results
from autograder.folder.students import written_id
from autograder.grading.standings import standings


class _Exported(NamedTuple):
    total: float
    out_of: float

    def __str__(self) -> str:
        return f"{self.total:g} / {self.out_of:g}"


class ChangedMark(NamedTuple):
    """Ready to show. `now` is a mark, or the status of a student who no longer has one."""

    student: str
    name: str
    was: str
    now: str


def remember_exported(course: Course, assignment: str, written: Iterable[Standing]) -> None:
    """A student whose mark was left blank keeps their last one, as they do in the LMS."""
    for each in written:
        path = _file(course, each.student, assignment)
        if (mark := _mark_of(each)) and mark != _read(path):
            write_whole(path, msgspec.json.encode(mark))


def remember_first_releases_export(course: Course, assignment: Assignment, book: Gradebook) -> None:
    """Call it before that release's marks change. A feedback zip shows that they were exported."""
    name = assignment.name
    if course.exported(f"{name}-feedback.zip").exists() and has_first_releases_results(
        course, name
    ):
        in_sheet = _in_plain_export(course, name)
        unrecorded = (
            each
            for each in standings(course, assignment, book)
            if each.result and not each.result.release and each.student not in in_sheet
            if not _file(course, each.student, name).exists()
        )
        remember_exported(course, name, unrecorded)


def changed_since_export(
    course: Course, assignment: str, everyone: Iterable[Standing]
) -> list[ChangedMark]:
    in_sheet = _in_plain_export(course, assignment)
    return [
        ChangedMark(written_id(each.student), each.name, str(was), str(now or each.status))
        for each in everyone
        if (was := _read(_file(course, each.student, assignment)) or in_sheet.get(each.student))
        if (now := _mark_of(each)) != was
    ]


def _mark_of(standing: Standing) -> _Exported | None:
    if standing.total is None:
        return None
    return _Exported(round(standing.total, 2), round(standing.possible, 2))


def _file(course: Course, student: str, assignment: str) -> Path:
    return course.attempts(student, assignment) / "exported.json"


def _read(path: Path) -> _Exported | None:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(path.read_bytes(), type=_Exported)
    return None


def _in_plain_export(course: Course, assignment: str) -> dict[str, _Exported]:
    """The first release kept no better record of what it exported."""
    path = course.exported(f"{assignment}-marks.csv")
    with (
        suppress(OSError, ValueError, KeyError, TypeError, csv.Error),
        path.open(encoding="utf-8-sig", newline="") as file,
    ):
        marked = (row for row in csv.DictReader(file) if row["total"])
        return {r["student"]: _Exported(float(r["total"]), float(r["out_of"])) for r in marked}
    return {}
