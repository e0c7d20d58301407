"""nbgrader's own rows for one assignment, read and written in bulk. Its API commits every cell."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any
from uuid import uuid4

import sqlalchemy as sql

from autograder.course.assignment import Assignment, cell_key
from tabletop.notebooks import Cell, nbgrader_of, text_of

Tables = Mapping[str, sql.Table]
# For each mark in a cell's metadata: nbgrader's kind of cell, and its table.
_KINDS = {
    "grade": ("GradeCell", "grade_cells"),
    "task": ("TaskCell", "task_cells"),
    "solution": ("SolutionCell", "solution_cells"),
}


class Changes:
    """Rows to add and to change, which are sent together."""

    def __init__(self, db: sql.Connection, tables: Tables) -> None:
        self.db, self.tables = db, tables
        self._batches: dict[tuple[str, tuple[str, ...]], list[dict[str, Any]]] = defaultdict(list)

    def select(self, table: str, **equal: object) -> list[Any]:
        return list(self.db.execute(self.tables[table].select().filter_by(**equal)))

    def put(self, table: str, row: Any, renumber: bool = False, /, **wanted: Any) -> str:
        """Add the row if it is None, or else change what differs. Gives its id."""
        if row is None:
            wanted = {"id": uuid4().hex} | wanted
        elif renumber or any(getattr(row, name) != value for name, value in wanted.items()):
            wanted |= {"id": uuid4().hex if renumber else row.id, "was": row.id}
        else:
            return str(row.id)
        self._batches[table, tuple(wanted)].append(wanted)
        return str(wanted["id"])

    def send(self) -> None:
        """A row goes in after any that it refers to."""
        order = [each.name for each in self.tables["grade"].metadata.sorted_tables]
        for name, columns in sorted(self._batches, key=lambda key: order.index(key[0])):
            table = self.tables[name]
            change = table.update().where(table.c.id == sql.bindparam("was"))
            self.db.execute(
                change if "was" in columns else table.insert(), self._batches[name, columns]
            )
        self._batches.clear()

    def delete(self, table: str, ids: Iterable[str]) -> None:
        """With every row that refers to them."""
        listed, target = list(ids), self.tables[table]
        for some in (listed[n : n + 500] for n in range(0, len(listed), 500)):
            for other in self.tables.values():
                for key in (key for key in other.foreign_keys if key.column.table is target):
                    found = self.db.scalars(sql.select(other.c.id).where(key.parent.in_(some)))
                    self.delete(other.name, found)
            self.db.execute(target.delete().where(target.c.id.in_(some)))


class Rows:
    """Tables are by student, and then by lesson or by cell key."""

    def __init__(self, changes: Changes, name: str) -> None:
        self._changes = changes
        self.assignment: Any = next(iter(changes.select("assignment", name=name)), None)
        id_ = self.assignment.id if self.assignment else ""
        self.lessons = {row.name: row for row in changes.select("notebook", assignment_id=id_)}
        self.cells = {
            (cell_key(lesson, row.name), row.type): row
            for lesson, notebook in self.lessons.items()
            for row in changes.select("base_cell", notebook_id=notebook.id)
        }
        submissions = changes.select("submitted_assignment", assignment_id=id_)
        self.submissions = {row.student_id: row for row in submissions}
        students = {row.id: row.student_id for row in submissions}
        self.notebooks: dict[str, dict[str, Any]] = defaultdict(dict)
        owners = {}
        for lesson, notebook in self.lessons.items():
            for row in changes.select("submitted_notebook", notebook_id=notebook.id):
                if student := students.get(row.assignment_id):
                    self.notebooks[student][lesson], owners[row.id] = row, student
        self.grades, self.comments = (self._by_cell(each, owners) for each in ("grade", "comment"))

    def sources(self, lesson: str) -> dict[str, Any]:
        """The cells that nbgrader would restore, with their hidden tests, by id."""
        rows = self._changes.select("source_cell", notebook_id=self.lessons[lesson].id)
        return {row.name: row for row in rows}

    def cell_id(self, key: str, kind: str) -> str | None:
        """Of the cell that a grade or a comment refers to, which for a task is the same."""
        row = self.cells.get((key, kind)) or self.cells.get((key, "TaskCell"))
        return row.id if row else None

    def _by_cell(self, name: str, owners: Mapping[str, str]) -> dict[str, dict[str, Any]]:
        keys = {row.id: key for (key, _), row in self.cells.items()}
        table, found = self._changes.tables[name], defaultdict[str, dict[str, Any]](dict)
        for row in self._changes.db.execute(table.select().where(table.c.cell_id.in_(keys))):
            if student := owners.get(row.notebook_id):
                found[student][keys[row.cell_id]] = row
        return found


def write_structure(changes: Changes, release: Assignment, course_id: str) -> None:
    """Give the gradebook this release's notebooks and cells, and drop the others."""
    rows = Rows(changes, release.name)
    # A late plugin that opens the gradebook would add the default, and wait for our lock to do so.
    for each in {course_id, "default_course"}:
        changes.put("course", next(iter(changes.select("course", id=each)), None), id=each)
    owner = (
        rows.assignment.id
        if rows.assignment
        else changes.put("assignment", None, name=release.name, course_id=course_id)
    )
    spare_cells = dict(rows.cells)
    for lesson in release.lessons:
        row, kernel = (
            rows.lessons.get(lesson.name),
            json.dumps(lesson.metadata.get("kernelspec", {})),
        )
        notebook = changes.put(
            "notebook", row, name=lesson.name, assignment_id=owner, kernelspec=kernel
        )
        sources = rows.sources(lesson.name) if row else {}
        for cell, name in zip(lesson.cells, lesson.ids, strict=True):
            marks, place = nbgrader_of(cell), {"name": name, "notebook_id": notebook}
            for mark in (marked := [mark for mark in _KINDS if marks.get(mark)]):
                kind, table = _KINDS[mark]
                old = spare_cells.pop((cell_key(lesson.name, name), kind), None)
                id_ = changes.put("base_cell", old, type=kind, **place)
                worth = {"max_score": marks.get("points"), "cell_type": cell["cell_type"]}
                old = next(iter(changes.select(table, id=id_)), None)
                changes.put(table, old, id=id_, **({} if mark == "solution" else worth))
            if marked or _is_locked(cell):
                kept = {"cell_type": cell["cell_type"], "locked": _is_locked(cell)}
                content = {"source": text_of(cell), "checksum": lesson.checksums.get(name)}
                changes.put("source_cell", sources.pop(name, None), **place, **kept, **content)
        changes.delete("source_cell", (row.id for row in sources.values()))
    changes.delete("base_cell", (row.id for row in spare_cells.values()))
    kept_lessons = {lesson.name for lesson in release.lessons}
    changes.delete("notebook", (r.id for n, r in rows.lessons.items() if n not in kept_lessons))
    changes.send()


def _is_locked(cell: Cell) -> bool:
    marks = nbgrader_of(cell)
    return not marks.get("solution") and bool(marks.get("grade") or marks.get("locked"))
