"""Gathers what a student sees on the site: the start page and the released assignments."""

import ast
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

import nbformat

from autograder.authoring.editions import stamp_release
from autograder.authoring.kit import is_kit, uses_the_games, write_kit
from autograder.authoring.release import start_here
from autograder.course.files import files_under
from autograder.course.folder import KIT, Course
from autograder.errors import BoneyardError
from autograder.ledger.database import Ledger
from tabletop.exercises.house_pig.cards import DECK
from tabletop.lesson.corrections import as_text, edition_of
from tabletop.lesson.finding import title_of
from tabletop.notebooks import cells_of, notebook_with, statements_in, text_of

_FOR_INSTRUCTORS = ("### BEGIN SOLUTION", "### BEGIN HIDDEN TESTS")

_PROGRESS = "To see how far you have got, click the next cell and press **Shift-Enter**."
_WAIT = "Python takes a little while to start whenever you open a notebook."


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
    ledger = Ledger(course, is_dry=True)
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
        # It may have been released by an earlier Boneyard, or by stock nbgrader.
        stamp_release(ledger, name, folder / name)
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


def start_page(assignments: Sequence[Path], about_the_games: bool) -> str:
    """It links to each lesson, so that a student can begin before Python has started."""
    links = "\n".join(map(_links_to, assignments))
    texts = {
        "lessons": f"{links}\n\n{_WAIT} Your work is kept in this browser only: see below."
        f"\n\n{_PROGRESS}",
        "work": Path(__file__).with_name("work.md").read_text(encoding="utf-8"),
    }
    if not about_the_games:
        texts |= {"welcome": "# Start here", "how": ""}
    notebook = nbformat.reads(start_here(), as_version=4)
    for cell in notebook.cells:
        cell.source = texts.get(cell.id, cell.source)
    notebook.cells = [cell for cell in notebook.cells if cell.source]
    notebook.metadata.boneyard = {"given": edition_of(notebook.cells)}
    return str(nbformat.writes(notebook))


def _links_to(assignment: Path) -> str:
    links = [
        f"  - [{as_text(title_of(path))}]({quote(f'{assignment.name}/{path.name}')})"
        for path in sorted(assignment.glob("*.ipynb"))
    ]
    return "\n".join([f"- **{as_text(assignment.name)}**", *links])


def libraries_in(folder: Path) -> dict[Path, set[str]]:
    """For each file, the top-level modules that it imports and that are not in the folder."""
    paths = [path for path in files_under(folder) if path.suffix in (".py", ".ipynb")]
    own = {
        part.removesuffix(".py")
        for path in paths
        if path.suffix == ".py"
        for part in path.relative_to(folder).parts
    }
    return {path: set(_imported_by(path)) - own - sys.stdlib_module_names for path in paths}


def _imported_by(path: Path) -> Iterator[str]:
    if path.suffix == ".py":
        texts = [path.read_text(encoding="utf-8-sig", errors="replace")]
    else:
        texts = [text_of(cell) for cell in cells_of(path) if cell.get("cell_type") == "code"]
    statements = (each for text in texts for each in statements_in(text) if "import" in each)
    for node in (node for each in statements for node in ast.walk(ast.parse(each))):
        if isinstance(node, ast.Import):
            yield from (each.name.partition(".")[0] for each in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]
