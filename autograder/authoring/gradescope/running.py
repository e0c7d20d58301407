"""Grades the one hand-in in Gradescope's folders, as `grade` would, with a ledger in memory."""

import json
import os
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from autograder.authoring.gradescope.bundle import Bundle, read_bundle
from autograder.authoring.gradescope.results import results_of
from autograder.authoring.gradescope.visible import VisibleGrader
from autograder.course.files import by_name, write_whole
from autograder.course.folder import Course
from autograder.errors import BoneyardError, in_a_line
from autograder.grader.student import Graded, Grader
from autograder.ledger.facts import HandedIn, Upload
from autograder.ledger.lateness import Rules
from autograder.ledger.record import Record
from autograder.ledger.results import examination_of
from autograder.ledger.standing import Standing, standing
from autograder.ledger.store import Store
from autograder.rebuild.hand_in import HandInFiles
from tabletop.display.telling import as_text

_NOBODY = 65534


def run_autograder(root: Path) -> list[str]:
    """Write results.json. Gives what only the instructor should read."""
    course, bundle = _opened(root)
    path = root / "submission_metadata.json"
    about = json.loads(path.read_bytes()) if path.exists() else {}
    user, *_ = about.get("users") or [{}]
    student = str(user.get("sid") or user.get("email") or "student")
    hand_in = HandInFiles(student, [by_name(root / "submission")])
    given = course, bundle.release, bundle.others
    with VisibleGrader(*given) as visible, Grader(*given) as grader:
        tests = (cell for cell in bundle.release.cells.values() if cell.role == "test")
        has_hidden = any(visible.hides(cell.lesson, cell.id) for cell in tests)
        seen = visible.grade(hand_in) if has_hidden else None
        visible.lend_sandboxes(grader)
        graded = grader.grade(hand_in)
        found = _standing(course, bundle, student, graded, about)
        results = results_of(found, graded.result, (seen or graded).result, visible)
    write_whole(root / "results/results.json", json.dumps(results, indent=1).encode())
    held = [f"Held, with {found.so_far:g} earned so far."] if found.attention else []
    return [*held, *found.reasons]


def prove(root: Path) -> None:
    """Raise unless the model answers earn every mark here too."""
    course, bundle = _opened(root)
    private = bundle.release.private.items()
    models = {name.removeprefix("source/"): p for name, p in private if name.startswith("source/")}
    with Grader(course, bundle.release, bundle.others) as grader:
        result = grader.grade(HandInFiles("", [models])).result
    failed = (as_text(verdict) for _, _, verdict in result.all_verdicts() if not verdict.passed)
    if faults := [*map(in_a_line, result.attention), *failed]:
        raise BoneyardError(
            "The model answers do not earn every mark here. If a library is lacking, import it in "
            "a source notebook, and release again.\n" + "\n".join(faults)
        )


def _opened(root: Path) -> tuple[Course, Bundle]:
    course = Course(root.resolve() / "source")
    if os.geteuid() == 0:
        course.config.RunLimits.user = course.config.RunLimits.get("user") or _NOBODY
    return course, read_bundle(course.root)


def _standing(
    course: Course, bundle: Bundle, student: str, graded: Graded, about: dict[str, Any]
) -> Standing:
    """There is no due date, since Gradescope keeps its own."""
    release, rules = bundle.release, Rules.of(course, bundle.release.name)
    when = datetime.fromisoformat(about.get("created_at") or datetime.now(UTC).isoformat())
    when = when.astimezone(UTC).replace(tzinfo=None)
    # Its place among the releases tells a correction of ours from work on another version.
    number = max((each.number for each in bundle.history if each.at <= when), default=None)
    attempt = HandedIn({}, "", Upload(), assignment=release.name, student=student)
    attempt.number = (number or bundle.history[-1].number) + 1
    record = Record([*bundle.history, attempt])
    fact = examination_of(Store(course.root, True), release, graded.result, "", graded.answers)
    fact.student, fact.work, fact.settings = student, record.work_digest(attempt, []), rules.grading
    fact.changed_tests, fact.is_foreign = graded.changed_tests, graded.is_foreign
    record.apply(fact)
    return standing(record, release, {}, rules, [student])[0]
