"""Proves, before a release, that model answers earn everything and untouched ones nothing."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.errors import BoneyardError
from autograder.examine.reference import References
from autograder.exercises import ADDED_FOLDER, added_names
from autograder.folder.assignment import Assignment, Lesson, role_of
from autograder.folder.course import Course
from autograder.folder.results import Result
from autograder.grading.student import Grader
from autograder.release.audit import doubts_about, faults_in
from autograder.release.strength import checks_used, strength_of
from tabletop.display.telling import as_text, error_text
from tabletop.notebooks import id_of
from tabletop.verdicts.checks import exercise_of


def require_proof(course: Course, assignment: Assignment) -> list[str]:
    """Raise unless the marks are right, and give any warnings."""
    references, used = References(course.root), checks_used(assignment)
    own = sorted({*map(exercise_of, used)}.intersection(added_names(course.root)))
    audited = [(references.exercise(name), references.reference(name)) for name in own]
    faults = [fault for each in audited for fault in faults_in(*each)]
    _refuse_if(faults, assignment, course.root / ADDED_FOLDER)
    warnings = _prove_marks(course, assignment)
    warnings += [doubt for each in audited for doubt in doubts_about(*each, used)]
    reports = (strength_of(course, assignment, references, name) for name in own)
    return [*warnings, *filter(None, reports)]


def _refuse_if(faults: list[str], assignment: Assignment, folder: Path) -> None:
    if faults:
        raise BoneyardError(
            f"{assignment.name} was not released, and the last release stands. Put this right in "
            f"{folder}, and release again:\n" + "\n".join(faults)
        )


def _prove_marks(course: Course, assignment: Assignment) -> list[str]:
    with TemporaryDirectory() as scratch, Grader(course, assignment) as grader:
        models, untouched = Path(scratch, "models"), Path(scratch, "untouched")
        models.mkdir()
        untouched.mkdir()
        for lesson in assignment.lessons:
            name = f"{lesson.name}.ipynb"
            shutil.copyfile(course.source(assignment.name) / name, models / name)
            (untouched / name).write_text(json.dumps({"cells": lesson.cells}), encoding="utf-8")
        model, blank = (grader.grade("", folder).result for folder in (models, untouched))
    faults = [*model.attention, *_lost_marks(assignment, model)]
    warnings: list[str] = []
    for lesson, told in _free_marks(assignment, blank):
        # An ordinary nbgrader notebook may give marks away on purpose.
        (warnings if course.is_adopted and not lesson.uses_kit else faults).append(told)
    _refuse_if(faults, assignment, course.source(assignment.name))
    return [*warnings, *_doubts(assignment, model, blank)]


def _doubts(assignment: Assignment, model: Result, blank: Result) -> Iterator[str]:
    for lesson in assignment.lessons:
        for name in (name for name, test in lesson.tests.items() if not test.checks):
            # A plain test that passes has a note only if it cannot fail as it seems to.
            found = (each.verdicts[lesson.name].get(name) for each in (model, blank))
            notes = [verdict.note for verdict in found if verdict and verdict.passed]
            if note := next(filter(None, notes), ""):
                yield f"{lesson.name}, cell {name}: {note} Use `assert` to make it fail."
        for seen in (each.seen for each in model.problems if each.name == lesson.name):
            line = f"`{seen.line}`" if seen.line else "a cell"
            yield (
                f"{lesson.name}: {line} fails when your model answers are graded "
                f"({error_text(seen)}). It will fail for students too, and so may what needs it."
            )


def _lost_marks(assignment: Assignment, model: Result) -> Iterator[str]:
    for lesson, cell, points in assignment.marked_cells():
        earned = model.scores[lesson.name][name := id_of(cell)]
        if role_of(cell) == "test" and earned != points:
            verdict = model.verdicts[lesson.name].get(name)
            why = f"\n{as_text(verdict)}" if verdict else ""
            yield (
                f"{lesson.name}, cell {name}: the model answer earns {earned or 0:g} of "
                f"{points:g}.{why}"
            )


def _free_marks(assignment: Assignment, blank: Result) -> Iterator[tuple[Lesson, str]]:
    for lesson in assignment.lessons:
        for name in lesson.tests:
            if blank.scores[lesson.name][name]:
                told = "an untouched notebook earns marks, so it tests nothing."
                yield lesson, f"{lesson.name}, cell {name}: {told}"
