"""Makes an nbgrader course a Boneyard folder. Of its files, only the settings change."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from IPython.paths import get_ipython_dir

from autograder.authoring.release import release
from autograder.authoring.shipped import copy_in
from autograder.course.assignment import Assignment, Lesson
from autograder.course.files import read_notebook
from autograder.course.folder import (
    MARKER,
    SETTINGS,
    Course,
    connect_settings,
    find_root,
    nbgraders_root,
    write_marker,
)
from autograder.course.settings import RunLimits
from autograder.course.stock_settings import require_usable
from autograder.errors import BoneyardError
from autograder.grader.kernels import absent_kernels
from autograder.grader.notebooks import kernel_for
from autograder.ledger.opening import open_course, opened


def adopt(folder: Path) -> tuple[Course, bool]:
    """The course that nbgrader works on when run in `folder`, and whether it is newly ours."""
    folder = folder.resolve()
    # A folder with settings of its own is a course of its own, even inside another.
    if (root := find_root(folder)) and (root == folder or not (folder / SETTINGS).exists()):
        return open_course(root), False
    root = nbgraders_root(folder)
    if (root / MARKER).exists():
        return open_course(root), False
    if not root.is_dir():
        raise BoneyardError(
            f"Your nbgrader settings put the course in {root}, which does not exist. Put "
            "CourseDirectory.root right, and run the command again."
        )
    write_marker(root, adopted=folder)
    try:
        course = Course.open(root)
        _require_a_course(course, folder)
        require_usable(course)
        connect_settings(folder / SETTINGS)
    except BaseException:
        (root / MARKER).unlink()
        raise
    return course, True


def doubts_about(course: Course) -> Iterator[str]:
    """What will stop an assignment from being graded, or may make it run otherwise."""
    absent: set[str] = set()
    for name in course.assignments():
        try:
            read = ((path.stem, read_notebook(path)) for path in course.notebooks(name))
            lessons = [Lesson(stem, nb["cells"], nb.get("metadata", {})) for stem, nb in read]
            absent |= absent_kernels(course, [each for each in lessons if each.is_python])
            kernel_for(course, Assignment(name, lessons))
        except BoneyardError as error:
            yield f"{name} cannot be graded yet. {error}"
    for name in sorted(absent):
        yield f"The kernel {name!r} is not installed here, so Boneyard's own Python is used for it."
    if variables := RunLimits(config=course.config).environment:
        yield f"Students' code will see these variables of your settings: {', '.join(variables)}."
    for path in sorted(Path(get_ipython_dir(), "profile_default/startup").glob("*.*py")):
        yield (
            f"{path} is not run in grading. If notebooks need it, add "
            f"--IPKernelApp.exec_files={path} to c.Execute.extra_arguments."
        )


def add_assignment(course: Course, name: str) -> list[str]:
    """Copy in one of Boneyard's assignments and release it. What comes back are warnings."""
    with opened(course) as ledger:
        is_known = name in ledger.record.releases or ledger.record.with_work(name)
        if is_known or course.source(name).exists() or course.release(name).exists():
            raise BoneyardError(
                f"This course already has an assignment called {name}, so it was not added. If "
                "that one is Boneyard's, `boneyard upgrade` brings it up to date."
            )
        copy_in(course, [name])
        try:
            return release(ledger, name)
        except BaseException:
            shutil.rmtree(course.source(name))
            raise


def _require_a_course(course: Course, folder: Path) -> None:
    if not (course.assignments() or (folder / SETTINGS).exists()):
        raise BoneyardError(
            f"{course.root} is not an nbgrader course: it has no {SETTINGS}, and no notebooks in "
            f"{course.step_folder('source')}. Run this in the folder where you run nbgrader, or "
            "start a new course with `boneyard init DIR`."
        )
