"""Each student's own code as one Python file, for Dolos, JPlag or MOSS to compare."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from autograder.files import write_whole
from autograder.folder.assignment import Assignment, Lesson
from autograder.folder.course import Course
from autograder.folder.results import Standing
from autograder.folder.students import written_id
from autograder.rebuild.places import same_words
from tabletop.notebooks import Cell, as_python, cells_of, is_provided, text_of

_FIRST_LINE = b"# Exported by Boneyard.\n"


class ExportedCode(NamedTuple):
    """`left` says, for each student who got no file, why not."""

    folder: Path
    students: int
    left: list[tuple[str, str]]


def write_code(
    course: Course, assignment: Assignment, everyone: Sequence[Standing], output: Path | None = None
) -> ExportedCode:
    """`students/` gets a file for each student, and `base/` the code that they were given."""
    folder = output or course.exported(f"{assignment.name}-code")
    outlines = (text for lesson in assignment.lessons for text in _open_code(lesson.cells))
    write_whole(folder / "base" / "outlines.py", _module(outlines))
    written, left = set(), []
    for each in everyone:
        notebooks = course.autograded(each.student, assignment.name)
        lessons = assignment.lessons if each.marks else []
        if code := [text for lesson in lessons for text in _own_code(lesson, notebooks)]:
            write_whole(path := folder / "students" / f"{each.student}.py", _module(code))
            written.add(path)
        else:
            why = " ".join(each.attention) or ("wrote no code" if each.marks else each.status)
            left.append((written_id(each.student), why))
    for old in set(folder.glob("students/*.py")) - written:
        if old.read_bytes().startswith(_FIRST_LINE):
            old.unlink()
    return ExportedCode(folder, len(written), left)


def _own_code(lesson: Lesson, notebooks: Path) -> Iterator[str]:
    outlines = _open_code(lesson.cells)
    for text in _open_code(cells_of(notebooks / f"{lesson.name}.ipynb")):
        if not any(same_words(text, outline) for outline in outlines):
            yield text


def _open_code(cells: Iterable[Cell]) -> list[str]:
    """The code in cells that a student may write in."""
    own = (cell for cell in cells if cell["cell_type"] == "code" and not is_provided(cell))
    return [text_of(cell) for cell in own if text_of(cell).strip()]


def _module(cells: Iterable[str]) -> bytes:
    text = "\n\n\n".join(as_python(cell).strip("\n") for cell in cells)
    return _FIRST_LINE + f"{text}\n".encode("utf-8", "replace")
