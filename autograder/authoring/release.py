"""Releases an assignment. It is generated and proved aside, so a failure changes nothing."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path

from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import ignore_patterns

from autograder.authoring.editions import stamp_release
from autograder.authoring.generation import convert
from autograder.authoring.kit import copy_kit, refresh_kit, uses_kit, uses_the_games
from autograder.authoring.leaks import leaks_in
from autograder.authoring.proof import faults_in_source, refuse_if, require_proof
from autograder.course.assignment import Assignment
from autograder.course.files import by_name, zipped
from autograder.course.folder import KIT, Course, bundled
from autograder.errors import BoneyardError
from autograder.ledger.database import Ledger, scratch_folder
from autograder.ledger.releases import assignment_from, lesson_from, record_release
from autograder.reports.feedback import bring_up_to_date


def release(ledger: Ledger, name: str, prove: bool = True, drop_marks: bool = False) -> list[str]:
    """Record it, and write `release/<name>` and the students' zip. Gives any warnings."""
    course = ledger.course
    course.require(name)
    refuse_if([*faults_in_source(course, name)], name, course.source(name))
    with scratch_folder(ledger) as scratch:
        assignment = _generate(ledger, name, staged := scratch / "release" / name, prove)
        refuse_if([*leaks_in(assignment)], name, course.source(name))
        warnings = require_proof(course, assignment) if prove else []
        if not drop_marks:
            _require_marked_cells(ledger, assignment)
        with_guide = uses_kit(course, name) and uses_the_games(course, [name])
        kept_back = _kept_back(course, staged)
        why = "is not in the students' zip, by CourseDirectory.include or max_file_size."
        warnings += [f"{each} {why}" for each in kept_back]
        (packed := scratch / "handout.zip").write_bytes(handout(staged, with_guide, kept_back))
        record_release(ledger, replace(assignment, handout=packed))
    bring_up_to_date(ledger, name)
    return warnings


def _generate(ledger: Ledger, name: str, staged: Path, prove: bool) -> Assignment:
    course = ledger.course
    has_kit = refresh_kit(course, name, prove)
    # The kit is copied apart, since the course's own patterns to ignore might match some of it.
    saved = convert(course, name, staged, leave_out=[KIT] if has_kit else [])
    if has_kit:
        copy_kit(course, name, staged)
    stamp_release(ledger, name, staged)
    paths = sorted(staged.glob("*.ipynb"))
    lessons = [lesson_from(path, saved.get(path.stem, {})) for path in paths]
    return assignment_from(course, name, lessons, staged)


def _require_marked_cells(ledger: Ledger, new: Assignment) -> None:
    if new.name not in ledger.record.releases:
        return
    gone = ledger.release(new.name).cells.keys() - new.cells.keys()
    works = ledger.record.works[new.name].values()
    marks = (facts[-1] for work in works for key, facts in work.marks.items() if key in gone)
    if marked := sorted(
        {m.question for m in marks if m.score is not None or m.comment or m.extra_credit}
    ):
        raise BoneyardError(
            f"This release would remove cells that have manual marks or comments "
            f"({'; '.join(each.replace('/', ': ') for each in marked)}), so the last release "
            "stands. Restore their notebook's name and their ids, or add --drop-marks. The marks "
            "then stay in the ledger, and count for nothing."
        )


@cache
def start_here() -> str:
    notebook = json.loads(bundled("start-here.ipynb").read_bytes())
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return json.dumps(notebook, indent=1, ensure_ascii=False)


def _kept_back(course: Course, release: Path) -> list[str]:
    """The files that nbgrader's exchange would not pass on. Grading still has them."""
    settings = CourseDirectory(config=course.config)
    ignored = ignore_patterns(include=settings.include, max_file_size=settings.max_file_size)
    files = {name: path for name, path in by_name(release).items() if name.split("/")[0] != KIT}
    return [name for name, path in files.items() if ignored(path.parent, [path.name])]


def handout(release: Path, with_guide: bool, kept_back: list[str]) -> bytes:
    """One folder. The guide is a way in to Boneyard's lessons, and says what to install."""
    files = {"start-here.ipynb": start_here().encode()} if with_guide else {}
    for folder in (bundled("handout"), release) if with_guide else (release,):
        files |= {name: path.read_bytes() for name, path in by_name(folder).items()}
    files = {name: content for name, content in files.items() if name not in kept_back}
    return zipped({f"{release.name}/{name}": content for name, content in files.items()})
