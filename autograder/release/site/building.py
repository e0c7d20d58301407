"""Builds the site aside, and then puts it in place, so that a failure changes nothing."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.errors import BoneyardError
from autograder.files import files_under, swap_in
from autograder.folder.course import KIT, MARKER, Course
from autograder.release.site.contents import copy_contents, copy_site_kit, released
from autograder.release.site.fetching import NotFetched, fetch_pyodide
from autograder.release.site.imports import libraries_in
from autograder.release.site.lite import kernel_extension, run_build
from autograder.release.site.runtime import KERNEL_PACKAGES, Runtime
from autograder.release.site.wheels import new_wheel

_HERE = Path(__file__).parent
# Only a site of ours has this.
_OUR_EXTENSION = Path("extensions", "boneyard")


@dataclass(frozen=True)
class BuiltSite:
    """`lacking` gives each library that is not on the site, with the files that import it."""

    assignments: list[str]
    lacking: dict[str, list[str]]


def build_site(
    course: Course,
    names: Sequence[str],
    target: Path,
    pyodide: Path | None = None,
    say: Callable[[str], object] = lambda step: None,
) -> BuiltSite:
    """Build the site of these assignments, or of all that are released, in the folder `target`."""
    names, target = released(course, names), target.resolve()
    require_room(target)
    if any(target.is_relative_to(course.step_folder(step)) for step in ("source", "release")):
        raise BoneyardError(
            f"{target} is among the assignments' own files, so nothing was changed. "
            "Give another folder with -o."
        )
    with TemporaryDirectory() as scratch:
        lite, kit = Path(scratch, "lite"), Path(scratch, "kit")
        copy_contents(course, names, lite / "files")
        copy_site_kit(course, names, kit / KIT)
        say("Gathering Python and its libraries for the browser.")
        runtime = Runtime(pyodide or fetch_pyodide(), kernel_extension(), lite / "static/pyodide")
        at_start = [*KERNEL_PACKAGES, *_add_kit(runtime, kit)]
        runtime.add(at_start)
        for_helpers, lacking = _add_libraries(runtime, lite / "files")
        say("Building the site.")
        settings = {"loadPyodideOptions": {"packages": sorted({*at_start, *for_helpers})}}
        built = run_build(lite, [*runtime.write(), _HERE / "extension"], settings)
        # Without this, GitHub Pages leaves out files whose names start with an underscore.
        (built / ".nojekyll").touch()
        _put_in_place(built, target)
    return BuiltSite(names, lacking)


def require_room(target: Path) -> None:
    """The folder must be new, empty or an earlier site. Dot files, such as `.git`, are allowed."""
    if not target.exists() or (target / _OUR_EXTENSION).is_dir():
        return
    if not target.is_dir() or any(not path.name.startswith(".") for path in target.iterdir()):
        what = "a course folder, with its answers" if (target / MARKER).exists() else "in use"
        raise BoneyardError(
            f"{target} is {what}, so nothing was changed. Give a new or empty folder with -o."
        )


def _add_kit(runtime: Runtime, folder: Path) -> list[str]:
    """Add the kit as a wheel, which loads far faster than its files would. Give what it needs."""
    modules = {module for found in libraries_in(folder).values() for module in found}
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in files_under(folder)}
    files["boneyard_kernel.py"] = (_HERE / "kernel.py").read_bytes()
    startup = b'__import__("boneyard_kernel").adapt(get_ipython())\n'
    runtime.add_wheel(KIT, new_wheel(KIT, files, startup, folder))
    return [KIT, *(runtime.package_of(module) or module for module in modules)]


def _add_libraries(runtime: Runtime, files: Path) -> tuple[list[str], dict[str, list[str]]]:
    """Add what the assignments import. Give the packages to load at the start, and those lacking.

    The kernel loads what a cell imports, but cannot see into a helper module.
    """
    users: dict[str, list[Path]] = {}
    for assignment in sorted(path for path in files.iterdir() if path.is_dir()):
        for path, modules in libraries_in(assignment).items():
            for module in sorted(modules - {KIT}):
                users.setdefault(module, []).append(path.relative_to(files))
    at_start, lacking = [], {}
    for module, paths in users.items():
        package = runtime.package_of(module)
        if not package or not _could_add(runtime, package):
            lacking[module] = [path.as_posix() for path in paths]
        elif any(path.suffix == ".py" for path in paths):
            at_start.append(package)
    return at_start, lacking


def _could_add(runtime: Runtime, package: str) -> bool:
    # Boneyard itself holds the answers.
    if package == "boneyard":
        return False
    try:
        runtime.add([package])
    except NotFetched:
        return False
    return True


def _put_in_place(built: Path, target: Path) -> None:
    """Replace what a build makes, and leave the owner's own files, such as `.git` and `CNAME`."""
    (target / _OUR_EXTENSION).mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=target, prefix=".site-") as scratch:
        for path in sorted(Path(shutil.move(built, scratch)).iterdir()):
            if path.is_dir():
                swap_in(path, target / path.name)
            else:
                path.replace(target / path.name)
