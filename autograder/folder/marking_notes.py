"""What the gradebook has no room for: who marked an answer, and which points they ticked."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Self

import msgspec

from autograder.errors import BoneyardError
from autograder.files import write_whole
from autograder.folder.results import answer_key
from autograder.folder.rubrics import Point

NOTES_FILE = "marking.json"


@dataclass
class Given:
    """One mark. `ticked` are words from `rubric`, and None if the mark was a plain number.

    It `is_outdated` once a point that was ticked has left the question's rubric.
    """

    score: float
    marker: str
    when: datetime
    rubric: tuple[Point, ...] = ()
    ticked: list[str] | None = None
    is_outdated: bool = False


@dataclass
class AnswerNote:
    given: Given | None = None
    flagged_by: str = ""

    def behind(self, score: float | None) -> Given | None:
        """How the gradebook's mark came about, unless it has since been changed elsewhere."""
        return self.given if self.given and self.given.score == score else None


@dataclass
class MarkingNotes:
    """One student's, for one assignment, kept beside their attempts.

    `answers` are by question and then by text, so a note comes back when its text does.
    `dealt` has, by question, who was dealt the answer in a sheet, by the answer's fingerprint.
    """

    answers: dict[str, dict[str, AnswerNote]] = field(default_factory=dict)
    dealt: dict[str, dict[str, str]] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / NOTES_FILE
        try:
            return msgspec.json.decode(path.read_bytes(), type=cls)
        except FileNotFoundError:
            return cls()
        except msgspec.DecodeError as error:
            raise BoneyardError(
                f"{path} is damaged ({error}). Restore it, or delete it: the marks will stay, "
                "without their rubric points and their markers' names."
            ) from error

    def write(self, folder: Path) -> None:
        write_whole(folder / NOTES_FILE, msgspec.json.format(msgspec.json.encode(self)))

    def on(self, question: str, text: str) -> AnswerNote:
        """The note on this answer, which is added if it is new."""
        return self.answers.setdefault(question, {}).setdefault(answer_key(text), AnswerNote())
