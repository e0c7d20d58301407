"""Opens nbgrader's gradebook, and keeps two commands from changing a course at once."""

import os
import shutil
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout
from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from sqlalchemy.exc import DatabaseError

from autograder.errors import BoneyardError
from autograder.folder.course import Course

# The first release used the last two.
_SCRATCH_PREFIXES = (".scratch-", ".intake-", ".release-")


class CourseBusy(BoneyardError):
    """Another command holds the course."""


def put_scripts_on_path() -> None:
    """nbgrader starts `alembic` from PATH, which fails unless the environment is active."""
    scripts, path = sysconfig.get_path("scripts"), os.environ.get("PATH", "")
    if path.split(os.pathsep)[0] != scripts:
        os.environ["PATH"] = os.pathsep.join(filter(None, [scripts, path]))


@contextmanager
def open_gradebook(course: Course) -> Iterator[Gradebook]:
    put_scripts_on_path()
    directory = CourseDirectory(config=course.config)
    try:
        with Gradebook(directory.db_url, directory.course_id or "default_course") as book:
            yield book
    except DatabaseError as error:
        raise BoneyardError(
            f"The gradebook cannot be used ({error.orig}). What was saved before is whole. If "
            "another program is writing to it, let that finish, and run the command again."
        ) from error


@contextmanager
def exclusive(course: Course, wait: float = 2) -> Iterator[None]:
    """Hold the course for one command. It can be nested, and a killed process lets go.

    `wait` is in seconds, and outlasts the moment for which the marking page holds it.
    """
    lock = FileLock(course.root / ".boneyard.lock", is_singleton=True)
    try:
        lock.acquire(timeout=wait)
    except Timeout:
        raise CourseBusy(
            "Another boneyard command is working in this course folder. "
            "Wait for it to finish, and run this one again."
        ) from None
    try:
        if lock.lock_counter == 1:
            _remove_leftovers(course)
        yield
    finally:
        lock.release()


@contextmanager
def scratch_folder(course: Course) -> Iterator[Path]:
    """A folder on the course's own disk. If this run is killed, the next command removes it."""
    with (
        exclusive(course),
        TemporaryDirectory(dir=course.root, prefix=_SCRATCH_PREFIXES[0]) as made,
    ):
        yield Path(made)


def _remove_leftovers(course: Course) -> None:
    for path in course.root.iterdir():
        if path.name.startswith(_SCRATCH_PREFIXES):
            shutil.rmtree(path, ignore_errors=True)
