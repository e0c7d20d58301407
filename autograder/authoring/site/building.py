"""Builds the site aside, and then puts it in place, so that a failure changes nothing."""

import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

from jupyter_core.paths import jupyter_path
from jupyterlite_pyodide_kernel.constants import PYODIDE_KERNEL_NPM_NAME, PYODIDE_KERNEL_PLUGIN_ID

from autograder.authoring.site.contents import copy_contents, copy_site_kit, libraries_in, released
from autograder.authoring.site.fetching import NotFetched, fetch_pyodide
from autograder.authoring.site.runtime import KERNEL_PACKAGES, Runtime
from autograder.authoring.site.wheels import new_wheel
from autograder.course.files import files_under, swap_in
from autograder.course.folder import KIT, MARKER, Course
from autograder.errors import BoneyardError

_HERE = Path(__file__).parent
# Only a site of ours has this.
_OUR_EXTENSION = Path("extensions", "boneyard")

# A browser refuses these under any other type, and Windows often has others on record.
_TYPES = {".js": "text/javascript", ".mjs": "text/javascript", ".wasm": "application/wasm"}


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


def kernel_extension() -> Path:
    """Where the installed Pyodide kernel keeps the part that runs in the page."""
    homes = [f"{sys.prefix}/share/jupyter/labextensions", *jupyter_path("labextensions")]
    for home in homes:
        if (folder := Path(home, PYODIDE_KERNEL_NPM_NAME)).is_dir():
            return folder
    raise BoneyardError(
        "The extension of jupyterlite-pyodide-kernel was not found. Install that package again."
    )


def run_build(folder: Path, extensions: Sequence[Path], kernel: Mapping[str, object]) -> Path:
    """Build a site from `folder`'s `files/` and `static/pyodide/`, and give the folder it is in.

    `kernel` holds settings for the Pyodide kernel. Of this machine's extensions, only the kernel's
    is taken: nbgrader's, for one, needs a server.
    """
    page = {
        "exposeAppInBrowser": True,
        "litePluginSettings": {PYODIDE_KERNEL_PLUGIN_ID: {"disablePyPIFallback": True, **kernel}},
        "settingsOverrides": {
            "@jupyterlab/notebook-extension:tracker": {"codeCellConfig": {"lineNumbers": True}},
            # The site's own script does the saving.
            "@jupyterlab/docmanager-extension:plugin": {"autosave": False},
        },
    }
    build = {
        "federated_extensions": [str(each) for each in (kernel_extension(), *extensions)],
        "ignore_contents": [],
        "ignore_sys_prefix": True,
        "no_sourcemaps": True,
        "output_dir": str(folder / "site"),
    }
    for name, content in {
        "jupyter-lite.json": {"jupyter-lite-schema-version": 0, "jupyter-config-data": page},
        "jupyter_lite_config.json": {"LiteBuildConfig": build},
    }.items():
        (folder / name).write_text(json.dumps(content), encoding="utf-8")
    done = subprocess.run(
        [sys.executable, "-m", "jupyterlite_core", "build"],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        said = "\n  ".join(done.stdout.strip().splitlines()[-15:])
        raise BoneyardError(f"JupyterLite could not build the site. It said:\n  {said}")
    return folder / "site"


class _Handler(SimpleHTTPRequestHandler):
    extensions_map = SimpleHTTPRequestHandler.extensions_map | _TYPES

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


class _Server(ThreadingHTTPServer):
    # A page asks for dozens of files at once.
    request_queue_size = 128

    def handle_error(self, request: object, client_address: object) -> None:
        """A browser that leaves halfway through a file is no news."""


def preview_server(folder: Path, port: int) -> ThreadingHTTPServer:
    try:
        return _Server(("127.0.0.1", port), partial(_Handler, directory=str(folder)))
    except OSError as error:
        raise BoneyardError(
            f"Port {port} cannot be used ({error.strerror}). Choose another with --port."
        ) from error
