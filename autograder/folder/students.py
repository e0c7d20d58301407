"""The gradebook's students, and the ids that name their folders."""

import re
import unicodedata

from nbgrader.api import Gradebook
from sqlalchemy import insert, select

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
