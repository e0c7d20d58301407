"""Makes the copy of the kit that goes with an assignment, with only what its notebooks use."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

import tabletop
from autograder.authoring import decks
from autograder.course.files import swap_in
from autograder.course.folder import KIT, Course
from autograder.exercises import BUILT_IN, added_names, find_exercise
from autograder.grader.reference import References
from tabletop.exercises import RECORDED
from tabletop.notebooks import Cell, cells_of, id_of, text_of

_IMPORT = re.compile(rf"(?m)^\s*(from|import) {KIT}\b")
# The exercise that a call of the kit names, as in `check("hand-len")` or `earlier("a", "b")`.
_CALL = re.compile(r"\b(?:check|verify|earlier|panel|summary)\(([^()]*)\)")
# What only Boneyard's own lessons need. Of the panels, the checks import only `state`.
_GAMES_OWN = ("players", "workshop.py", "borrowing.py")
_IN_EVERY_KIT = ("__init__.py", "state.py")
_NAME = re.compile(r"""["'](\w+)[-"']""")


def uses_kit(course: Course, assignment: str) -> bool:
    """An instructor's own package may have the kit's name."""
    folder = course.source(assignment) / KIT
    is_theirs = folder.with_suffix(".py").exists() or (folder.exists() and not is_kit(folder))
    return bool(_IMPORT.search(_code(_code_cells(course, [assignment])))) and not is_theirs


def is_kit(folder: Path) -> bool:
    first = folder / "__init__.py"
    return first.is_file() and b"The students' kit" in first.read_bytes()


def exercises_used(course: Course, assignments: Iterable[str]) -> list[str]:
    """Those that the notebooks name, and those that they are built on."""
    cells = _code_cells(course, assignments)
    named = set(_NAME.findall(" ".join(_CALL.findall(_code(cells)))))
    named |= set(added_names(course.root)).intersection(map(id_of, cells))
    own = named.intersection(added_names(course.root))
    built_on = {
        e for name in own if (found := find_exercise(name, course.root)) for e in found.uses
    }
    return sorted((named | built_on) & {*BUILT_IN, *added_names(course.root)})


def uses_the_games(course: Course, assignments: Iterable[str]) -> bool:
    """Do the notebooks use any of Boneyard's own exercises or players?"""
    assignments = list(assignments)
    ours = set(exercises_used(course, assignments)).intersection(BUILT_IN)
    code = _code(_code_cells(course, assignments))
    return bool(ours or re.search(rf"\b{KIT}\b.*\b(players|workshop)\b", code))


def write_kit(course: Course, assignments: Iterable[str], target: Path) -> None:
    """One kit that serves these assignments, with the instructor's own exercises recorded."""
    assignments = list(assignments)
    ignore = _caches if uses_the_games(course, assignments) else _caches_and_games
    installed = Path(tabletop.__file__).parent
    shutil.copytree(installed, target, ignore=ignore, copy_function=shutil.copyfile)
    # No part of lesson 10's game goes out with lesson 6.
    if not re.search(rf"\b{KIT}\b.*\bturns\b", _code(_code_cells(course, assignments))):
        (target / "turns.py").unlink()
    own = set(exercises_used(course, assignments)).intersection(added_names(course.root))
    record_visible_checks(target, course.root, sorted(own))


def refresh_kit(course: Course, assignment: str, prove: bool) -> bool:
    """Stock nbgrader restores only what is in source/, so a kit that is used has a copy there."""
    in_source = course.source(assignment) / KIT
    if not uses_kit(course, assignment):
        if is_kit(in_source):
            shutil.rmtree(in_source)
        return False
    # Outside the assignment, so that what a killed run leaves is never released.
    new = in_source.parent.with_name(f".{assignment}-{KIT}.new")
    shutil.rmtree(new, ignore_errors=True)
    try:
        write_kit(course, [assignment], new)
        swap_in(new, in_source)
    finally:
        shutil.rmtree(new, ignore_errors=True)
    decks.deal(course, assignment, prove)
    return True


def copy_kit(course: Course, assignment: str, release: Path) -> None:
    shutil.copytree(course.source(assignment) / KIT, release / KIT, copy_function=shutil.copyfile)


def _caches(folder: str, names: list[str]) -> set[str]:
    return {"__pycache__"}


def _caches_and_games(folder: str, names: list[str]) -> set[str]:
    if Path(folder).name == "panels":
        return set(names).difference(_IN_EVERY_KIT)
    return {*_caches(folder, names), *_GAMES_OWN, *BUILT_IN}


def _code_cells(course: Course, assignments: Iterable[str]) -> list[Cell]:
    paths = (path for assignment in assignments for path in course.notebooks(assignment))
    return [cell for path in paths for cell in cells_of(path) if cell.get("cell_type") == "code"]


def _code(cells: Iterable[Cell]) -> str:
    return "\n".join(map(text_of, cells))


def record_visible_checks(
    kit: Path, root: Path | None = None, names: Iterable[str] = BUILT_IN
) -> None:
    """`root` is the course folder, for exercises of the instructor's own."""
    references = References(root)
    for name in names:
        path = kit / "exercises" / name / RECORDED
        path.parent.mkdir(exist_ok=True)
        path.write_text(references.reference(name).recording().as_json(), "utf-8", newline="\n")
