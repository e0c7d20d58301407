"""The steps of one run of grading."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from rich.progress import track

from autograder.cli._console import console, errors, listed
from autograder.cli._opening import Opened
from autograder.cli._rubrics import apply_rubrics
from autograder.cli._summary import show_changes, show_class, show_intake, show_plan, show_students
from autograder.folder.attempts import History, partners
from autograder.folder.course import Course
from autograder.folder.dates import write_stamp
from autograder.folder.gradebook import open_gradebook
from autograder.folder.placing import choose_attempt, put_in_place
from autograder.folder.released import is_edited, read_assignment
from autograder.folder.results import Standing
from autograder.folder.students import written_id
from autograder.grading import batch
from autograder.grading.exported import changed_since_export
from autograder.grading.saving import save_lateness
from autograder.grading.standings import standings
from autograder.grading.student import Graded
from autograder.grading.workers import cores
from autograder.intake.groups import ids_in
from autograder.intake.register import Register
from autograder.intake.regrouping import regroup
from autograder.intake.taking import Hints, preview, take_in
from autograder.pages.feedback import write_all_feedback
from autograder.sandbox.limits import RunLimits
from autograder.sandbox.runner import unprotected


@dataclass(frozen=True)
class GradingOptions:
    attempt: int | None = None
    force: bool = False
    accept: Sequence[str] = ()
    scale_marks: bool = False
    jobs: int = 0


def run_grading(
    it: Opened,
    paths: Sequence[Path] = (),
    hints: Hints | None = None,
    options: GradingOptions | None = None,
) -> None:
    course, name = it.course, it.assignment.name
    hints, options = hints or Hints(), options or GradingOptions()
    _warn(it)
    for folder in course.root.glob("attempts/*/"):
        put_in_place(course, folder.name, name)
    only: list[str] = []
    if paths:
        show_intake(intake := take_in(*it, paths, hints))
        only = [each.student for each in intake.arrivals] if hints.student else []
    else:
        regroup(course, it.book, name, hints.groups)
        only = with_partners(it, [hints.student] if hints.student else [])
    accepted = with_partners(it, options.accept)
    if options.attempt:
        _choose(it, only, options.attempt)
    count = grade_changes(it, only, options.force or bool(only), options.jobs)
    if options.scale_marks:
        batch.scale_marks(*it)
    for each in accepted:
        batch.accept(*it, each)
    everyone = settle(it)
    show_changes(changed_since_export(course, name, everyone))
    if only:
        show_students(course, name, [each for each in everyone if each.student in only])
    else:
        show_class(name, everyone, count)


def show_dry_run(name: str, paths: Sequence[Path], hints: Hints) -> None:
    """It takes no lock, since even that would write in the course folder."""
    course = Course.open(Path())
    with open_gradebook(course) as book:
        assignment = read_assignment(course, name, book)
        if paths:
            show_plan(preview(course, assignment, book, paths, hints))
        else:
            present = listed(map(written_id, course.students_with_work(name))) or "nobody"
            console.print(f"No PATH was given to take in. There is work from: {present}.")
    console.print("\nNothing was written. To grade, run it again without --dry-run.")


def grade_changes(it: Opened, only: Sequence[str], force: bool = False, jobs: int = 0) -> int:
    return batch.grade_class(*it, jobs or cores(), only, force, _with_progress_bar)


def settle(it: Opened) -> list[Standing]:
    """After a change, bring the stored times, late penalties and feedback pages up to date."""
    apply_rubrics(*it)
    everyone = standings(*it)
    save_lateness(it.book, it.assignment.name, everyone)
    for each in everyone:
        if each.handed_in:
            write_stamp(it.course, it.assignment.name, each.student, each.handed_in)
    write_all_feedback(it.course, it.assignment, everyone)
    return everyone


def with_partners(it: Opened, ids: Sequence[str]) -> list[str]:
    """The students with these ids, who must have handed in, and all who share their hand-ins."""
    if not ids:
        return []
    register = Register(it.course, it.book, it.assignment.name)
    named = [register.require(each) for text in ids for each in ids_in(text, register)]
    batch.require_work(it.course, it.assignment.name, named)
    sharing = partners(it.course, it.assignment.name)
    return list(dict.fromkeys(s for each in named for s in (each, *sharing.get(each, ()))))


def _choose(it: Opened, group: Sequence[str], number: int) -> None:
    """The number is among the first student's attempts. Partners follow if they have the same."""
    course, name = it.course, it.assignment.name
    choose_attempt(course, group[0], name, number)
    chosen = History.read(course.attempts(group[0], name)).current
    for partner in group[1:]:
        digests = [each.digest for each in History.read(course.attempts(partner, name)).attempts]
        if chosen and chosen.group and chosen.digest in digests:
            choose_attempt(course, partner, name, digests.index(chosen.digest) + 1)


def _warn(it: Opened) -> None:
    if warning := unprotected(RunLimits(config=it.course.config)):
        errors.print(warning, style="yellow")
    if is_edited(it.course, it.assignment):
        errors.print(
            f"The tests or marks in source/ have changed, and the last release's are used. "
            f"To apply the changes, run `boneyard release {it.assignment.name}`.",
            style="yellow",
        )


def _with_progress_bar(graded: Iterable[Graded], count: int) -> Iterable[Graded]:
    if not (count and errors.is_terminal):
        return graded
    return track(graded, "Grading", total=count, console=errors, transient=True)
