"""Opens the paths that an instructor gives, and lists the files in each."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from tempfile import mkdtemp

from autograder.errors import BoneyardError
from autograder.folder.attempts import by_name
from autograder.folder.course import Course
from autograder.rebuild.archives import is_archive, unpack
from autograder.rebuild.limits import InputLimits

# A file that was refused has its reason in place of a path.
Files = dict[str, Path | str]


@dataclass
class Delivery:
    """An archive, a folder, or the loose files from one folder. It was `saved` by then, in UTC."""

    path: Path
    saved: datetime
    files: Files = field(default_factory=dict)
    is_loose: bool = False

    @property
    def holder(self) -> Path:
        """The archive or the folder that the files are in."""
        return self.path.parent if self.is_loose else self.path


def open_all(course: Course, paths: Sequence[Path], scratch: Path) -> list[Delivery]:
    sources: dict[Path, Delivery] = {}
    now = datetime.now(UTC).replace(tzinfo=None)
    for path in (each.resolve() for each in paths):
        _require_outside(course, path)
        if path.is_dir():
            sources[path] = Delivery(path, now, dict(by_name(path)))
        elif is_archive(path.name):
            into = Path(mkdtemp(dir=scratch))
            unpacked = unpack(path, into, InputLimits(config=course.config))
            saved = datetime.fromtimestamp(path.stat().st_mtime, UTC).replace(tzinfo=None)
            sources[path] = Delivery(path, min(now, saved), {**by_name(into), **unpacked.refused})
        else:
            loose = sources.setdefault(path.parent / "*", Delivery(path, now, is_loose=True))
            loose.files[path.name] = path
    return list(sources.values())


def _require_outside(course: Course, path: Path) -> None:
    if not path.exists():
        raise BoneyardError(f"There is no {path}. Check the name; nothing was taken in.")
    if course.root.is_relative_to(path) or path.is_relative_to(course.step_folder("submitted")):
        raise BoneyardError(
            f"{path} is the course's own. To grade what is in submitted/, give no path."
        )
