"""Reads and writes the wheels that the browser's Python installs."""

import hashlib
import zipfile
from collections.abc import Mapping
from email import message_from_bytes
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

_EXTENSIONS = "/share/jupyter/labextensions/"
_COMPILED = (".so", ".pyd", ".c")


def needs_of(wheel: Path, python: str) -> list[str]:
    """The names of the packages that this one depends on in a browser."""
    with zipfile.ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if name.endswith(".dist-info/METADATA")]
        metadata = message_from_bytes(archive.read(min(names, key=len)))
    browser = {
        "extra": "",
        "os_name": "posix",
        "platform_machine": "wasm32",
        "platform_system": "Emscripten",
        "python_full_version": python,
        "python_version": python.rpartition(".")[0],
        "sys_platform": "emscripten",
    }
    needs = map(Requirement, metadata.get_all("Requires-Dist", []))
    return [canonicalize_name(n.name) for n in needs if not n.marker or n.marker.evaluate(browser)]


def modules_of(wheel: Path) -> list[str]:
    """The top-level names that can be imported from it."""
    with zipfile.ZipFile(wheel) as archive:
        tops = {name.partition("/")[0].removesuffix(".py") for name in archive.namelist()}
    return sorted(filter(str.isidentifier, tops))


def has_extension(wheel: Path) -> bool:
    """Has it a part that runs in the page, as a widget library does?"""
    with zipfile.ZipFile(wheel) as archive:
        return any(_EXTENSIONS in name for name in archive.namelist())


def without_page_files(wheel: Path, folder: Path) -> Path:
    """A copy without its extension, which the page gets from the site and Python never reads."""
    files = {name: data for name, data in _read(wheel).items() if "/share/jupyter/" not in name}
    return _write(folder / wheel.name, files)


def without_compiled_part(wheel: Path, folder: Path) -> Path:
    """A copy that runs anywhere, of a package whose compiled part only makes it faster."""
    name, version, *_ = wheel.name.split("-")
    files = {name: data for name, data in _read(wheel).items() if not name.endswith(_COMPILED)}
    return _write(folder / f"{name}-{version}-py3-none-any.whl", files)


def new_wheel(name: str, files: Mapping[str, bytes], startup: bytes, folder: Path) -> Path:
    """A wheel of these files. IPython runs the script `startup` whenever it starts.

    Its version follows from its content, so that no browser keeps to an older copy.
    """
    digest = hashlib.sha256(repr((sorted(files.items()), startup)).encode())
    version = f"0+h{digest.hexdigest()[:12]}"
    stem = f"{name}-{version}"
    about = {
        "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "RECORD": "",
    }
    return _write(
        folder / f"{stem}-py3-none-any.whl",
        {
            **files,
            # Its folder is first on the path as it runs, so it must not have the package's name.
            f"{stem}.data/data/etc/ipython/startup/start-{name}.py": startup,
            **{f"{stem}.dist-info/{n}": text.encode() for n, text in about.items()},
        },
    )


def _read(wheel: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _write(path: Path, files: Mapping[str, bytes]) -> Path:
    """With no dates, so that the same files always give the same bytes."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return path
