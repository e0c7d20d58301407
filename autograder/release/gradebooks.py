"""Makes gradebooks and fills in their cells, as nbgrader does but in a fraction of the time."""

import json
import re
from pathlib import Path
from typing import Any

from nbgrader import api, dbutil, utils
from nbgrader.preprocessors import NbGraderPreprocessor
from sqlalchemy import create_engine, text
from traitlets import Instance


def create_gradebook(path: Path) -> str:
    """An empty gradebook, and its URL. nbgrader would start `alembic` to learn its version."""
    engine = create_engine(url := f"sqlite:///{path}")
    with engine.begin() as connection:
        connection.execute(text("PRAGMA synchronous = OFF"))
        api.Base.metadata.create_all(connection)
        connection.execute(text("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL)"))
        connection.execute(text("INSERT INTO alembic_version VALUES (:v)"), {"v": _version()})
    engine.dispose()
    return url


def _version() -> str:
    """The migration that no other follows."""
    scripts = Path(dbutil.ALEMBIC_DIR, "versions").glob("*.py")
    code = "\n".join(path.read_text(encoding="utf-8") for path in scripts)
    made, followed = (
        set(re.findall(rf"(?m)^{name} = ['\"](\w+)", code))
        for name in ("revision", "down_revision")
    )
    (newest,) = made - followed
    return str(newest)


class AddCells(NbGraderPreprocessor):
    """Stands in for nbgrader's `SaveCells`, which commits after each cell."""

    assignment = Instance(api.Assignment)

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        notebook = api.Notebook(
            name=resources["nbgrader"]["notebook"],
            kernelspec=json.dumps(nb.metadata.get("kernelspec", {})),
        )
        self.assignment.notebooks.append(notebook)
        for cell in nb.cells:
            _add_cell(notebook, cell)
        return nb, resources


def _add_cell(notebook: api.Notebook, cell: Any) -> None:
    marks = cell.metadata.get("nbgrader", {})
    name, kind = marks.get("grade_id"), cell.cell_type
    if utils.is_grade(cell):
        points = float(marks["points"])
        notebook._base_cells.append(api.GradeCell(name=name, max_score=points, cell_type=kind))
    if utils.is_task(cell):
        points = float(marks["points"])
        notebook._base_cells.append(api.TaskCell(name=name, max_score=points, cell_type=kind))
    if utils.is_solution(cell):
        notebook._base_cells.append(api.SolutionCell(name=name))
    if any(
        test(cell) for test in (utils.is_grade, utils.is_task, utils.is_solution, utils.is_locked)
    ):
        notebook.source_cells.append(
            api.SourceCell(
                name=name,
                cell_type=kind,
                locked=utils.is_locked(cell),
                source=cell.source,
                checksum=marks.get("checksum"),
            )
        )
