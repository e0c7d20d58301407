"""Starts an assignment or an exercise of the instructor's own, and writes its cells."""

import ast
import json
import keyword
import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from pathlib import Path
from string import Template
from typing import Any
from uuid import uuid4

from autograder.authoring.shipped import with_their_delimiters
from autograder.course.files import read_notebook, short_digest, write_notebook, write_whole
from autograder.course.folder import EXERCISES, Course
from autograder.errors import BoneyardError
from autograder.exercises import BUILT_IN, added_names
from autograder.exercises._exercise import Exercise
from autograder.grader.reference import References
from tabletop.notebooks import Cell, cells_of, defines, id_of, text_of
from tabletop.verdicts.checks import exercise_of

_TEMPLATE = Path(__file__).with_name("exercise.txt")
_KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
NO_TASK = "State the task here."
_EXAMPLE_TASK = "Write `mean(numbers)`. It gives the mean of a list, or `None` if it is empty."
# In a cell's metadata, the digest of the text that we last wrote there.
_WRITTEN = "boneyard_wrote"
_TEST = """check("{0}")
### BEGIN HIDDEN TESTS
from autograder import verify

verify("{0}")
### END HIDDEN TESTS"""


def start(course: Course, assignment: str, name: str = "") -> list[Path]:
    """Add whatever the exercise `name` lacks, and list the files written."""
    if not re.fullmatch(r"\w([\w .-]*\w)?", assignment):
        raise BoneyardError(
            f"{assignment!r} cannot name an assignment. Use letters, digits, - and _, as in week4."
        )
    if not name and course.notebooks(assignment):
        return follow_exercises(course, assignment, with_tests=True)
    path = course.root / EXERCISES / f"{(name := name or _as_name(assignment))}.py"
    _require_free(course, assignment, name)
    written = []
    if not path.exists():
        text = Template(_TEMPLATE.read_text(encoding="utf-8")).substitute(
            name=name, command=_quoted(assignment)
        )
        write_whole(path, text.encode())
        written.append(path)
    exercise = References(course.root).exercise(name)
    if not _notebooks_with(course, assignment, name):
        written.append(_add_answer_cell(course, assignment, exercise, is_example=bool(written)))
    return list(dict.fromkeys([*written, *follow_exercises(course, assignment, with_tests=True)]))


def _as_name(assignment: str) -> str:
    name = re.sub(r"\W", "_", assignment)
    return name if name.isidentifier() and not keyword.iskeyword(name) else f"exercise_{name}"


def _require_free(course: Course, assignment: str, name: str) -> None:
    if not name.isidentifier() or name.startswith("_"):
        why = "Use letters, digits and _, and start with a letter"
    elif name in BUILT_IN:
        why = "One of Boneyard's own has that name"
    elif others := [
        a for a in course.assignments() if a != assignment and _notebooks_with(course, a, name)
    ]:
        why = f"{others[0]} has a cell with that id"
    else:
        return
    raise BoneyardError(f"{name!r} cannot name an exercise. {why}. Give another with --exercise.")


def _notebooks_with(course: Course, assignment: str, name: str) -> list[Path]:
    return [path for path in course.notebooks(assignment) if name in map(id_of, cells_of(path))]


def _add_answer_cell(course: Course, assignment: str, exercise: Exercise, is_example: bool) -> Path:
    """In the last notebook, before the cell that packs it up. `follow_exercises` fills it in."""
    # This says what is wrong with a reference that does not load.
    References(course.root).reference(exercise.name)
    path = (course.notebooks(assignment) or [course.source(assignment) / f"{assignment}.ipynb"])[-1]
    notebook = read_notebook(path) if path.exists() else _empty_notebook(assignment)
    cells, name = notebook["cells"], exercise.name
    added = [
        _cell("markdown", f"## {name}\n\n{_EXAMPLE_TASK if is_example else NO_TASK}"),
        _graded("", f"{name}_setup", locked=True),
        _graded("", name, solution=True),
    ]
    ends = [n for n, cell in enumerate(cells) if text_of(cell).rstrip().endswith("pack()")]
    at = ends[-1] if ends else len(cells)
    at -= bool(
        ends and at and cells[at - 1]["cell_type"] == "markdown" and not id_of(cells[at - 1])
    )
    cells[at:at] = added
    _write(path, notebook)
    return path


