"""Runs JupyterLite's own build."""

import json
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from jupyter_core.paths import jupyter_path
from jupyterlite_pyodide_kernel.constants import PYODIDE_KERNEL_NPM_NAME, PYODIDE_KERNEL_PLUGIN_ID

from autograder.errors import BoneyardError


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
