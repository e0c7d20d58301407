"""Makes a gradebook and fills in its cells. nbgrader would start `alembic` for the first, and
commit after every cell for the second, which together take many seconds."""

import json
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any
from uuid import uuid4

from tabletop.notebooks import Cell, id_of, nbgrader_of, text_of

_TABLES = Path(__file__).with_name("templates") / "gradebook.sql"
# For each mark in a cell's metadata: the kind of row, and its table.
_KINDS = {
    "grade": ("GradeCell", "grade_cells"),
    "task": ("TaskCell", "task_cells"),
    "solution": ("SolutionCell", "solution_cells"),
}


def create_gradebook(path: Path) -> str:
    """An empty gradebook, and its URL."""
    with closing(sqlite3.connect(path)) as book:
        book.executescript(_TABLES.read_text(encoding="utf-8"))
    return f"sqlite:///{path}"


def add_notebook(
    path: Path, course_id: str, assignment: str, name: str, notebook: Mapping[str, Any]
) -> None:
    """`notebook` is the students' version, but still with its hidden tests."""
    with closing(sqlite3.connect(path)) as book, book:
        book.execute("INSERT OR IGNORE INTO course VALUES (?)", [course_id])
        known = book.execute("SELECT id FROM assignment WHERE name = ?", [assignment]).fetchone()
        owner = (
            known[0] if known else _add(book, "assignment", name=assignment, course_id=course_id)
        )
        kernel = json.dumps(notebook["metadata"].get("kernelspec", {}))
        row = _add(book, "notebook", name=name, assignment_id=owner, kernelspec=kernel)
        for cell in notebook["cells"]:
            _add_cell(book, row, cell)


def is_locked(cell: Cell) -> bool:
    marks = nbgrader_of(cell)
    return not marks.get("solution") and bool(marks.get("grade") or marks.get("locked"))


def _add_cell(book: sqlite3.Connection, notebook: str, cell: Cell) -> None:
    marks, place = nbgrader_of(cell), {"name": id_of(cell), "notebook_id": notebook}
    for mark in (kinds := [mark for mark in _KINDS if marks.get(mark)]):
        kind, table = _KINDS[mark]
        worth = {"max_score": marks.get("points"), "cell_type": cell["cell_type"]}
        row = _add(book, "base_cell", type=kind, **place)
        _add(book, table, id=row, **({} if mark == "solution" else worth))
    if kinds or is_locked(cell):
        content = {"source": text_of(cell), "checksum": marks.get("checksum")}
        kept = {"cell_type": cell["cell_type"], "locked": is_locked(cell)}
        _add(book, "source_cell", **place, **content, **kept)


def _add(book: sqlite3.Connection, table: str, /, **columns: object) -> str:
    row = {"id": uuid4().hex} | columns
    slots = ", ".join(f":{column}" for column in row)
    book.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({slots})", row)
    return str(row["id"])
