"""Writes each student's one feedback page, where nbgrader's exchange can release it."""

import secrets
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from autograder.files import write_whole
from autograder.folder.assignment import Assignment
from autograder.folder.course import EXCHANGE_FILES, Course
from autograder.folder.results import Mark, Result, Standing
from autograder.pages.rendering import page
from tabletop.verdicts.model import Verdict

_OURS = b'<meta name="generator" content="Boneyard">'


@dataclass
class Part:
    """One exercise on the page. `checks` have a verdict unless nbgrader did the grading."""

    exercise: str
    notebook: str
    checks: list[tuple[Mark, Verdict | None]] = field(default_factory=list)
    written: list[Mark] = field(default_factory=list)
    answers: list[Mark] = field(default_factory=list)

    @property
    def failures(self) -> list[Verdict]:
        """Root causes alone, and not those that an instructor has overruled."""
        return [
            verdict
            for mark, verdict in self.checks
            if verdict and verdict.status == "failed" and mark.earned != mark.possible
        ]


def write_all_feedback(
    course: Course, assignment: Assignment, everyone: Iterable[Standing]
) -> None:
    for standing in everyone:
        if standing.status != "missing":
            write_feedback(course, assignment, standing)


def write_feedback(course: Course, assignment: Assignment, standing: Standing) -> Path:
    result = standing.result or Result(standing.student)
    parts: dict[tuple[str, str], Part] = {}
    for mark in standing.marks:
        part = parts.setdefault((mark.notebook, mark.exercise), Part(mark.exercise, mark.notebook))
        if mark.possible is None:
            part.answers.append(mark)
        elif mark.written:
            part.written.append(mark)
        else:
            part.checks.append((mark, result.verdicts.get(mark.notebook, {}).get(mark.cell)))
    content = page(
        "feedback.html",
        assignment=assignment.name,
        standing=standing,
        result=result,
        parts=list(parts.values()),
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
