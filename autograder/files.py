"""Changes files and folders in one step, so that a killed run leaves the old or the new."""

import hashlib
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from autograder.errors import BoneyardError


def write_whole(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    except OSError:
        with suppress(OSError):
            partial.unlink()
        raise


def write_asked_for(path: Path, content: bytes) -> None:
    """A file whose place the user can choose, and may have open in a spreadsheet."""
    try:
        write_whole(path, content)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or "it is a folder"
        raise BoneyardError(
            f"{path} cannot be written ({cause}). Close it, or choose another with -o."
        ) from error


def swap_in(new: Path, target: Path) -> None:
    """Put the folder `new` where `target` is. Both must be on one file system."""
    old = target.with_name(f".{target.name}.old")
    target.parent.mkdir(parents=True, exist_ok=True)
    if target.exists():
        shutil.rmtree(old, ignore_errors=True)
        target.rename(old)
    new.rename(target)
    shutil.rmtree(old, ignore_errors=True)


def files_under(folder: Path) -> list[Path]:
    """Every ordinary file, in order. A link could lead anywhere, so none is followed."""
    return sorted(path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())


def digest_of(files: Mapping[str, Path]) -> str:
    """A digest of these names, and of the content of each one's file."""
    digest = hashlib.sha256()
    for name, path in sorted(files.items()):
        with path.open("rb") as file:
            digest.update(os.fsencode(name) + b"\0" + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def short_digest(value: object) -> str:
    """Of plain data, whose `repr` says all that there is to it."""
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]
