"""Manual marks and comments that are out of the gradebook, since what they were for is gone."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import msgspec

from autograder.errors import BoneyardError
from autograder.files import write_whole
from autograder.folder.course import Course


@dataclass(frozen=True)
class SetAside:
    """A mark with what it was `out_of`, or else a comment.

    `given_on` names the work that it is for. Empty means the work in the stored result.
    `row` is the id that its row in the gradebook had.
    """

    lesson: str
    cell: str
    given_on: str
    row: str
    out_of: float | None = None
    score: float | None = None
    extra_credit: float | None = None
    comment: str = ""


def read_set_aside(course: Course, student: str, assignment: str) -> list[SetAside]:
    """Oldest first."""
    path = _file(course, student, assignment)
    try:
        return msgspec.json.decode(path.read_bytes(), type=list[SetAside])
    except FileNotFoundError:
        return []
    except msgspec.DecodeError as error:
        raise BoneyardError(
            f"{path} is damaged ({error}). It holds manual marks for earlier answers. "
            "Restore it from a backup or delete it, and run the command again."
        ) from error


def write_set_aside(
    course: Course, student: str, assignment: str, marks: Iterable[SetAside]
) -> None:
    """A later mark on the same work replaces an earlier one."""
    latest = {(each.lesson, each.cell, each.given_on, each.out_of): each for each in marks}
    path = _file(course, student, assignment)
    if latest:
        write_whole(path, msgspec.json.format(msgspec.json.encode(list(latest.values()))))
    else:
        path.unlink(missing_ok=True)


def _file(course: Course, student: str, assignment: str) -> Path:
    return course.attempts(student, assignment) / "set_aside.json"