def _set_up(course: Course, exercise: Exercise, ids_here: list[str]) -> str:
    references = References(course.root)
    used = (references.exercise(name) for name in exercise.uses if name not in ids_here)
    elsewhere = [name for each in used for name in each.names]
    if not elsewhere:
        return "from tabletop import check"
    call = f"earlier({', '.join(map(json.dumps, elsewhere))})"
    return f"from tabletop import check, earlier\n\n{', '.join(elsewhere)} = {call}"


def follow_exercises(course: Course, assignment: str, with_tests: bool = False) -> list[Path]:
    """Make the cells that `new` wrote agree with the exercises, and give the notebooks changed.

    A cell that was edited by hand stays as it is. Test cells carry marks, so they follow only
    `with_tests`.
    """
    changed = []
    for path in course.notebooks(assignment):
        if not (exercises := _own_exercises(course, path)):
            continue
        before = deepcopy(cells := (notebook := read_notebook(path))["cells"])
        for exercise in exercises:
            _follow_reference(course, exercise, cells)
            if with_tests:
                _follow_checks(course, assignment, exercise, cells)
        if cells != before:
            _write(path, notebook)
            changed.append(path)
    return changed


def cells_left_behind(course: Course, assignment: str) -> Iterator[str]:
    for path in course.notebooks(assignment):
        cells = cells_of(path)
        for exercise in _own_exercises(course, path):
            if gone := [id_of(c) for c in cells if _is_for_a_lost_check(course, exercise, c)]:
                yield (
                    f"{path.stem} has test cells for checks that are gone ({', '.join(gone)}). "
                    f"`boneyard new {_quoted(assignment)}` puts the cells right."
                )


def _own_exercises(course: Course, notebook: Path) -> list[Exercise]:
    own = added_names(course.root)
    return [References(course.root).exercise(x) for x in map(id_of, cells_of(notebook)) if x in own]


def _follow_reference(course: Course, exercise: Exercise, cells: list[dict[str, Any]]) -> None:
    # This says what is wrong with a reference that does not load.
    References(course.root).reference(name := exercise.name)
    texts = {
        name: with_their_delimiters(course, with_solution_marks(exercise.reference)),
        f"{name}_setup": _set_up(course, exercise, [*map(id_of, cells)]),
    }
    for cell in cells:
        text = text_of(cell)
        if id_of(cell) in texts:
            if not text.strip() or cell["metadata"].get(_WRITTEN) == short_digest(text):
                text = texts[id_of(cell)]
                cell["metadata"][_WRITTEN] = short_digest(text)
        elif text == f"## {name}\n\n{_EXAMPLE_TASK}" and "mean" not in exercise.names:
            text = f"## {name}\n\n{NO_TASK}"
        if text != text_of(cell):
            cell["source"] = text.splitlines(keepends=True)


def _follow_checks(course: Course, assignment: str, exercise: Exercise, cells: list[Cell]) -> None:
    """A check that has no test cell gets one, after that exercise's last cell."""
    cells[:] = [cell for cell in cells if not _is_for_a_lost_check(course, exercise, cell)]
    code = "\n".join(text_of(c) for path in course.notebooks(assignment) for c in cells_of(path))
    for check in exercise.checks:
        if check.id in map(id_of, cells) or re.search(rf"verify\(.{re.escape(check.id)}.\)", code):
            continue
        last = max(n for n, cell in enumerate(cells) if _is_part_of(exercise, cell))
        test = with_their_delimiters(course, _TEST.format(check.id))
        cells.insert(last + 1, _graded(test, check.id, grade=True, locked=True, points=1))


def _is_part_of(exercise: Exercise, cell: Cell) -> bool:
    is_code = cell["cell_type"] == "code"
    is_answer = is_code and any(defines(text_of(cell), name) for name in exercise.names)
    return is_answer or exercise_of(id_of(cell)) == exercise.name


