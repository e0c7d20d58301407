"""Reads and hashes files, and changes them in one step, so a killed run leaves the old or new."""

import hashlib
import io
import json
import os
import shutil
import sys
import sysconfig
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import charset_normalizer
import msgspec

from autograder.errors import BoneyardError

# Among more code pages than these, the guess for a short text is often wrong.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]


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


def by_name(folder: Path) -> dict[str, Path]:
    """Each file, under a name that can be stored as UTF-8."""
    return {
        path.relative_to(folder).as_posix().encode(errors="replace").decode(): path
        for path in files_under(folder)
    }


def hash_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def hashes_of(files: Mapping[str, Path]) -> dict[str, str]:
    return {name: hash_of(path) for name, path in files.items()}


def digest_of(hashes: Mapping[str, str]) -> str:
    """Of some files' names and contents together."""
    parts = (name.encode() + b"\0" + bytes.fromhex(hashes[name]) for name in sorted(hashes))
    return hashlib.sha256(b"".join(parts)).hexdigest()


def short_digest(value: object) -> str:
    """Of plain data. Anything else is refused, since its text may differ from run to run."""
    return hashlib.sha256(ascii(msgspec.to_builtins(value)).encode()).hexdigest()[:16]


def reading_of(content: bytes, encoding: str = "") -> charset_normalizer.CharsetMatch | None:
    """Text as editors and spreadsheets save it, with its encoding. None if this is no text."""
    allowed = [encoding] if encoding else _ENCODINGS
    found = charset_normalizer.from_bytes(content, cp_isolation=allowed, threshold=1)
    # No other encoding is valid UTF-8 by chance, however odd the text looks.
    return max(found, key=lambda e: e.encoding == "utf_8" and e.multi_byte_usage > 0, default=None)


def decoded(content: bytes) -> str:
    return str(reading_of(content) or "")


def zipped(files: Mapping[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as packed:
        for name, data in files.items():
            # With no date, the same files give the same zip.
            entry = zipfile.ZipInfo(name, (1980, 1, 1, 0, 0, 0))
            entry.external_attr = (0o100755 if data.startswith(b"#!") else 0o644) << 16
            packed.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def state_of(path: Path) -> str:
    """Changes whenever a file, or any file in a folder, does. Empty if there is none."""
    paths = [f"{top}/{name}" for top, _, names in os.walk(path) for name in names] or [str(path)]
    try:
        found = [(each, os.lstat(each)) for each in sorted(paths)]
    except OSError:
        return ""
    return short_digest([(each, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for each, s in found])


def read_notebook(path: Path) -> dict[str, Any]:
    try:
        notebook: dict[str, Any] = json.loads(path.read_bytes())
        notebook["cells"]
    except (ValueError, LookupError, TypeError):
        raise BoneyardError(f"{path} is not a notebook. Put it right, or remove it.") from None
    return notebook


def write_notebook(path: Path, notebook: Mapping[str, Any]) -> None:
    """Laid out as Jupyter saves it."""
    import nbformat  # It takes seconds to load, and most commands write no notebook.

    write_whole(path, f"{nbformat.v4.writes(nbformat.from_dict(notebook))}\n".encode())


@cache
def installed_digest() -> str:
    """Of Python, Boneyard's own files, and the versions of the libraries beside it."""
    specs = (find_spec(name) for name in ("autograder", "solutions", "tabletop"))
    folders = [Path(str(spec.origin)).parent for spec in specs if spec]
    ours = [
        hash_of(path) for each in folders for path in files_under(each) if path.suffix != ".pyc"
    ]
    libraries = sorted(path.name for path in Path(sysconfig.get_path("purelib")).glob("*-info"))
    return short_digest([sys.version, ours, libraries])
