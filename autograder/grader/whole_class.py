"""`boneyard grade`, from top to bottom: take in, examine what has changed, and write the copies."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from autograder.course.assignment import Assignment
from autograder.course.files import installed_digest, short_digest, state_of
from autograder.course.settings import RunLimits
from autograder.course.stock_settings import excluded
from autograder.grader.notebooks import kernel_for
from autograder.grader.student import Graded, Grader
from autograder.grader.workers import grade_all
from autograder.intake import decisions
from autograder.intake.attempts import choose_attempt
from autograder.intake.groups import Owners, by_folded_name
from autograder.intake.lms_sheets import MatchedSheet, take_in_sheet
from autograder.intake.taking import Hints, Intake, take_in
from autograder.ledger.copies import commit
from autograder.ledger.database import Ledger
from autograder.ledger.facts import HandedIn
from autograder.ledger.lateness import counted
from autograder.ledger.noticing import add_examination
from autograder.ledger.opening import released
from autograder.ledger.releases import is_edited
from autograder.ledger.results import examination_of
from autograder.ledger.standing import Standing
from autograder.lms import WITH_SHEETS
from autograder.rebuild.hand_in import files_of
from autograder.reports.feedback import bring_up_to_date
from autograder.sandbox.runner import unprotected
from tabletop.notebooks import id_of

_SECONDS_BETWEEN_SAVES = 2
_MOST_DONORS = 300
# Passes on the results, of which there will be so many, and may show how far it has got.
Progress = Callable[[Iterable[Any], int], Iterable[Any]]


@dataclass(frozen=True)
class Options:
    paths: Sequence[Path] = ()
    hints: Hints = field(default_factory=Hints)
    attempt: int | None = None
    force: bool = False
    accept: Sequence[str] = ()
    scale_marks: bool = False
    jobs: int = 0


@dataclass(frozen=True)
class GradingRun:
    """`only` are the students who were asked for, if any were. `count` were examined."""

    everyone: list[Standing]
    only: list[str]
    count: int


def grade(
    ledger: Ledger,
    name: str,
    options: Options,
    on_intake: Callable[[Intake], None] = lambda intake: None,
    progress: Progress = lambda results, count: results,
) -> GradingRun:
    ledger.release(name).require_python()
    student, intake = options.hints.student, take_in(ledger, name, options.paths, options.hints)
    only = [each.student for each in intake.arrivals] if student else []
    if student and not options.paths:
        only = decisions.with_partners(ledger, name, [student])
    accepted = decisions.with_partners(ledger, name, options.accept)
    ledger.end_batch()
    if options.attempt:
        choose_attempt(ledger, name, only[0], options.attempt)
        only = decisions.with_partners(ledger, name, [student])
    # One student's answers may be built on their own in another assignment.
    commit(ledger, {name, *(released(ledger) if ledger.release(name).checks else ())}, only=())
    if options.paths:
        on_intake(intake)
    students = [*only, *accepted] if only else ledger.record.with_work(name)
    count = examine(ledger, name, students, options.force or bool(only), options.jobs, progress)
    if options.scale_marks:
        decisions.scale_marks(ledger, name)
    decisions.accept(ledger, name, accepted)
    return GradingRun(bring_up_to_date(ledger, name), only, count)


def examine(
    ledger: Ledger,
    name: str,
    students: Collection[str],
    force: bool = False,
    jobs: int = 0,
    progress: Progress = lambda results, count: results,
) -> int:
    """Run the checks on whatever has no result that still holds. Gives how many students that was.

    Results are stored as they come, so a run that is killed goes on from there.
    """
    if not (students := [each for each in students if not excluded(ledger.course.config, each)]):
        return 0
    release = ledger.release(name)
    others = [ledger.release(each) for each in released(ledger) if each != name]
    engine = _engine_digest(ledger, release, others)
    attempts = [*_to_examine(ledger, release, students, "" if force else engine)]
    if not attempts:
        return 0
    with Grader(ledger.course, release, others) as grader:
        hand_ins = [files_of(ledger, attempt, grader.builds_on) for attempt in attempts]
        saved, unplaced = time.monotonic(), dict[int, object]()
        for place, graded in progress(grade_all(grader, hand_ins, jobs), len(attempts)):
            if graded.wants_donors:
                unplaced[place] = graded.result.scores, graded.result.attention
            _record(ledger, attempts[place], graded, engine, grader.builds_on)
            if time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
                ledger.save()
                saved = time.monotonic()
        if unplaced and (donors := _right_answers(ledger, release)):
            places = sorted(unplaced)
            again = [replace(hand_ins[place], donors=donors) for place in places]
            for n, graded in progress(grade_all(grader, again, jobs), len(again)):
                # Classmates' work may add a line, and nothing else.
                if unplaced[places[n]] == (graded.result.scores, graded.result.attention):
                    _record(ledger, attempts[places[n]], graded, engine, grader.builds_on)
    return len({each.student for each in attempts})


def _right_answers(ledger: Ledger, release: Assignment) -> dict[str, list[dict[str, str]]]:
    """By lesson: each different set of answers that passed all their tests."""
    found: dict[str, dict[str, dict[str, str]]] = {}
    for standing in (each for each in ledger.standings(release.name) if each.examined):
        result = ledger.result(standing.examined)
        for lesson in release.lessons:
            verdicts, texts = (
                result.verdicts.get(lesson.name, {}),
                result.answers.get(lesson.name, {}),
            )
            wrong = {lesson.exercise_of.get(x) for x, v in verdicts.items() if not v.passed}
            codes = {*map(id_of, lesson.with_role("answer"))} - wrong if verdicts else set()
            if right := {name: text for name, text in texts.items() if name in codes}:
                found.setdefault(lesson.name, {})[repr(right)] = right
    return {name: [*answers.values()][:_MOST_DONORS] for name, answers in found.items()}


def undo_last_intake(ledger: Ledger, name: str) -> tuple[list[str], GradingRun]:
    """Gives the students whom it had work from."""
    ledger.release(name)
    students = sorted({fact.student for fact in decisions.undo_intake(ledger, name)})
    ledger.save()
    count = examine(ledger, name, students)
    return students, GradingRun(bring_up_to_date(ledger, name), [], count)


def follow_dates(ledger: Ledger, name: str) -> list[Standing]:
    """A date can turn an attempt into a resubmission, and then the one before it counts too."""
    if ledger.rules(name).late.resubmission:
        works = ledger.record.works[name].items()
        examine(ledger, name, [s for s, work in works if work.examined and work.attempts[1:]])
    return bring_up_to_date(ledger, name)


def take_in_marks_sheet(
    ledger: Ledger, name: str, lms: str, path: Path, column: str, out_of: float | None
) -> MatchedSheet:
    """Before an LMS's own sheet is filled in, record what only it knows, such as the groups."""
    marks = WITH_SHEETS[lms].read_sheet(path, name, column, out_of)
    joined = Owners(
        ledger, name, by_folded_name(WITH_SHEETS[lms].read_groups(path) or {}), {}
    ).joined
    sheet = take_in_sheet(ledger, name, lms, marks)
    examine(ledger, name, joined)
    follow_dates(ledger, name)
    return sheet


