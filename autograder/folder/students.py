"""The gradebook's students, the ids that name their folders, and their other ids."""

import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path

import msgspec
from nbgrader.api import Gradebook
from sqlalchemy import insert, select

from autograder.errors import BoneyardError
from autograder.files import write_whole
from autograder.folder.course import Course
from autograder.folder.rows import STUDENTS, update

# A student's columns in the gradebook.
Person = dict[str, str]
# nbgrader puts ids in paths and in glob patterns, and splits the exchange's names at a plus.
_UNSAFE = re.compile(r'^[.\s]|[.\s]$|[\x00-\x1f/\\:*?"<>|\[\]+\ud800-\udfff]|%(?=[0-9A-F]{2})')
_ESCAPE = re.compile(r"%(D[89A-F][0-9A-F]{2}|[0-9A-F]{2})")


def safe_id(text: str) -> str:
    """An id that can name a folder. Two texts never get the same one."""
    text = unicodedata.normalize("NFC", text)
    return _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", text)


def written_id(student: str) -> str:
    """The id as the user wrote it, for all that people and LMSs read."""
    text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), student)
    return text if safe_id(text) == student and text.isprintable() else student


def save_roster(book: Gradebook, people: list[Person]) -> int:
    """Add or update each student, remove nobody, and say how many are new."""
    known = set(book.db.scalars(select(STUDENTS.c.id)))
    for person in people:
        if person["id"] in known:
            update(book, STUDENTS, [{"row": person["id"]}], **person)
        else:
            book.db.execute(insert(STUDENTS), person)
    book.db.commit()
    return sum(person["id"] not in known for person in people)


def other_ids(course: Course, student: str) -> dict[str, str]:
    """What else a student is known by, under the kind of each: an LMS, `login` or `name`."""
    path = _ids_file(course, student)
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[str, str])
    except FileNotFoundError:
        return {}
    except msgspec.DecodeError as error:
        raise BoneyardError(
            f"{path} is damaged ({error}). Delete it, and load the roster again."
        ) from error


def add_other_ids(course: Course, student: str, ids: Mapping[str, str]) -> None:
    if (joined := (old := other_ids(course, student)) | dict(ids)) != old:
        write_whole(_ids_file(course, student), msgspec.json.encode(joined))


def _ids_file(course: Course, student: str) -> Path:
    return course.attempts(student, "ids.json")
