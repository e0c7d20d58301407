"""Opens a course folder, and knows where things are in it."""

import tomllib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from traitlets.config import Config, PyFileConfigLoader

from autograder.errors import BoneyardError

MARKER = "boneyard.toml"
FORMAT = 1
KIT = "tabletop"
# nbgrader's exchange adds these to a hand-in.
EXCHANGE_FILES = ("timestamp.txt", "submission_secret.txt")


def bundled(name: str) -> Path:
    """A file or folder of the project's `course/`, in a wheel or in a checkout."""
    package = Path(__file__).resolve().parents[1]
    installed = package / "bundled"
    return (installed if installed.is_dir() else package.parent / "course") / name


def find_root(start: Path) -> Path | None:
    """The course folder that holds `start`, if any does."""
    start = start.resolve()
    return next((each for each in (start, *start.parents) if (each / MARKER).is_file()), None)


@dataclass(frozen=True)
class Course:
    """An nbgrader course folder of a format that this version can read."""

    root: Path

    @classmethod
    def open(cls, start: Path) -> Self:
        root = find_root(start)
        if root is None:
            raise BoneyardError(
                f"{start.resolve()} is not in a course folder: there is no {MARKER}. "
                "Change to your course folder, or make one with `boneyard init DIR`."
            )
        _require_known_format(root / MARKER)
        return cls(root)

    @cached_property
    def config(self) -> Config:
        """All of nbgrader_config.py, which holds Boneyard's settings too."""
        try:
            config = PyFileConfigLoader("nbgrader_config.py", path=str(self.root)).load_config()
        except Exception as error:
            raise BoneyardError(
                f"{self.root / 'nbgrader_config.py'} cannot be read ({type(error).__name__}: "
                f"{error}). Put that right, and run the command again."
            ) from error
        config.CourseDirectory.root = str(self.root)
        return config

    def assignments(self) -> list[str]:
        return sorted({path.parent.name for path in self.root.glob("source/[!.]*/*.ipynb")})

    def require(self, assignment: str) -> None:
        if assignment not in self.assignments():
            raise BoneyardError(
                f"There is no assignment {assignment!r} in {self.root / 'source'}. "
                f"Choose one of: {', '.join(self.assignments())}."
            )

    def source(self, assignment: str) -> Path:
        return self.root / "source" / assignment

    def release(self, assignment: str) -> Path:
        return self.root / "release" / assignment

    def handout(self, assignment: str) -> Path:
        return self.root / "handouts" / f"{assignment}.zip"

    def students_with_work(self, assignment: str) -> list[str]:
        folders = self.root.glob("submitted/[!.]*")
        return sorted(each.name for each in folders if (each / assignment).is_dir())

    def attempts(self, student: str, assignment: str) -> Path:
        return self.root / "attempts" / student / assignment

    def exported(self, name: str) -> Path:
        return self.root / "exports" / name

    def submitted(self, student: str, assignment: str) -> Path:
        return self.root / "submitted" / student / assignment

    def autograded(self, student: str, assignment: str) -> Path:
        return self.root / "autograded" / student / assignment

    def feedback(self, student: str, assignment: str) -> Path:
        return self.root / "feedback" / student / assignment


def _require_known_format(marker: Path) -> None:
    try:
        found = tomllib.loads(marker.read_text(encoding="utf-8-sig")).get("format")
    except (tomllib.TOMLDecodeError, UnicodeDecodeError):
        found = None
    if type(found) is not int or found < 1:
        raise BoneyardError(
            f"{marker} does not give the folder's format. Restore it from a backup; "
            f"in a folder made by this version it reads `format = {FORMAT}`."
        )
    if found > FORMAT:
        raise BoneyardError(
            f"This course folder has format {found}, from a later Boneyard; this one reads up "
            f"to format {FORMAT}. Nothing was changed. Upgrade Boneyard, and try again."
        )
