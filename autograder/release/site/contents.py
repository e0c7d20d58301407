"""Gathers what a student sees on the site: the start page and the released assignments."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from autograder.errors import BoneyardError
from autograder.files import files_under
from autograder.folder.course import KIT, Course
from autograder.release.kit import is_kit, uses_the_games, write_kit
from autograder.release.site.start_page import start_page
from tabletop.exercises.house_pig.cards import DECK
from tabletop.notebooks import cells_of, notebook_with, text_of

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
    for name in names:
        release = course.release(name)
        kit = release / KIT if is_kit(release / KIT) else None
        (folder / name).mkdir(parents=True)
        for path in files_under(release):
            inside = path.relative_to(release)
            is_hidden = any(part.startswith((".", "__pycache__")) for part in inside.parts)
            if not is_hidden and kit not in path.parents:
                _require_no_answers(path, name)
                (folder / name / inside).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, folder / name / inside)
    page = start_page([folder / name for name in names], uses_the_games(course, names))
    (folder / "start-here.ipynb").write_text(page, encoding="utf-8")


def copy_site_kit(course: Course, names: Sequence[str], target: Path) -> None:
    """Today's kit, since an earlier Boneyard's may not run in a browser, with the course's deck."""
    write_kit(course, names, target)
    deck = Path("exercises", DECK.parent.name, DECK.name)
    # Every kit has a deck, but only the one beside lesson 10 has been given the course's own.
    for release in map(course.release, names):
        if notebook_with(DECK.parent.name, release):
            shutil.copyfile(release / KIT / deck, target / deck)


def _require_no_answers(path: Path, assignment: str) -> None:
    texts = map(text_of, cells_of(path)) if path.suffix == ".ipynb" else ()
    if any(line.strip() in _FOR_INSTRUCTORS for text in texts for line in text.splitlines()):
        raise BoneyardError(
            f"{path} holds a model answer or a hidden test, so no site was built. Take that "
            f"notebook out of the assignment's source if it is no lesson, and run "
            f"`boneyard release {assignment}`."
        )
