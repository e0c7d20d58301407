"""Lets nbgrader work in a folder with a name such as `CS101 [2026]`."""

import glob
import os
import sys
from pathlib import Path
from types import SimpleNamespace


def allow_brackets() -> None:
    """nbgrader takes a whole path for a pattern, so `[2026]` matches one digit and nothing is
    found, or ignored. This gives its modules a `glob` that takes existing folders literally."""
    for name, module in list(sys.modules.items()):
        if name.startswith("nbgrader.") and vars(module).get("glob") is glob:
            vars(module)["glob"] = SimpleNamespace(**vars(glob) | {"glob": _glob})


def _glob(pattern: str, recursive: bool = False) -> list[str]:
    folder = pattern
    while folder and not Path(folder).is_dir():
        folder = folder.rpartition(os.sep)[0]
    return glob.glob(glob.escape(folder) + pattern[len(folder) :], recursive=recursive)  # noqa: PTH207
