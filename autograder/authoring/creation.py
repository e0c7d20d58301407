"""Makes a course folder, new or from last year's."""

import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from autograder.authoring.release import release
from autograder.authoring.shipped import RECORD, copy_in, shipped_assignments
from autograder.course.folder import (
    EXERCISES,
    MARKER,
    SETTINGS,
    STEPS,
    Course,
    bundled,
    connect_settings,
    write_marker,
)
from autograder.errors import BoneyardError
from autograder.ledger.database import Ledger
from autograder.ledger.opening import opened

_OURS = (MARKER, SETTINGS, "source", "release", "gradebook.db")
# Goes through the assignments, and may say which one it is at.
Progress = Callable[[Sequence[str]], Iterable[str]]

_LEFT_BEHIND = shutil.ignore_patterns("__pycache__", ".ipynb_checkpoints")


def create_course(root: Path, seed: int | None = None, progress: Progress = iter) -> Course:
    """A new course folder, with every assignment released."""
    _claim(root)
    shutil.copyfile(bundled(SETTINGS), root / SETTINGS)
    write_marker(root, seed)
    course = Course.open(root)
    copy_in(course, shipped_assignments())
    with opened(course) as ledger:
        for assignment in progress(course.assignments()):
            # The lessons as shipped are proved by the project's own tests.
            release(ledger, assignment, prove=False)
    return course


def create_from(old: Course, root: Path, progress: Progress = iter) -> tuple[Course, list[str]]:
    """Next year's folder, and its warnings. An assignment that fails does not stop the others."""
    if root.resolve().is_relative_to(old.root):
        raise BoneyardError(f"{root} is inside the old course. Choose a folder beside it.")
    if root.is_dir() and any(root.iterdir()):
        raise BoneyardError(f"{root} is not empty, so nothing was changed. Choose a new folder.")
    _claim(root)
    try:
        course = copy_course(old, root.resolve())
    except BaseException:
        shutil.rmtree(root, ignore_errors=True)
        raise
    warnings = students_named(old, course)
    with opened(course) as ledger:
        for assignment in progress(course.assignments()):
            try:
                warnings += release(ledger, assignment)
            except BoneyardError as error:
                warnings.append(str(error))
    return course, warnings


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BoneyardError(
            f"The folder {folder} cannot be made ({error.strerror}). Choose another place."
        ) from error


def _claim(root: Path) -> None:
    if taken := [name for name in _OURS if (root / name).exists()]:
        step = "" if MARKER in taken else " To use an nbgrader course, run `boneyard adopt` in it."
        raise BoneyardError(
            f"{root} already has {', '.join(taken)}, so nothing was changed. "
            f"Choose a new folder.{step}"
        )
    make_folder(root)


def copy_course(old: Course, root: Path) -> Course:
    """Only what is known to be teaching material is copied. Nothing is released yet."""
    settings = old.settings_file if old.settings_file.exists() else old.working_folder / SETTINGS
    text = settings.read_bytes() if settings.exists() else b"c = get_config()  # noqa: F821\n"
    for folder, path in _kept(old, text.decode(errors="replace")):
        target = root / path.relative_to(folder)
        target.parent.mkdir(parents=True, exist_ok=True)
        _copy(path, target)
    (root / SETTINGS).write_bytes(text + _own_places(old).encode())
    connect_settings(root / SETTINGS)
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
    if named := sorted(quoted.intersection(Ledger(old, is_dry=True).record.students())):
        return [f"{new.settings_file} still names {', '.join(named)}. Take that out."]
    return []


def _copy(path: Path, target: Path) -> None:
    if path.is_dir():
        shutil.copytree(path, target, ignore=_LEFT_BEHIND, dirs_exist_ok=True)
    else:
        shutil.copyfile(path, target)


def _kept(old: Course, settings: str) -> Iterator[tuple[Path, Path]]:
    """What goes with the lessons, each with the folder that its place is counted from."""
    names = [EXERCISES, RECORD, "autotests.yml", "nbgrader_config.json"]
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
