"""Makes a student's own copy of the lessons, and keeps it up to date round their work."""

import shutil
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.authoring.creation import Progress, create_course, make_folder
from autograder.authoring.kit import is_kit
from autograder.authoring.release import start_here
from autograder.authoring.shipped import shipped_lessons
from autograder.course.files import (
    by_name,
    hash_of,
    hashes_of,
    installed_digest,
    read_notebook,
    short_digest,
    write_notebook,
    write_whole,
)
from autograder.course.folder import KIT, find_root
from autograder.errors import BoneyardError
from tabletop.lesson.corrections import correct, stamp_in
from tabletop.notebooks import cells_of, read_text

# Holds the version that last wrote the folder, since releasing the lessons takes seconds.
_VERSION = ".boneyard-version"
# Always the same, so that a lesson that is added again has the same deck.
_SEED = 0


@dataclass
class Copied:
    """`corrected` has what changed in each lesson. Their old copies are in `aside`."""

    aside: Path
    added: list[Path] = field(default_factory=list)
    corrected: dict[Path, list[str]] = field(default_factory=dict)


def copy_lessons(folder: Path, progress: Progress = iter) -> Copied:
    make_folder(folder)
    if find_root(folder) == folder.resolve():
        raise BoneyardError(f"{folder} is an instructor's course folder. Choose another folder.")
    copied = Copied(Path("replaced", f"{datetime.now():%Y-%m-%d-%H%M%S}"))
    lessons = [Path(p.parent.name, p.name) for p in shipped_lessons()]
    kits = dict.fromkeys(lesson.parent / KIT for lesson in lessons)
    version = short_digest([installed_digest(), *map(hash_of, shipped_lessons())])
    is_whole = all((folder / path).exists() for path in (*lessons, *kits))
    if not is_whole or read_text(folder / _VERSION) != version:
        with TemporaryDirectory() as scratch:
            released = create_course(Path(scratch), _SEED, progress).step_folder("release")
            # An instructor's handout has its own lessons and deck, which ours must not replace.
            theirs = {kit.parent for kit in kits if _is_handout(folder / kit.parent)}
            for path in lessons:
                if not (folder / path).exists():
                    write_whole(folder / path, (released / path).read_bytes())
                    copied.added.append(path)
                elif path.parent not in theirs and cells_of(folder / path):
                    _correct(folder, path, released / path, copied)
            for kit in kits:
                if not (folder / kit).exists():
                    shutil.move(released / kit, folder / kit)
                elif kit.parent not in theirs and is_kit(folder / kit):
                    _renew_kit(folder / kit, released / kit, folder / copied.aside / kit)
        write_whole(folder / _VERSION, version.encode())
    if not (welcome := folder / "start-here.ipynb").exists():
        welcome.write_text(start_here(), encoding="utf-8")
    return copied


def _is_handout(folder: Path) -> bool:
    courses = set()
    for path in folder.glob("*.ipynb"):
        with suppress(BoneyardError):
            courses.add(stamp_in(read_notebook(path)).get("course"))
    return (folder / "start-here.ipynb").exists() or bool(courses - {None, short_digest(_SEED)})


def _correct(folder: Path, path: Path, released: Path, copied: Copied) -> None:
    theirs, ours = read_notebook(folder / path), read_notebook(released)
    notebook, changes = correct(theirs, ours, (copied.aside / path).as_posix())
    if changes:
        write_whole(folder / copied.aside / path, (folder / path).read_bytes())
        write_notebook(folder / path, notebook)
        copied.corrected[path] = changes


def _renew_kit(kit: Path, released: Path, aside: Path) -> None:
    """The old one is kept too, since a student may have saved something in it."""
    old = {name: path for name, path in by_name(kit).items() if path.suffix != ".pyc"}
    if hashes_of(old) != hashes_of(by_name(released)):
        make_folder(aside.parent)
        shutil.move(kit, aside)
        shutil.move(released, kit)