def warnings_for(ledger: Ledger, name: str) -> Iterator[str]:
    if warning := unprotected(RunLimits(config=ledger.course.config)):
        yield warning
    if left := [s for s in ledger.record.with_work(name) if excluded(ledger.course.config, s)]:
        yield f"Not graded, by CourseDirectory.student_id_exclude or student_id: {', '.join(left)}."
    if is_edited(ledger.course, ledger.release(name)):
        yield (
            "The tests, marks or exercises have been edited, and the last release's are used. "
            f"To apply the changes, run `boneyard release {name}`."
        )


def _engine_digest(ledger: Ledger, release: Assignment, others: Sequence[Assignment]) -> str:
    """Of what is worth grading again for, but holds no mark back: an upgrade, or new prose."""
    elsewhere = [c.key for each in others for c in each.cells.values() if c.role == "answer"]
    lessons = [lesson.cells for lesson in release.lessons]
    kernel = kernel_for(ledger.course, release)
    machine = installed_digest(), kernel, [state_of(Path(each)) for each in kernel.libraries]
    return short_digest([machine, lessons, elsewhere if release.checks else []])


def _to_examine(
    ledger: Ledger, release: Assignment, students: Iterable[str], engine: str
) -> Iterator[HandedIn]:
    record, rules = ledger.record, ledger.rules(release.name)
    for work in (record.work(release.name, student) for student in dict.fromkeys(students)):
        found = counted(record, work, rules)
        for attempt in filter(None, (found.on_time, found.attempt)) if found else ():
            known = record.examination(attempt, release.basis, rules.grading)
            is_good = known and known.gradable and known.engine == engine
            if not (
                known
                and is_good
                and all(map(ledger.store.has, [known.result, *known.notebooks.values()]))
            ):
                yield attempt


def _record(
    ledger: Ledger, attempt: HandedIn, graded: Graded, engine: str, builds_on: list[str]
) -> None:
    name, store = attempt.assignment, ledger.store
    fact = examination_of(
        store, ledger.release(name), graded.result, attempt.digest, graded.answers
    )
    fact.student, fact.engine, fact.builds_on = attempt.student, engine, builds_on
    fact.work, fact.settings = (
        ledger.record.work_digest(attempt, builds_on),
        ledger.rules(name).grading,
    )
    fact.notebooks = store.add_all(graded.notebooks)
    fact.changed_tests, fact.is_foreign = graded.changed_tests, graded.is_foreign
    add_examination(ledger, fact)
