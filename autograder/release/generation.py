"""Releases an assignment. It is generated and proved aside, so a failure changes nothing."""

import logging
import shutil
from copy import deepcopy
from logging.handlers import BufferingHandler
from pathlib import Path
from tempfile import TemporaryDirectory

from nbgrader.api import Base, Gradebook
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from sqlalchemy import create_engine

import tabletop
from autograder.errors import BoneyardError
from autograder.files import swap_in, write_whole
from autograder.folder.course import KIT, Course
from autograder.folder.gradebook import exclusive, open_gradebook
from autograder.folder.released import read_assignment
from autograder.release.handout import handout
from autograder.release.proof import require_proof
from autograder.release.recordings import record_visible_checks
from autograder.release.structure import copy_structure


def release(course: Course, name: str, prove: bool = True, drop_marks: bool = False) -> Path:
    """Generate `release/<name>`, bring the gradebook into line, and give the students' zip."""
    course.require(name)
    with exclusive(course), TemporaryDirectory(dir=course.root, prefix=".release-") as scratch:
        aside = Path(scratch)
        _refresh_kit(course, name, aside)
        url = f"sqlite:///{aside / 'gradebook.db'}"
        _generate(course, name, aside, url)
        staged = aside / "release" / name
        with Gradebook(url) as generated, open_gradebook(course) as gradebook:
            if prove:
                require_proof(course, read_assignment(course, name, generated, staged))
            packed = handout(staged)
            copy_structure(generated.find_assignment(name), gradebook, course, drop_marks)
        swap_in(staged, course.release(name))
        write_whole(course.handout(name), packed)
    return course.handout(name)


def _refresh_kit(course: Course, name: str, aside: Path) -> None:
    """nbgrader releases and restores only what is in source/, so the kit has a copy there."""
    kit = aside / KIT
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(
        Path(tabletop.__file__).parent, kit, ignore=ignore, copy_function=shutil.copyfile
    )
    record_visible_checks(kit, course.root)
    swap_in(kit, course.source(name) / KIT)


def _generate(course: Course, name: str, aside: Path, url: str) -> None:
    """Into an empty gradebook, since nbgrader changes no cell of one that has submissions."""
    engine = create_engine(url)
    Base.metadata.create_all(engine)
    engine.dispose()
    config = deepcopy(course.config)
    config.CourseDirectory.update(
        assignment_id=name, db_url=url, release_directory=f"{aside.name}/release"
    )
    complaints = BufferingHandler(capacity=10_000)
    log = logging.Logger("generate", logging.ERROR)
    log.addHandler(complaints)
    try:
        GenerateAssignment(CourseDirectory(config=config), config=config, log=log).start()
    except (NbGraderException, ValueError, OSError) as error:
        told = [record.getMessage().strip().splitlines()[-1] for record in complaints.buffer]
        raise BoneyardError(
            f"nbgrader cannot generate {name}, so the last release stands. Put this right in "
            f"{course.source(name)}, and release again:\n  " + "\n  ".join(told or [str(error)])
        ) from error
