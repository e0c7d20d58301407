"""Has nbgrader make the students' version of an assignment, in a folder and gradebook aside."""

import logging
from copy import deepcopy
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

from nbgrader import api
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import CheckCellMetadata, SaveCells
from traitlets import Unicode, import_item

from autograder.errors import BoneyardError
from autograder.folder.course import Course
from autograder.release.gradebooks import AddCells
from autograder.release.model_pictures import DropUnusedAttachments, drop_model_pictures
from autograder.stock.paths import allow_brackets


class _GenerateAside(GenerateAssignment):
    target = Unicode()

    def _format_dest(self, assignment_id: str, student_id: str, escape: bool = False) -> str:
        return str(self.target)


def convert(
    course: Course, name: str, target: Path, book: api.Gradebook, check: bool, leave_out: list[str]
) -> None:
    """`book` is an empty gradebook, since nbgrader changes no cell of one that has submissions.

    Without `check`, the cells' metadata is taken on trust.
    """
    allow_brackets()
    config = deepcopy(course.config)
    config.CourseDirectory.update(
        assignment_id=name, notebook_id="*", db_url=book.engine.url.render_as_string()
    )
    config.Exporter.optimistic_validation = True
    complaints = BufferingHandler(capacity=10_000)
    log = logging.Logger("generate", logging.ERROR)
    log.addHandler(complaints)
    assignment = book.add_assignment(name)
    try:
        directory = CourseDirectory(config=config)
        directory.ignore = [*directory.ignore, *leave_out]
        if directory.groupshared:
            course.step_folder("release").mkdir(parents=True, exist_ok=True)
        generate = _GenerateAside(
            directory, config=config, log=log, target=str(target), no_database=True
        )
        generate.preprocessors = _steps(generate.preprocessors, assignment, check)
        generate.start()
    except (NbGraderException, ImportError, ValueError, OSError) as error:
        told = [record.getMessage().strip().splitlines()[-1] for record in complaints.buffer]
        raise BoneyardError(
            f"nbgrader cannot generate {name}, so the last release stands. Put this right in "
            f"{course.source(name)}, and release again:\n  " + "\n  ".join(told or [str(error)])
        ) from error
    book.db.commit()
    drop_model_pictures(course.notebooks(name), target)


def _steps(theirs: list[Any], assignment: api.Assignment, check: bool) -> list[Any]:
    steps = [import_item(step) if isinstance(step, str) else step for step in theirs]
    return [
        *(
            AddCells(assignment=assignment) if step is SaveCells else step
            for step in steps
            if check or step is not CheckCellMetadata
        ),
        DropUnusedAttachments,
    ]
