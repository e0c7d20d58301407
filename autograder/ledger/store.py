"""Files that facts name, each kept once under its hash. A file is stored before its fact is."""

import hashlib
import shutil
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from autograder.course.files import by_name, hash_of, hashes_of, swap_in, write_whole
from autograder.errors import BoneyardError
from autograder.ledger.facts import Hashes

STORE = "store"


class Store:
    """One that `is_dry` writes nothing, and knows only where each new file is now."""

    def __init__(self, root: Path, is_dry: bool = False) -> None:
        self.folder, self._is_dry = root / STORE, is_dry
        self._unstored: dict[str, Path | bytes] = {}

    def add(self, content: Path | bytes) -> str:
        name = (
            hash_of(content) if isinstance(content, Path) else hashlib.sha256(content).hexdigest()
        )
        if self._is_dry:
            self._unstored[name] = content
        elif not (path := self._place(name)).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_suffix(".partial")
            if isinstance(content, Path):
                shutil.copyfile(content, partial)
            else:
                partial.write_bytes(content)
            partial.replace(path)
        return name

    def add_all(self, files: Mapping[str, Path | bytes]) -> Hashes:
        return {name: self.add(content) for name, content in files.items()}

    def path(self, name: str) -> Path:
        if isinstance(unstored := self._unstored.get(name), Path):
            return unstored
        if not (path := self._place(name)).exists():
            raise BoneyardError(
                f"{path} is missing, and the ledger needs it. Restore {STORE}/ from your backup, "
                "or take in the download or release the assignment again."
            )
        return path

    def paths(self, hashes: Hashes) -> dict[str, Path]:
        return {name: self.path(each) for name, each in hashes.items()}

    def read(self, name: str) -> bytes:
        unstored = self._unstored.get(name)
        return unstored if isinstance(unstored, bytes) else self.path(name).read_bytes()

    def has(self, name: str) -> bool:
        return self._place(name).exists()

    def fill(self, folder: Path, wanted: Hashes) -> None:
        """Make a folder hold just these files, in one step."""
        found = hashes_of(by_name(folder))
        differing = {name for name in {*found, *wanted} if found.get(name) != wanted.get(name)}
        if len(differing) == 1 and (name := min(differing)) in wanted:
            write_whole(folder / name, self.read(wanted[name]))
        elif differing or not folder.is_dir():
            # Beside it, since a course's settings may put it on another disk.
            shutil.rmtree(beside := folder.with_name(f".{folder.name}.new"), ignore_errors=True)
            copy_files(self.paths(wanted), beside)
            swap_in(beside, folder)

    def keep_only(self, names: Collection[str]) -> None:
        for path in self.folder.glob("*/*"):
            if path.name not in names:
                path.unlink()

    def _place(self, name: str) -> Path:
        return self.folder / name[:2] / name


def copy_files(files: Mapping[str, Path], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, path in files.items():
        # A file and a folder may have been handed in under one name.
        with suppress(FileExistsError, NotADirectoryError, IsADirectoryError):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / name)
