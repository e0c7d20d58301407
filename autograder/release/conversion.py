"""Has nbgrader make the students' version of an assignment, in a folder and gradebook aside."""

import logging
from copy import deepcopy
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import NbGraderPreprocessor, SaveCells
from traitlets import Unicode, import_item

from autograder.errors import BoneyardError
from autograder.folder.course import Course
from autograder.release.gradebooks import add_notebook
from autograder.release.model_pictures import DropUnusedAttachments, drop_model_pictures
from autograder.stock.paths import allow_brackets


class _GenerateAside(GenerateAssignment):
    target = Unicode()

    def _format_dest(self, assignment_id: str, student_id: str, escape: bool = False) -> str:
        return str(self.target)


class _SaveCellsAtOnce(NbGraderPreprocessor):
    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        about = resources["nbgrader"]
        book = Path(about["db_url"].removeprefix("sqlite:///"))
        add_notebook(book, "default_course", about["assignment"], about["notebook"], nb)
        return nb, resources


def convert(course: Course, name: str, target: Path, book: Path, leave_out: list[str]) -> None:
    """`book` is an empty gradebook, since nbgrader changes no cell of one that has submissions."""
    allow_brackets()
    config = deepcopy(course.config)
    config.CourseDirectory.update(assignment_id=name, notebook_id="*", db_url=f"sqlite:///{book}")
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
        steps = [_SaveCellsAtOnce if step is SaveCells else step for step in steps]
        generate.preprocessors = [*steps, DropUnusedAttachments]
        generate.start()
    except (NbGraderException, ImportError, ValueError, OSError) as error:
        told = [record.getMessage().strip().splitlines()[-1] for record in complaints.buffer]
        raise BoneyardError(
            f"nbgrader cannot generate {name}, so the last release stands. Put this right in "
            f"{course.source(name)}, and release again:\n  " + "\n  ".join(told or [str(error)])
        ) from error
    drop_model_pictures(course.notebooks(name), target)
