"""Makes an instructor's course folder, and a student's copy of the lessons."""

import shutil
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.errors import BoneyardError
from autograder.folder.course import KIT, MARKER, Course, bundled, find_root, write_marker
from autograder.folder.settings import SETTINGS
from autograder.release.as_shipped import release_as_shipped
from autograder.release.gradebooks import create_gradebook
from autograder.release.handout import start_here
from autograder.release.next_year import copy_course, students_named
from autograder.release.shipped import copy_in, shipped_assignments, shipped_lessons

_OURS = (MARKER, SETTINGS, "source", "release", "gradebook.db")
# Goes through the assignments, and may say which one it is at.
Progress = Callable[[Sequence[str]], Iterable[str]]


def create_course(root: Path, seed: int | None = None, progress: Progress = iter) -> Course:
    """A new course folder, with every assignment released."""
    _claim(root)
    shutil.copyfile(bundled(SETTINGS), root / SETTINGS)
    create_gradebook(root / "gradebook.db")
    write_marker(root, seed)
    course = Course.open(root)
    copy_in(course, shipped_assignments())
    for assignment in progress(course.assignments()):
        # The lessons as shipped are proved by the project's own tests.
        release_as_shipped(course, assignment)
    return course


def create_from(old: Course, root: Path, progress: Progress = iter) -> tuple[Course, list[str]]:
    """Next year's folder, and its warnings. An assignment that fails does not stop the others."""
    # Imported here, since it brings in nbgrader, which a new course and `learn` do without.
    from autograder.release.generation import release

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
    if not course.config.CourseDirectory.get("db_url"):
        create_gradebook(course.root / "gradebook.db")
    for assignment in progress(course.assignments()):
        try:
            warnings += release(course, assignment)
        except BoneyardError as error:
            warnings.append(str(error))
    return course, warnings


def copy_lessons(folder: Path, progress: Progress = iter) -> list[Path]:
    """Add whatever a student's copy lacks, and list it. Nothing that is there is touched."""
    _make_folder(folder)
    if find_root(folder) == folder.resolve():
        raise BoneyardError(f"{folder} is an instructor's course folder. Choose another folder.")
    lessons = [Path(p.parent.name, p.name) for p in shipped_lessons()]
    wanted = [*lessons, *dict.fromkeys(lesson.parent / KIT for lesson in lessons)]
    missing = [path for path in wanted if not (folder / path).exists()]
    if missing:
        with TemporaryDirectory() as scratch:
            # Always the same seed, so that a lesson that is added again has the same deck.
            released = create_course(Path(scratch), 0, progress).step_folder("release")
            for path in missing:
                _make_folder((folder / path).parent)
                shutil.move(released / path, folder / path)
    if not (welcome := folder / "start-here.ipynb").exists():
        welcome.write_text(start_here(), encoding="utf-8")
    return [path for path in missing if path in lessons]


def _make_folder(folder: Path) -> None:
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
    if "?" in str(root.resolve()):
        raise BoneyardError(
            "nbgrader cannot keep a gradebook in a folder that has a ? in its path, so nothing was "
            "made. Choose another name."
        )
    _make_folder(root)
