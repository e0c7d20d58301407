"""All that one attempt holds: its lessons, the files that go with them, and the files left over."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath

from autograder.folder.assignment import Lesson
from autograder.rebuild.choosing import choose
from autograder.rebuild.companions import by_path, named_by, written_by
from autograder.rebuild.gathering import gather
from autograder.rebuild.limits import MEGABYTE, InputLimits

_MOST_COMPANIONS = 2_000
_MOST_PICTURE_BYTES = 50 * MEGABYTE


class ReadAttempt:
    """Only reads the folder."""

    def __init__(self, folder: Path, lessons: Sequence[Lesson], limits: InputLimits) -> None:
        self.found = gather(folder, limits)
        self.works = choose(lessons, self.found.documents)
        used = [copy for work in self.works for copy in work.used]
        self._documents = list(dict.fromkeys(copy.document for copy in used))
        self._code = [e.content.text for c in used for e in c.own if e.content.kind == "code"]
        self.paths = by_path(self.found, self._documents)
        self._pictures: set[str] = set()
        self._picture_bytes = 0

    @property
    def used(self) -> set[str]:
        """The names of the files that were graded, that code names, or that were fetched."""
        return {each.name for each in self._documents} | self._named | self._pictures

    def is_graded(self, name: str) -> bool:
        return any(document.name == name for document in self._documents)

    @cached_property
    def _named(self) -> set[str]:
        graded = {each.name for each in self._documents if not each.is_script}
        others = {path: name for path, name in self.paths.items() if name not in graded}
        return named_by(self._code, others, self.found.files)

    def companions(self) -> dict[str, bytes]:
        """The files to put beside the code when it runs, by their paths."""
        notebooks = {each.name for each in self.found.documents if not each.is_script}
        left_out = notebooks - self._named
        paths = [path for path, name in self.paths.items() if name not in left_out]
        paths.sort(key=lambda path: self.paths[path] not in self._named)
        files = {path: self.found.files[self.paths[path]] for path in paths[:_MOST_COMPANIONS]}
        return dict(written_by(self._code)) | files

    def picture(self, link: str) -> bytes | None:
        """By the link's path, or else by its last part, since an LMS drops folders."""
        last = PurePosixPath(link).name.lower()
        alike = (
            name for path, name in self.paths.items() if f"/{path.lower()}".endswith(f"/{last}")
        )
        if (name := self.paths.get(link) or next(alike, None)) is None:
            return None
        self._pictures.add(name)
        self._picture_bytes += len(content := self.found.files[name])
        return content if self._picture_bytes <= _MOST_PICTURE_BYTES else None
