"""Gathers what a student sees on the site: the start page and the released assignments."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import tabletop
from autograder.errors import BoneyardError
from autograder.files import files_under
from autograder.folder.course import KIT, Course
from autograder.release.handout import start_here
from autograder.release.recordings import record_visible_checks
from tabletop.notebooks import cells_of, text_of

_FOR_INSTRUCTORS = ("### BEGIN SOLUTION", "### BEGIN HIDDEN TESTS")


def released(course: Course, names: Sequence[str]) -> list[str]:
    """These assignments, or with none named, all that have been released."""
    for name in names:
        course.require(name)
        if not course.release(name).is_dir():
            raise BoneyardError(f"{name} has not been released. Run `boneyard release {name}`.")
    chosen = [name for name in names or course.assignments() if course.release(name).is_dir()]
    if not chosen:
        raise BoneyardError("No assignment has been released. Run `boneyard release ASSIGNMENT`.")
    return list(dict.fromkeys(chosen))


def copy_contents(course: Course, names: Sequence[str], folder: Path) -> None:
    """Each release's files, without its copy of the kit: the site has one kit for all of them."""
    folder.mkdir(parents=True)
    (folder / "start-here.ipynb").write_text(start_here(), encoding="utf-8")
    for name in names:
        for path in files_under(course.release(name)):
            inside = path.relative_to(course.release(name))
            if inside.parts[0] != KIT and not any(
                p.startswith((".", "__pyc")) for p in inside.parts
            ):
                _require_no_answers(path, name)
                (folder / name / inside).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, folder / name / inside)


def copy_kit(course: Course, names: Sequence[str], folder: Path) -> None:
    """Today's kit, since one that an earlier Boneyard released may not run in a browser."""
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(
        Path(tabletop.__file__).parent, folder / KIT, ignore=ignore, copy_function=shutil.copyfile
    )
    record_visible_checks(folder / KIT, course.root)


def _require_no_answers(path: Path, assignment: str) -> None:
    texts = map(text_of, cells_of(path)) if path.suffix == ".ipynb" else ()
    if any(line.strip() in _FOR_INSTRUCTORS for text in texts for line in text.splitlines()):
        raise BoneyardError(
            f"{path} holds a model answer or a hidden test, so no site was built. Take that "
            f"notebook out of the assignment's source if it is no lesson, and run "
            f"`boneyard release {assignment}`."
        )
