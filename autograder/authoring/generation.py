"""Has nbgrader make the students' version of an assignment, aside."""

import logging
import os
import re
import shutil
from collections.abc import Iterable
from copy import deepcopy
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import NbGraderPreprocessor, SaveCells
from traitlets import Unicode, import_item

from autograder.course.folder import Course
from autograder.errors import BoneyardError
from tabletop.notebooks import cells_of, id_of, nbgrader_of, text_of

_PICTURE = re.compile(r"""!\[[^\]]*\]\(\s*(?:<([^>]+)>|([^\s)]+))|<img\b[^>]*\bsrc=["']([^"']+)""")


# By lesson and cell id: its source and checksum, before the hidden tests are taken out.
SavedCells = dict[str, dict[str, tuple[str, str]]]


class _GenerateAside(GenerateAssignment):
    """It finds the files itself, since nbgrader would take a `[` in the path for a pattern."""

    target = Unicode()

    def _format_dest(self, assignment_id: str, student_id: str, escape: bool = False) -> str:
        return str(self.target)

    def init_notebooks(self) -> None:
        source = self._format_source(self.coursedir.assignment_id, ".")
        names = sorted(path.name for path in Path(source).glob("[!.]*.ipynb"))
        self.assignments = {source: [f"{source}{os.sep}{name}" for name in names]}

    def init_assignment(self, assignment_id: str, student_id: str) -> None:
        by_name = shutil.ignore_patterns(*self.coursedir.ignore, "*.ipynb")

        def ignored(folder: str, names: list[str]) -> set[str]:
            links = (n for n in names if Path(folder, n).is_symlink() and Path(folder, n).is_dir())
            return {*by_name(folder, names), *links}

        source = self._format_source(assignment_id, student_id)
        shutil.copytree(source, self.target, ignore=ignored, copy_function=shutil.copyfile)


def convert(course: Course, name: str, target: Path, leave_out: list[str]) -> SavedCells:
    """It leaves the gradebook alone, and gives what nbgrader would have saved there."""
    saved: SavedCells = {}

    def save_cells(notebook: Any, resources: Any) -> tuple[Any, Any]:
        cells = (cell for cell in notebook.cells if id_of(cell))
        kept = {id_of(c): (c.source, nbgrader_of(c).get("checksum", "")) for c in cells}
        saved[resources["nbgrader"]["notebook"]] = kept
        return notebook, resources

    config = deepcopy(course.config)
    config.CourseDirectory.update(assignment_id=name, notebook_id="*")
    config.Exporter.optimistic_validation = True
    complaints = BufferingHandler(capacity=10_000)
    log = logging.Logger("generate", logging.ERROR)
    log.addHandler(complaints)
    try:
        directory = CourseDirectory(config=config)
        directory.ignore = [*directory.ignore, *leave_out]
        if directory.groupshared:
            course.step_folder("release").mkdir(parents=True, exist_ok=True)
        generate = _GenerateAside(
            directory, config=config, log=log, target=str(target), no_database=True
        )
        steps = [import_item(s) if isinstance(s, str) else s for s in generate.preprocessors]
        steps = [save_cells if step is SaveCells else step for step in steps]
        generate.preprocessors = [*steps, DropUnusedAttachments]
        generate.start()
    except (NbGraderException, ImportError, ValueError, OSError) as error:
        told = [record.getMessage().strip().splitlines()[-1] for record in complaints.buffer]
        raise BoneyardError(
            f"nbgrader cannot generate {name}, so the last release stands. Put this right in "
            f"{course.source(name)}, and release again:\n  " + "\n  ".join(told or [str(error)])
        ) from error
    drop_model_pictures(course.notebooks(name), target)
    return saved


class DropUnusedAttachments(NbGraderPreprocessor):
    def preprocess_cell(self, cell: Any, resources: Any, index: int) -> tuple[Any, Any]:
        text = f"{cell.source}\n{unquote(cell.source)}"
        attached = cell.pop("attachments", {})
        if shown := {
            name: picture
            for name, picture in attached.items()
            if re.search(rf"attachment:{re.escape(name)}(?![\w.])", text)
        }:
            cell["attachments"] = shown
        return cell, resources


def drop_model_pictures(sources: Iterable[Path], release: Path) -> None:
    """Delete each file that a model answer shows, unless a released notebook still names it."""
    shown = {
        unquote("".join(link))
        for path in sources
        for cell in cells_of(path)
        if cell.get("cell_type") == "markdown"
        if nbgrader_of(cell).get("solution") or nbgrader_of(cell).get("task")
        for link in _PICTURE.findall(text_of(cell))
    }
    left = "\n".join(text_of(cell) for path in release.glob("*.ipynb") for cell in cells_of(path))
    for path in (release / link for link in shown if ":" not in link):
        inside = path.resolve().is_relative_to(release.resolve())
        if inside and path.is_file() and path.name not in unquote(left):
            path.unlink()
