"""Writes the zip: two scripts, the release, its settings, Boneyard itself and what to install."""

import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from importlib import metadata, resources
from pathlib import Path

from traitlets.config import Config

from autograder.authoring.gradescope.bundle import Bundle
from autograder.course.assignment import Assignment
from autograder.course.files import by_name, write_whole, zipped
from autograder.course.folder import FORMAT, MARKER, SETTINGS
from autograder.course.settings import (
    InputLimits,
    Mistakes,
    RunLimits,
    cell_seconds,
    editable_files,
    ignored_stderr,
)
from autograder.errors import BoneyardError
from autograder.grader.kernels import Kernel
from autograder.grader.notebooks import instructors_code, kernel_for, libraries_in
from autograder.ledger.database import Ledger
from autograder.ledger.opening import released
from autograder.rebuild.documents import python_text
from autograder.sandbox.inside.confinement import HIDDEN
from tabletop.notebooks import cells_of, text_of

_SCRIPTS = ("setup.sh", "run_autograder")
# Of Gradescope's 768, this leaves enough for the grader and for the libraries that it loads ahead.
_NOTEBOOK_MEGABYTES = 450


def write_autograder(ledger: Ledger, name: str) -> list[str]:
    """For the last release. Gives what to tell the instructor."""
    course, release = ledger.course, ledger.release(name)
    tests = [cell.points or 0 for cell in release.cells.values() if cell.role == "test"]
    if not tests:
        raise BoneyardError(f"{name} has no test cell, so it needs no autograder on Gradescope.")
    kernel = kernel_for(course, release)
    release = replace(release, released={**_libraries(kernel), **release.released})
    others = [Assignment(n, ledger.release(n).lessons) for n in released(ledger) if n != name]
    files = Bundle(release, others, ledger.record.releases[name]).files()
    for folder in (Path(str(resources.files(package))) for package in HIDDEN):
        own = _sources(folder, f"boneyard/{folder.name}/")
        files |= {file: path.read_bytes() for file, path in own.items()}
    # Read as text, since a checkout on Windows may have changed their line endings.
    texts = {n: Path(__file__).with_name(n).read_text("utf-8") for n in _SCRIPTS} | {
        **_requirements(release, kernel),
        "python-version": "{}.{}\n".format(*sys.version_info),
        MARKER: f"format = {FORMAT}\nseed = {course.seed}\n",
        SETTINGS: "".join(f"{line}\n" for line in _settings(course.config, release, kernel)),
    }
    path = course.handout(name).with_name(f"{name}-gradescope.zip")
    write_whole(path, zipped(files | {n: text.encode() for n, text in texts.items()}))
    told = [
        f"For Gradescope, and not for students, since it has the answers: {path}",
        f"There, give the autograder {sum(tests):g} points, and set aside "
        f"{release.possible - sum(tests):g} for marking by hand.",
    ]
    if (rules := ledger.rules(name)).charges("") or rules.late.resubmission:
        told.append("The autograder takes nothing off for lateness. Set that up on Gradescope.")
    if RunLimits(config=course.config).readable:
        told.append("The folders in RunLimits.readable are not in the zip. Add them in setup.sh.")
    return told


def _libraries(kernel: Kernel) -> dict[str, Path]:
    """The course's own modules. Beside the notebooks, they are found on any machine."""
    files: dict[str, Path] = {}
    for place in map(Path, kernel.libraries):
        top = "" if str(place) in kernel.folders else f"{place.name}/"
        files |= {place.name: place} if place.is_file() else _sources(place, top)
    return files


def _sources(folder: Path, top: str) -> dict[str, Path]:
    found = by_name(folder).items()
    return {top + n: path for n, path in found if not re.search(r"__pycache__|(^|/)\.", n)}


def _settings(config: Config, release: Assignment, kernel: Kernel) -> Iterator[str]:
    """Only those that bear on a mark. The course's own file may need its own machine."""
    yield "from math import inf\n\nc = get_config()"
    if not all(lesson.uses_kit for lesson in release.lessons):
        yield f"c.RunLimits.memory_mb = {_NOTEBOOK_MEGABYTES}"
    for kind in (Mistakes, RunLimits, InputLimits):
        for name in sorted(config[kind.__name__].keys() & kind.class_trait_names(config=True)):
            if name != "environment":
                yield f"c.{kind.__name__}.{name} = {getattr(kind(config=config), name)!r}"
    # These two name folders of the instructor's machine.
    variables = {k: v for k, v in kernel.variables.items() if k not in ("PATH", "PYTHONPATH")}
    yield f"c.RunLimits.environment = {variables!r}"
    yield 'c.Execute.kernel_name = "python3"'
    arguments = [f"--IPKernelApp.exec_lines={code}" for code in kernel.start_up]
    yield f"c.Execute.extra_arguments = {arguments!r}"
    editable = {release.name: editable_files(config, release.name)}
    yield f"c.Autograde.exclude_overwriting = {editable!r}"
    yield f"c.Execute.timeout = {cell_seconds(config)!r}"
    yield f"c.IgnorePattern.enabled, c.IgnorePattern.pattern = True, {ignored_stderr(config)!r}"


def _requirements(release: Assignment, kernel: Kernel) -> dict[str, str]:
    """What Boneyard and the instructor's code import. Whatever those need is pinned as well."""
    code = [*kernel.start_up, *instructors_code(release)]
    for name, path in release.private.items():
        if name.endswith(".ipynb"):
            code += [text_of(cell) for cell in cells_of(path) if cell["cell_type"] == "code"]
        elif name.endswith(".py"):
            code.append(python_text(path.read_bytes()))
    owners = metadata.packages_distributions()
    modules = {name.partition(".")[0] for name in libraries_in(code, release)}
    names = {owner for module in modules for owner in owners.get(module, ())}
    for found in map(metadata.distribution, names):
        if found.read_text("direct_url.json") and "conda" not in str(found.read_text("INSTALLER")):
            raise BoneyardError(
                f"{release.name} imports {found.name}, which was not installed from PyPI, so "
                "Gradescope could not fetch it and no autograder was written. Put its files beside "
                "the source notebooks, or install it from PyPI."
            )
    ours = (each for each in metadata.requires("boneyard") or () if "extra ==" not in each)
    names |= {re.split(r"[^\w.-]", each)[0] for each in ours}
    return {
        "requirements.txt": _pinned(names),
        "constraints.txt": _pinned({each.name for each in metadata.distributions() if each.name}),
    }


def _pinned(names: set[str]) -> str:
    """PyPI has no local version, such as the `+cpu` in `2.1+cpu`."""
    return "".join(f"{n}=={metadata.version(n).partition('+')[0]}\n" for n in sorted(names))
