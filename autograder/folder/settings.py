"""Reads a course's nbgrader settings, without the cost of importing nbgrader."""

import os
import sys
from collections.abc import Iterable
from contextlib import chdir
from pathlib import Path
from typing import Literal, get_args

from jupyter_core.paths import jupyter_config_path
from traitlets.config import Config, JSONFileConfigLoader, PyFileConfigLoader

from autograder.errors import BoneyardError

SETTINGS = "nbgrader_config.py"
Step = Literal["source", "release", "submitted", "autograded", "feedback"]
STEPS: tuple[Step, ...] = get_args(Step)
_LOADERS = {".py": PyFileConfigLoader, ".json": JSONFileConfigLoader}
# Sections that nbgrader still reads, with the older name for each course setting.
_OLDER_SECTIONS = ("NbGrader", "NbGraderConfig", "BasicConfig", "BaseNbGraderApp", "BaseApp")
_KEPT_NAMES = ["course_id", "db_url", "directory_structure", "ignore"]
_KEPT_NAMES += [f"{step}_directory" for step in STEPS]
_OLDER_NAMES = {"course_directory": "root"} | {name: name for name in _KEPT_NAMES}


def read_settings(files: Iterable[Path], working_folder: Path) -> Config:
    """Each file overrides those before it."""
    config = Config()
    for path in files:
        try:
            with chdir(working_folder):
                config.merge(_LOADERS[path.suffix](path.name, path=str(path.parent)).load_config())
        except Exception as error:
            raise BoneyardError(
                f"{path} cannot be read ({type(error).__name__}: {error}). "
                "Put that right, and run the command again."
            ) from error
    for section in _OLDER_SECTIONS:
        for old in _OLDER_NAMES.keys() & config.get(section, {}).keys():
            config.CourseDirectory[_OLDER_NAMES[old]] = config[section].pop(old)
    if "course_id" in config.get("Exchange", {}):
        config.CourseDirectory.course_id = config.Exchange.pop("course_id")
    return config


def settings_files(*folders: Path) -> list[Path]:
    """The files that stock nbgrader reads: Jupyter's shared ones, then those in `folders`."""
    places = dict.fromkeys([*map(Path, reversed(jupyter_config_path())), *folders])
    paths = [(place / SETTINGS).with_suffix(suffix) for place in places for suffix in _LOADERS]
    return [path for path in paths if os.path.isfile(path)]  # noqa: PTH113 (a closed folder raises)


def nbgraders_root(folder: Path) -> Path:
    """The course that stock nbgrader works on when it is run in `folder`."""
    allow_plugins_in(folder)
    root = read_settings(settings_files(folder), folder).CourseDirectory.get("root", ".")
    return (folder / str(root)).resolve()


def allow_plugins_in(folder: Path) -> None:
    """nbgrader lets settings name a plugin that is kept beside them."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
