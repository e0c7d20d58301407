"""Writes each student's one feedback page, where nbgrader's exchange can release it."""

import secrets
import shutil
from collections.abc import Iterable
from pathlib import Path

from autograder.files import write_whole
from autograder.folder.assignment import Assignment
from autograder.folder.course import EXCHANGE_FILES, Course
from autograder.folder.results import Result, Standing
from autograder.pages.rendering import page
from autograder.pages.sections import CheckRow, ExerciseSection, Section, sections_of

_OURS = b'<meta name="generator" content="Boneyard">'


def write_all_feedback(
    course: Course, assignment: Assignment, everyone: Iterable[Standing]
) -> None:
    for standing in everyone:
        if standing.status != "missing":
            write_feedback(course, assignment, standing)


def write_feedback(course: Course, assignment: Assignment, standing: Standing) -> Path:
    result = standing.result or Result(standing.student)
    # Where nothing could be read, the notebooks are the blank outlines, and not the student's.
    sections = sections_of(course, assignment, standing) if result.gradable else []
    content = page(
        "feedback.html",
        assignment=assignment.name,
        standing=standing,
        result=result,
        sections=sections,
        first=_first_to_fix(sections),
    )
    submitted = course.submitted(standing.student, assignment.name)
    folder = course.feedback(standing.student, assignment.name)
    paths = [folder / f"{name}.html" for name in _page_names(submitted, assignment)]
    for old in set(folder.glob("*.html")) - set(paths):
        if _OURS in old.read_bytes():
            old.unlink()
    for path in paths:
        write_whole(path, content)
    _prepare_for_exchange(submitted, folder)
    return paths[0]


def _first_to_fix(sections: list[Section]) -> CheckRow | None:
    """The earliest check that failed or is unwritten, since later lessons build on it."""
    exercises = [section for section in sections if isinstance(section, ExerciseSection)]
    wrong = [check for section in exercises for check in section.checks if not check.is_right]
    return next((c for c in wrong if c.verdict and c.verdict.status != "blocked"), None)


def _page_names(submitted: Path, assignment: Assignment) -> list[str]:
    """Assignment List offers feedback only once every submitted notebook has a page."""
    handed_in = sorted(path.stem for path in submitted.glob("*.ipynb"))
    if handed_in and all((submitted / name).exists() for name in EXCHANGE_FILES):
        return handed_in
    lessons = [lesson.name for lesson in assignment.lessons]
    return ([name for name in lessons if name in handed_in] or lessons)[:1]


def _prepare_for_exchange(submitted: Path, folder: Path) -> None:
    """`nbgrader release_feedback` stops at the first student who lacks either file."""
    for name, filler in zip(EXCHANGE_FILES, ("", secrets.token_hex(32)), strict=True):
        if (submitted / name).is_file() and not (submitted / name).is_symlink():
            shutil.copyfile(submitted / name, folder / name)
        elif not (folder / name).exists():
            (folder / name).write_text(filler, encoding="utf-8")
