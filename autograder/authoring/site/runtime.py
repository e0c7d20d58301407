"""Puts together the Python that runs in the browser: Pyodide, and the packages that it may load."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Mapping
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

from jupyterlite_pyodide_kernel.constants import (
    PYODIDE_LOCK,
    PYODIDE_MJS,
    PYODIDE_PYTHON_VERSION,
    PYODIDE_VERSION,
)
from packaging.utils import canonicalize_name

from autograder.authoring.site import wheels
from autograder.authoring.site.fetching import fetch_wheels
from autograder.errors import BoneyardError

# What JupyterLite's kernel loads before it runs a cell.
KERNEL_PACKAGES = ("micropip", "piplite", "ipykernel", "comm", "pyodide-kernel", "jedi", "ipython")
_INTERPRETER = (PYODIDE_MJS, "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip")
# These have no wheel for the browser, and work without their compiled part.
_COMPILED_FOR_SPEED = ("markupsafe",)


class Runtime:
    """A Pyodide distribution in `folder`, which holds only the packages that are asked for.

    `source` is the distribution to start from. A package that it names but does not hold is
    fetched. `kernel` is the folder of the Pyodide kernel's extension, which has wheels of its own.
    """

    def __init__(self, source: Path, kernel: Path, folder: Path) -> None:
        self._source, self.folder = source, folder
        lock = _read_lock(source)
        self._info = lock["info"]
        self._known = {canonicalize_name(name): each for name, each in lock["packages"].items()}
        self._kernel_wheels = {
            canonicalize_name(path.name.partition("-")[0]): path
            for path in sorted(kernel.glob("static/pypi/*.whl"))
        }
        self._entries: dict[str, dict[str, Any]] = {}
        self._files: dict[str, Path] = {}
        folder.mkdir(parents=True)

    def package_of(self, module: str) -> str | None:
        """The package that Pyodide or this machine knows to hold a module. None is guessed at."""
        known: list[str] = [name for name, each in self._known.items() if module in each["imports"]]
        installed = [] if known else self._installed.get(module, [])
        found = known or [name for name in installed if _is_published(name)]
        return canonicalize_name(found[0]) if found else None

    def add(self, names: Iterable[str]) -> None:
        """Add these packages and all that they need, or else none of them."""
        entries, files = dict(self._entries), dict(self._files)
        wanted = set(names)
        while fresh := sorted(wanted - entries.keys()):
            for name, path in self._find(fresh).items():
                files[name], entries[name] = path, self._describe(name, path)
                wanted.update(entries[name]["depends"])
        self._entries, self._files = entries, files

    def add_wheel(self, name: str, wheel: Path) -> None:
        self._files[name], self._entries[name] = wheel, self._describe(name, wheel)

    def write(self) -> list[Path]:
        """Fill the folder, and give the wheels that also hold an extension for the page."""
        for name in _INTERPRETER:
            shutil.copyfile(self._source / name, self.folder / name)
        extensions = []
        for name, path in self._files.items():
            if path.suffix == ".whl" and wheels.has_extension(path):
                extensions.append(path)
                copy = wheels.without_page_files(path, self.folder)
            elif name in _COMPILED_FOR_SPEED and path.parent != self._source:
                copy = wheels.without_compiled_part(path, self.folder)
            else:
                copy = shutil.copyfile(path, self.folder / path.name)
            digest = hashlib.sha256(copy.read_bytes()).hexdigest()
            self._entries[name] |= {"file_name": copy.name, "sha256": digest}
        lock = {"info": self._info, "packages": self._entries}
        (self.folder / PYODIDE_LOCK).write_text(json.dumps(lock, sort_keys=True), encoding="utf-8")
        return extensions

    def _find(self, names: list[str]) -> dict[str, Path]:
        abi = self._info["abi_version"]
        browser = [f"--python-version={self._info['python']}"]
        browser += [f"--platform={kind}_{abi}_wasm32" for kind in ("pyemscripten", "pyodide")]
        found, pinned = {}, {}
        for name in names:
            known = self._known.get(canonicalize_name(name))
            if name in self._kernel_wheels:
                found[name] = self._kernel_wheels[canonicalize_name(name)]
            elif not known:
                pinned[name] = _as_installed(name)
            elif (self._source / known["file_name"]).is_file():
                found[name] = self._source / known["file_name"]
            elif known["file_name"].endswith("-any.whl"):
                pinned[name] = f"{name}=={known['version']}"
            elif name in _COMPILED_FOR_SPEED:
                (found[name],) = fetch_wheels([f"{name}=={known['version']}"])
            else:
                # Pyodide compiles these itself. Their own makers began to in later versions.
                (found[name],) = fetch_wheels([name], [*browser, "--pre"])
        return found | dict(zip(pinned, fetch_wheels([*pinned.values()], browser), strict=True))

    def _describe(self, name: str, path: Path) -> dict[str, Any]:
        """The package's entry in the lock file."""
        if known := self._known.get(canonicalize_name(name)):
            depends = known["depends"]
        else:
            depends = wheels.needs_of(path, self._info["python"])
        entry = known or {
            "imports": wheels.modules_of(path),
            "install_dir": "site",
            "package_type": "package",
            "unvendored_tests": False,
        }
        version = path.name.split("-")[1] if path.suffix == ".whl" else entry["version"]
        needs = [canonicalize_name(each) for each in depends]
        return entry | {"name": name, "version": version, "depends": needs}

    @cached_property
    def _installed(self) -> Mapping[str, list[str]]:
        return metadata.packages_distributions()


def _is_published(name: str) -> bool:
    """If it was installed from a folder or a file, pip might find a stranger's of that name."""
    about = metadata.distribution(name).read_text
    return not about("direct_url.json") or (about("INSTALLER") or "").strip() == "conda"


def _as_installed(name: str) -> str:
    """At the version that the lessons are graded with, if this machine has one."""
    try:
        return f"{name}=={metadata.version(name)}"
    except metadata.PackageNotFoundError:
        return name


def _read_lock(source: Path) -> dict[str, Any]:
    advice = f"Give the folder of Pyodide {PYODIDE_VERSION} that holds {PYODIDE_MJS}."
    if lacking := [n for n in (*_INTERPRETER, PYODIDE_LOCK) if not (source / n).is_file()]:
        raise BoneyardError(f"{source} has no {lacking[0]}. {advice}")
    try:
        lock: dict[str, Any] = json.loads((source / PYODIDE_LOCK).read_bytes())
        python = lock["info"]["python"]
    except (ValueError, KeyError, TypeError) as error:
        raise BoneyardError(f"{source / PYODIDE_LOCK} cannot be read. {advice}") from error
    if not python.startswith(f"{PYODIDE_PYTHON_VERSION}."):
        raise BoneyardError(f"{source} is a Pyodide for Python {python}. {advice}")
    return lock
