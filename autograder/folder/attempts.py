"""A student's attempts at an assignment: the last is in submitted/, the rest in attempts/."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Self

import msgspec

from autograder.errors import BoneyardError
from autograder.files import digest_of, files_under, write_whole
from autograder.folder.course import EXCHANGE_FILES, Course

_HISTORY_FILE = "attempts.json"


@dataclass
class Attempt:
    """`order` grows from one attempt to the next, where the LMS gives anything that does.

    `prefix` starts the names of its files in the download. `local_time` is the LMS's, in the
    course's zone, and `received` is one that the instructor gave, in UTC.
    """

    digest: str
    lms: str = ""
    lms_id: str = ""
    name: str = ""
    prefix: str = ""
    order: int = 0
    late: bool = False
    local_time: datetime | None = None
    received: datetime | None = None
    refused: list[str] = field(default_factory=list)


@dataclass
class History:
    """The attempt that counts comes last."""

    attempts: list[Attempt] = field(default_factory=list)

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / _HISTORY_FILE
        try:
            return msgspec.json.decode(path.read_bytes(), type=cls)
        except FileNotFoundError:
            return cls()
        except msgspec.DecodeError as error:
            raise BoneyardError(
                f"{path} is damaged ({error}). Delete it, and take in the download again."
            ) from error

    def write(self, folder: Path) -> None:
        write_whole(folder / _HISTORY_FILE, msgspec.json.format(msgspec.json.encode(self)))

    @property
    def current(self) -> Attempt | None:
        return self.attempts[-1] if self.attempts else None

    @property
    def note(self) -> str:
        if len(self.attempts) < 2:
            return ""
        when = self.attempts[-1].local_time
        return f"The latest of {len(self.attempts)} attempts counts" + (
            f", from {when:%d %b %Y, %H:%M}." if when else "."
        )


def current_attempt(course: Course, student: str, assignment: str) -> Attempt | None:
    return History.read(course.attempts(student, assignment)).current


def hand_in_digest(folder: Path) -> str:
    """A new time stamp alone changes no mark, so the exchange's own files are left out."""
    files = [path for path in files_under(folder) if path.name not in EXCHANGE_FILES]
    try:
        return digest_of({path.relative_to(folder).as_posix(): path for path in files})
    except OSError:
        return ""