def _is_for_a_lost_check(course: Course, exercise: Exercise, cell: Cell) -> bool:
    name = id_of(cell)
    is_lost = exercise_of(name) == exercise.name and name not in (c.id for c in exercise.checks)
    return is_lost and text_of(cell) == with_their_delimiters(course, _TEST.format(name))


def _quoted(assignment: str) -> str:
    return f'"{assignment}"' if " " in assignment else assignment


def _empty_notebook(title: str) -> dict[str, Any]:
    cells = [
        _cell("markdown", f"# {title}\n\nWrite each answer, and run the checks below it."),
        _cell("markdown", "Save the notebook. This packs it into one file to hand in."),
        _graded("from tabletop import pack\n\npack()", "hand_in", locked=True),
    ]
    return {"cells": cells, "metadata": {"kernelspec": _KERNEL}, "nbformat": 4, "nbformat_minor": 5}


def _graded(source: str, name: str, **marks: object) -> Cell:
    usual = {"grade": False, "locked": False, "solution": False, "task": False}
    return _cell("code", source, nbgrader=usual | {"grade_id": name, "schema_version": 3} | marks)


def _cell(kind: str, source: str, **metadata: object) -> Cell:
    cell = {"cell_type": kind, "id": uuid4().hex[:8], "metadata": metadata}
    rest: dict[str, Any] = {"execution_count": None, "outputs": []} if kind == "code" else {}
    return cell | {"source": source.splitlines(keepends=True)} | rest


def _write(path: Path, notebook: dict[str, Any]) -> None:
    """Cells have ids only from version 4.5 of the format."""
    if notebook.get("nbformat_minor", 0) < 5:
        notebook["cells"] = [{k: v for k, v in c.items() if k != "id"} for c in notebook["cells"]]
    write_notebook(path, notebook)


def with_solution_marks(python: str) -> str:
    """Imports, signatures, fields and docstrings stay outside nbgrader's marks."""
    lines = python.split("\n")
    regions: list[tuple[int, int]] = []
    for first, last in _secrets(ast.parse(python).body):
        comment = f"{_indent(lines[first - 1])}#"
        while first > 1 and lines[first - 2].startswith(comment):
            first -= 1
        while last < len(lines) and lines[last].startswith(comment):
            last += 1
        if regions and not "".join(lines[regions[-1][1] : first - 1]).strip():
            is_level = _indent(lines[regions[-1][0] - 1]) == _indent(lines[first - 1])
            first = regions.pop()[0] if is_level else first
        regions.append((first, last))
    for first, last in reversed(regions):
        indent = _indent(lines[first - 1])
        lines.insert(last, f"{indent}### END SOLUTION")
        lines.insert(first - 1, f"{indent}### BEGIN SOLUTION")
    return "\n".join(lines).strip("\n")


def _indent(line: str) -> str:
    return line.removesuffix(line.lstrip())


def _secrets(statements: Sequence[ast.stmt]) -> Iterator[tuple[int, int]]:
    """The first and last line of each part to hide. Private helpers are hidden whole."""
    for node in statements:
        match node:
            case ast.Import() | ast.ImportFrom() | ast.Expr(ast.Constant(str())):
                pass
            case ast.AnnAssign(value=None) | ast.ClassDef(body=[ast.Pass()]):
                pass
            case ast.ClassDef() if _has_outline(node):
                yield from _secrets(node.body)
            case ast.FunctionDef() if _has_outline(node):
                if body := node.body[1:] if ast.get_docstring(node) else node.body:
                    yield _first_line(body[0]), node.end_lineno or 0
            case _:
                yield _first_line(node), node.end_lineno or 0


def _has_outline(node: ast.ClassDef | ast.FunctionDef) -> bool:
    is_private = node.name.startswith("_") and not node.name.endswith("__")
    return not is_private and node.body[0].lineno > node.lineno


def _first_line(node: ast.stmt) -> int:
    return min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
