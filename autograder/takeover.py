"""nbgrader's extension points, which hand its three converters' work to `boneyard`.

A converter makes its exporter before it deletes or writes anything. So the exporters here run
the Boneyard command, and take that assignment off the converter's list. Whatever Boneyard has
had no hand in is left to nbgrader.
"""

import os
import subprocess
import sys
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from nbconvert.exporters import HTMLExporter, NotebookExporter
from nbgrader.converters import Autograde, BaseConverter, GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.plugins import BasePlugin
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, NbGraderPreprocessor
from nbgrader.utils import is_grade, is_solution, is_task

from autograder.course import settings
from autograder.course.assignment import Lesson
from autograder.course.files import read_notebook
from autograder.course.folder import MARKER, Course
from autograder.errors import BoneyardError
from autograder.ledger.database import Ledger
from autograder.ledger.facts import NBGRADER
from autograder.ledger.opening import open_course, opened
from autograder.lms.who import written_id

# A command that is pointed elsewhere, by an option, can do no harm here.
_PLACES = ("source_directory", "release_directory", "autograded_directory", "feedback_directory")
_BONEYARD = [sys.executable, "-P", "-c", "from autograder.cli import main; main()"]


class LatePenalty(BasePlugin, settings.LatePenalty):
    """The late rule, as a plugin."""


class HideTests(NbGraderPreprocessor):
    """Keeps hidden tests out of the pages that stock `nbgrader generate_feedback` writes."""

    def preprocess_cell(self, cell: Any, resources: Any, index: int) -> tuple[Any, Any]:
        if is_task(cell):
            ClearMarkScheme(parent=self).preprocess_cell(cell, resources, index)
        elif is_grade(cell) and not is_solution(cell):
            ClearHiddenTests(parent=self).preprocess_cell(cell, resources, index)
            for output in cell.get("outputs", []):
                if kept_back := output.get("metadata", {}).get("for_the_student"):
                    output.data, output.metadata = kept_back, {}
                # A traceback quotes the lines round the one that failed.
                if output.output_type == "error":
                    output.traceback = [f"{output.ename}: {output.evalue}"]
        return cell, resources


class _TakesOver:
    def __init__(self, parent: Any = None, **options: Any) -> None:
        super().__init__(parent=parent, **options)  # type: ignore[call-arg]
        if not isinstance(parent, BaseConverter):
            return
        for assignment, command in _commands(parent).items():
            _run(parent, command)
            students = [".", *Course(Path(parent.coursedir.root)).students_with_work(assignment)]
            done = {Path(parent._format_source(assignment, each)) for each in students}
            parent.assignments = {
                k: v for k, v in parent.assignments.items() if Path(k) not in done
            }
        if parent.config.LatePenalty.get("share_per_day"):
            parent.config.AssignLatePenalties.setdefault("plugin_class", LatePenalty)

    @staticmethod
    def has_work_for(converter: BaseConverter) -> bool:
        return bool(_commands(converter))


class Notebooks(_TakesOver, NotebookExporter):
    """For Generate and Autograde."""


class Pages(_TakesOver, HTMLExporter):
    """For Generate Feedback."""


def require_settings(converter: BaseConverter) -> None:
    """Without a course's settings, nbgrader would overwrite its marks and show its hidden tests."""
    if not (root := Path(converter.coursedir.root)).joinpath(MARKER).is_file():
        return
    try:
        Course.open(root).config  # noqa: B018
    except BoneyardError:
        converter.log.error(
            "This course's settings could not be read, so nothing was done. Run `boneyard status` "
            "in %s, which mends them or names the fault, and try again.",
            root,
        )
        raise NbGraderException("The course's settings could not be read.") from None


def _commands(converter: BaseConverter) -> dict[str, list[str]]:
    """The `boneyard` command for each assignment that was asked for, and is Boneyard's."""
    folder = converter.coursedir
    if not converter.parent or not Path(folder.root, MARKER).is_file():
        return {}
    try:
        course = open_course(Path(folder.root))
        own = CourseDirectory(config=course.config)
        names = [name for name in course.assignments() if _is_meant(name, folder.assignment_id)]
        if not names or any(getattr(folder, place) != getattr(own, place) for place in _PLACES):
            return {}
        choose = _releasing if isinstance(converter, GenerateAssignment) else _grading
        with opened(course, *names) as ledger:
            python = (name for name in names if _is_python(ledger, name))
            return {name: found for name in python if (found := choose(converter, ledger, name))}
    except BoneyardError as error:
        converter.log.error("%s", error)
        raise NbGraderException(str(error)) from None


def _is_python(ledger: Ledger, assignment: str) -> bool:
    for path in ledger.course.notebooks(assignment):
        with suppress(BoneyardError, KeyError):
            if not Lesson(path.stem, [], read_notebook(path)["metadata"]).is_python:
                return False
    return True


def _releasing(converter: BaseConverter, ledger: Ledger, assignment: str) -> list[str]:
    if ledger.course.release(assignment).exists() and not converter.force:
        return []
    is_ours = any(each.handout for each in ledger.record.releases.get(assignment, ()))
    return ["release", assignment] if is_ours or _has_a_hand_in_it(ledger, assignment) else []


def _grading(converter: BaseConverter, ledger: Ledger, assignment: str) -> list[str]:
    """`grade` writes the feedback too."""
    wanted = converter.coursedir.student_id
    students = [each for each in ledger.record.with_work(assignment) if _is_meant(each, wanted)]
    if not (students and _has_a_hand_in_it(ledger, assignment)):
        return []
    if students == [wanted]:
        return ["grade", assignment, f"--student={written_id(wanted)}"]
    is_forced = converter.force and isinstance(converter, Autograde)
    return ["grade", assignment, "--force"] if is_forced else ["grade", assignment]


def _is_meant(name: str, pattern: str) -> bool:
    return name == pattern or fnmatchcase(name, pattern)


def _has_a_hand_in_it(ledger: Ledger, assignment: str) -> bool:
    """Has Boneyard graded or taken in any work? Or would nbgrader leave a mark on a new answer?"""
    for work in ledger.record.works[assignment].values():
        graded = {each.hand_in for each in work.examined}
        if (
            any(each.engine != NBGRADER for each in work.examined)
            or any(work.upload(each).lms or work.upload(each).downloaded for each in work.attempts)
            or (work.marks and work.current and work.current.digest not in graded)
        ):
            return True
    return False


def _run(converter: BaseConverter, command: list[str]) -> None:
    shown = " ".join(["boneyard", *command])
    converter.log.info("Running `%s` in place of nbgrader's own step.", shown)
    done = subprocess.run(
        [*_BONEYARD, *command],
        cwd=converter.coursedir.root,
        env=os.environ | {"PYTHONIOENCODING": "utf-8"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    (converter.log.error if done.returncode else converter.log.info)("%s", done.stdout.strip())
    if done.returncode:
        raise NbGraderException(f"`{shown}` stopped. Its message says why.")
