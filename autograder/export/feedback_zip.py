"""Packs the feedback pages, each under the name by which the LMS finds whose it is."""

import io
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from autograder.folder.assignment import Assignment
from autograder.folder.attempts import Attempt, by_name, current_attempt
from autograder.folder.course import EXCHANGE_FILES, Course
from autograder.folder.results import Standing
from autograder.intake.lms_sheets import as_known_to
from autograder.intake.register import Register
from autograder.lms import systems
from autograder.pages.feedback import write_feedback
from autograder.sheets.who import Who


def feedback_zip(
    course: Course,
    assignment: Assignment,
    everyone: Sequence[Standing],
    register: Register,
    in_sheet: Mapping[str, Who],
) -> bytes:
    """`in_sheet` is what the LMS's own sheet says of each student, which comes before a guess."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as packed:
        for each in (each for each in everyone if each.status != "missing"):
            page = write_feedback(course, assignment, each).read_bytes()
            attempt = current_attempt(course, each.student, assignment.name) or Attempt("")
            who = in_sheet.get(each.student) or as_known_to(
                register, attempt.lms, each.student, attempt.name
            )
            file = None
            if who.lms:
                prefix = attempt.prefix if attempt.lms == who.lms else ""
                carrier = attempt.carrier or _any_file(
                    course.submitted(each.student, assignment.name)
                )
                file = systems()[who.lms].feedback_file(who, prefix, carrier, page)
            packed.writestr(*file or (f"{each.student}_feedback.html", page))
    return content.getvalue()


def _any_file(folder: Path) -> str:
    """The first release did not store which file the prefix was of. Often all are of one kind."""
    files = by_name(folder).keys() - {*EXCHANGE_FILES}
    return min(files) if len({Path(name).suffix for name in files}) == 1 else ""
