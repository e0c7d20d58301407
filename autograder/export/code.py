"""Each student's own code as one Python file, for Dolos, JPlag or MOSS to compare."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from autograder.files import write_whole
from autograder.folder.assignment import Assignment
from autograder.folder.course import Course
from autograder.folder.results import Standing
from autograder.folder.students import written_id
from autograder.rebuild.hand_in import Rebuilder
from autograder.rebuild.places import same_words
from autograder.rebuild.rebuilt import Rebuilt
from tabletop.notebooks import Cell, as_python, is_provided, text_of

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
    rebuilder, written, left = Rebuilder(course, assignment, ()), set(), []
    for each in everyone:
        if each.status == "missing":
            left.append((written_id(each.student), "missing"))
            continue
        rebuilt = rebuilder.rebuild(each.student, course.submitted(each.student, assignment.name))
        if code := _own_code(assignment, rebuilt):
            write_whole(path := folder / "students" / f"{each.student}.py", _module(code))
            written.add(path)
        else:
            left.append((written_id(each.student), " ".join(rebuilt.attention) or "wrote no code"))
    for old in set(folder.glob("students/*.py")) - written:
        if old.read_bytes().startswith(_FIRST_LINE):
            old.unlink()
    return ExportedCode(folder, len(written), left)


def _own_code(assignment: Assignment, rebuilt: Rebuilt) -> list[str]:
    """Their cells, less any untouched outline, and then the Python files that came with them."""
    code = []
    for lesson in assignment.lessons:
        outlines = _open_code(lesson.cells)
        theirs = _open_code(rebuilt.notebooks[lesson.name])
        code += [text for text in theirs if not any(same_words(text, o) for o in outlines)]
    for path, content in sorted(rebuilt.companions.items()):
        if path.endswith(".py") and content != assignment.files.get(path):
            text = (rebuilt.read(path) or "").replace("\r\n", "\n").strip()
            if not any(text in each for each in code):
                code.append(text)
    return [text for text in code if text]


def _open_code(cells: Iterable[Cell]) -> list[str]:
    """The code in cells that a student may write in."""
    own = (cell for cell in cells if cell["cell_type"] == "code" and not is_provided(cell))
    return [text_of(cell) for cell in own if text_of(cell).strip()]


def _module(cells: Iterable[str]) -> bytes:
    text = "\n\n\n".join(as_python(cell).strip("\n") for cell in cells)
    return _FIRST_LINE + f"{text}\n".encode("utf-8", "replace")
