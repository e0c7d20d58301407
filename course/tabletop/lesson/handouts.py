"""Carries a student's work into a corrected handout that they have unpacked beside the old one."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from tabletop.display.html import KIT, show, show_list
from tabletop.lesson.corrections import Notebook, correct, digest_of, edition_of, given_to, stamp_in
from tabletop.lesson.finding import answer_ids, lessons_in
from tabletop.lesson.packing import files_in
from tabletop.notebooks import cells_of, nbgrader_of

_RELOAD = "To see it in a lesson that is open, choose File → Reload Notebook from Disk."


@cache
def carry_work_over() -> None:
    """The old folder is left as it is. In that one, this only says where to carry on."""
    here = Path.cwd().resolve()
    if os.environ.get("NBGRADER_EXECUTION") or here != KIT.parent.resolve():
        return
    if here not in (numbers := _handouts_beside(here)):
        return
    folders = sorted(numbers, key=lambda folder: -numbers[folder])
    if numbers[folders[0]] > numbers[here]:
        step = f"Save, then open this lesson in `{folders[0]}` and run its first cell."
        show_list("unwritten", "You have a corrected handout", [], [], [step])
        return
    older = [folder for folder in folders if numbers[folder] < numbers[here]]
    items: list[str] = []
    warnings: list[str] = []
    for lesson in lessons_in(here):
        try:
            if work := next(_work_on(lesson, older), None):
                items += _carry(work, lesson, warnings)
        except (OSError, ValueError, LookupError, TypeError) as error:
            warnings.append(f"Copy your work on {lesson.name} from `{older[0]}` ({error!r}).")
    if items or warnings:
        show_list("unwritten", "This is a corrected handout", items, [], warnings)
    if items:
        show(_RELOAD, "lesson/reload.html", how=_RELOAD)


def _handouts_beside(here: Path) -> dict[Path, int]:
    """Each folder of this assignment, with the number of its release."""
    ours = next((stamp_in(_read(path)) for path in lessons_in(here)), {})
    # Windows unpacks each zip into a folder of its own. Beside a home folder are other people's.
    outer = here.parent if [*here.parent.glob("[!._]*")] == [here] else here
    if "number" not in ours or Path.home().is_relative_to(outer):
        return {}
    numbers = {}
    for each in outer.parent.glob("[!.]*"):
        for folder in (each, each / ours["assignment"]):
            with suppress(OSError, ValueError):
                # nbgrader dates each hand-in, and the next one is another student's.
                if (folder / KIT.name).is_dir() and not (folder / "timestamp.txt").exists():
                    for stamp in (stamp_in(_read(path)) for path in lessons_in(folder)):
                        if all(stamp.get(k, ours[k]) == ours[k] for k in ("assignment", "course")):
                            numbers[folder] = stamp.get("number", 0)
    return numbers


def _work_on(lesson: Path, folders: list[Path]) -> Iterator[Path]:
    """Their copies that hold something of their own, even under another name."""
    ours, asked = _read(lesson), set(answer_ids(cells_of(lesson)))
    others = {path.name for path in lessons_in(lesson.parent)} - {lesson.name}
    for folder in folders:
        for path in sorted(lessons_in(folder), key=lambda path: path.name != lesson.name):
            if path.name not in others and asked.intersection(answer_ids(cells_of(path))):
                theirs = _read(path)
                if {*map(digest_of, theirs["cells"])} - {*given_to(theirs, ours)}:
                    yield path


def _carry(work: Path, lesson: Path, warnings: list[str]) -> list[str]:
    """Gives what to say of it."""
    ours, theirs = _read(lesson), _read(work)
    stamp, as_left = stamp_in(ours), edition_of(theirs["cells"])
    if stamp.get("carried") == as_left:
        return []
    answers = {digest_of(cell) for cell in ours["cells"] if nbgrader_of(cell).get("solution")}
    if "carried" in stamp or answers - {*given_to(ours, ours), *as_left.split()}:
        warnings.append(
            f"You have worked on {lesson.name} both here and in `{work.parent}`. Copy what you "
            "want from there, and then move that folder away."
        )
        return []
    for name, path in files_in(work.parent, warnings).items():
        if path != work and not (lesson.parent / name).exists():
            (lesson.parent / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, lesson.parent / name)
        elif path.suffix == ".py" and path.read_bytes() != (lesson.parent / name).read_bytes():
            warnings.append(f"`{path}` differs from the one here. Copy any work of yours from it.")
    notebook, changes = correct(theirs, ours, str(work))
    notebook["metadata"]["boneyard"] = {**stamp, "carried": as_left}
    partial = lesson.with_name(f".{lesson.name}.partial")
    partial.write_text(json.dumps(notebook, indent=1), encoding="utf-8")
    partial.replace(lesson)
    return [f"Your work in `{work}` is now in {lesson.name} here.", *changes]


def _read(path: Path) -> Notebook:
    notebook: Notebook = json.loads(path.read_bytes())
    return notebook
