"""Each student's own code as one Python file, for Dolos, JPlag or MOSS to compare."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from autograder.course.assignment import Assignment, same_words
from autograder.course.files import write_whole
from autograder.errors import in_a_line
from autograder.ledger.database import Ledger
from autograder.lms.who import written_id
from autograder.rebuild.hand_in import Rebuilder, files_of
from autograder.rebuild.rebuilt import Rebuilt
from autograder.reports.exports import note_written
from tabletop.notebooks import Cell, as_python, is_provided, text_of

_FIRST_LINE = b"# Exported by Boneyard.\n"


class ExportedCode(NamedTuple):
    """`left` says, for each student who got no file, why not."""

    folder: Path
    students: int
    left: list[tuple[str, str]]


def write_code(ledger: Ledger, name: str, output: Path | None = None) -> ExportedCode:
    """`students/` gets a file for each student, and `base/` the code that they were given."""
    assignment, folder = ledger.release(name), output or ledger.course.exported(f"{name}-code")
    outlines = (text for lesson in assignment.lessons for text in _open_code(lesson.cells))
    write_whole(folder / "base" / "outlines.py", _module(outlines))
    rebuilder, written, left = Rebuilder(ledger.course.config, assignment), set(), []
    for each in ledger.standings(name):
        rebuilt = each.attempt and rebuilder.rebuild(files_of(ledger, each.attempt))
        if rebuilt and (code := _own_code(assignment, rebuilt)):
            write_whole(path := folder / "students" / f"{each.student}.py", _module(code))
            note_written(ledger, path, [each.student])
            written.add(path)
        else:
            why = (in_a_line(*rebuilt.attention) or "wrote no code") if rebuilt else each.status
            left.append((written_id(each.student), why))
    ledger.save()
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
