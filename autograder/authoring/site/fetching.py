"""Fetches packages by name through npm and pip, so that the user's own settings apply.

Whatever was fetched is kept in the user's cache, so a second build needs no network.
"""

import shutil
import subprocess
import sys
import tarfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from jupyterlite_pyodide_kernel.constants import PYODIDE_VERSION
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename
from platformdirs import user_cache_path

from autograder.errors import BoneyardError


class NotFetched(BoneyardError):
    """npm or pip ran, and came back with nothing."""


def cache() -> Path:
    return user_cache_path("boneyard") / f"pyodide-{PYODIDE_VERSION}"


def fetch_pyodide() -> Path:
    """The folder of npm's `pyodide` package: the interpreter and its lock file, with no wheels."""
    kept = cache() / "interpreter"
    if kept.is_dir():
        return kept
    npm = shutil.which("npm")
    if npm is None:
        raise BoneyardError(
            "The site's Python (Pyodide) is fetched with npm, which was not found. Install "
            f"Node.js, or unpack Pyodide {PYODIDE_VERSION} yourself and add --pyodide FOLDER."
        )
    with _scratch() as scratch:
        _run("npm", [npm, "pack", "--ignore-scripts"], [f"pyodide@{PYODIDE_VERSION}"], scratch)
        (unpacked := scratch / "unpacked").mkdir()
        with tarfile.open(next(scratch.glob("*.tgz"))) as archive:
            for member in archive:
                if content := member.isfile() and archive.extractfile(member):
                    (unpacked / Path(member.name).name).write_bytes(content.read())
        _keep(unpacked, kept)
    return kept


def fetch_wheels(requirements: Sequence[str], options: Sequence[str] = ()) -> list[Path]:
    """A wheel for each of these, such as `six==1.17.0` or `numpy`, without its dependencies."""
    homes = {each: cache() / "wheels" / each for each in requirements}
    if missing := [each for each, home in homes.items() if not home.is_dir()]:
        with _scratch() as scratch:
            download = [*_pip(), "download", "--no-deps", "--only-binary=:all:", "--dest=."]
            _run("pip", [*download, "--disable-pip-version-check", *options], missing, scratch)
            fetched = {parse_wheel_filename(path.name)[0]: path for path in scratch.glob("*.whl")}
            for each in missing:
                wheel = fetched[canonicalize_name(Requirement(each).name)]
                (scratch / each).mkdir()
                wheel.rename(scratch / each / wheel.name)
                _keep(scratch / each, homes[each])
    return [next(homes[each].glob("*.whl")) for each in requirements]


def _pip() -> list[str]:
    if find_spec("pip"):
        return [sys.executable, "-m", "pip"]
    if program := shutil.which("pip") or shutil.which("pip3"):
        return [program]
    raise BoneyardError(
        "The site's libraries are fetched with pip, which was not found. "
        "Run `python -m ensurepip`, and build the site again."
    )


def _run(tool: str, command: Sequence[str], names: Sequence[str], folder: Path) -> None:
    done = subprocess.run(
        [*command, *names],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        said = "\n  ".join(line[:200] for line in done.stderr.strip().splitlines()[-4:])
        raise NotFetched(
            f"{tool} could not fetch {', '.join(names)}. Check your connection and {tool}'s "
            f"settings, and build the site again. It said:\n  {said}"
        )


@contextmanager
def _scratch() -> Iterator[Path]:
    cache().mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=cache(), prefix=".fetch-") as scratch:
        yield Path(scratch)


def _keep(folder: Path, home: Path) -> None:
    """In one step, so that the cache never holds half of something."""
    home.parent.mkdir(exist_ok=True)
    try:
        folder.rename(home)
    except OSError:
        # Another build may have put it there meanwhile.
        if not home.is_dir():
            raise
