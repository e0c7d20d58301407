"""Copies what an instructor wrote into a new course folder, and nothing about any student."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from autograder.exercises import ADDED_FOLDER
from autograder.folder.course import Course, write_marker
from autograder.folder.settings import SETTINGS, STEPS
from autograder.release.shipped import RECORD

_LEFT_BEHIND = shutil.ignore_patterns("__pycache__", ".ipynb_checkpoints")


def copy_course(old: Course, root: Path) -> Course:
    """Only what is known to be teaching material is copied. Nothing is released yet."""
    settings = old.settings_file if old.settings_file.exists() else old.working_folder / SETTINGS
    text = settings.read_bytes() if settings.exists() else b"c = get_config()  # noqa: F821\n"
    for folder, path in _kept(old, text.decode(errors="replace")):
        target = root / path.relative_to(folder)
        target.parent.mkdir(parents=True, exist_ok=True)
        _copy(path, target)
    (root / SETTINGS).write_bytes(text + (_own_places(old) + _newer_settings(old, text)).encode())
    write_marker(root, adopted=root if old.is_adopted else None)
    new = Course.open(root)
    for assignment in old.assignments():
        _copy(old.source(assignment), new.source(assignment))
    for path in filter(Path.is_file, old.step_folder("source").glob("*")):
        _copy(path, new.step_folder("source") / path.name)
    return new


def students_named(old: Course, new: Course) -> list[str]:
    """A warning if the settings, which are copied whole, hold an id of the old class."""
    text = new.settings_file.read_text(encoding="utf-8", errors="replace")
    quoted = {word for part in re.findall(r"""["'](.*?)["']""", text) for word in part.split(",")}
    if named := sorted(quoted.intersection(old.students_in("submitted"))):
        return [f"{new.settings_file} still names {', '.join(named)}. Take that out."]
    return []


def _copy(path: Path, target: Path) -> None:
    if path.is_dir():
        shutil.copytree(path, target, ignore=_LEFT_BEHIND, dirs_exist_ok=True)
    else:
        shutil.copyfile(path, target)


def _kept(old: Course, settings: str) -> Iterator[tuple[Path, Path]]:
    """What goes with the lessons, each with the folder that its place is counted from."""
    names = [ADDED_FOLDER, RECORD, "autotests.yml", "nbgrader_config.json"]
    names += old.config.get("IncludeHeaderFooter", {}).values()
    for path in (old.root / name for name in names if name):
        if path.exists() and path.resolve().is_relative_to(old.root):
            yield old.root, path.resolve()
    # A plugin is named as "module.Class", or imported.
    for first, second in re.findall(
        r"""["']([\w.]+)\.\w+["']|(?:from|import) ([\w.]+)""", settings
    ):
        path = old.working_folder.joinpath(*(first or second).split(".")).with_suffix(".py")
        if path.is_file():
            yield old.working_folder, path


def _own_places(old: Course) -> str:
    """Settings that keep the new folder from using the old one's gradebook or students' folders."""
    theirs = old.config_as_written.CourseDirectory
    lines = []
    if "root" in theirs:
        lines.append("root = str(Path(__file__).resolve().parent)")
    url = str(theirs.get("db_url", ""))
    if url and not (url.startswith("sqlite:///") and _is_inside(url.removeprefix("sqlite:///"))):
        lines.append(
            """db_url = f"sqlite:///{Path(__file__).resolve().parent / 'gradebook.db'}\""""
        )
    for step in STEPS:
        if not _is_inside(theirs.get(f"{step}_directory", step)):
            lines.append(f'{step}_directory = "{step}"')
    if not _is_inside(theirs.get("directory_structure", "")):
        lines.append('directory_structure = "{nbgrader_step}/{student_id}/{assignment_id}"')
    if not lines:
        return ""
    heading = "\n# This folder has its own gradebook and hand-ins.\nfrom pathlib import Path\n\n"
    return heading + "".join(f"c.CourseDirectory.{line}\n" for line in lines)


def _is_inside(path: str) -> bool:
    return not Path(path).is_absolute() and ".." not in Path(path).parts


def _newer_settings(old: Course, text: bytes) -> str:
    """What any new folder has, and an older one may lack."""
    lines = []
    if "carry_forward" not in old.config.get("Mistakes", {}):
        lines += ["# A mistake costs only the check that it belongs to."]
        lines += ["c.Mistakes.carry_forward = True"]
    if b"allow_brackets" not in text and not old.is_adopted:
        lines += ["from autograder.stock.paths import allow_brackets", "allow_brackets()"]
    return "".join(f"\n{line}" for line in [*lines, ""]) if lines else ""
