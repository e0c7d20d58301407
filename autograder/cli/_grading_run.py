"""One run of grading, as the instructor sees it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from rich.progress import track

from autograder.cli._console import console, errors, show_table
from autograder.cli._opening import Opened
from autograder.folder.released import is_edited
from autograder.folder.results import Standing
from autograder.folder.students import safe_id
from autograder.grading import batch
from autograder.grading.saving import save_lateness
from autograder.grading.standings import standings
from autograder.grading.student import Graded
from autograder.grading.workers import cores
from autograder.intake.taking import Arrival, take_in
from autograder.pages.feedback import write_all_feedback
from autograder.pages.rendering import number
from autograder.sandbox.limits import RunLimits
from autograder.sandbox.runner import unprotected


def run_grading(
    it: Opened,
    paths: Sequence[Path] = (),
    student: str = "",
    force: bool = False,
    accept: Sequence[str] = (),
    jobs: int = 0,
) -> None:
    course, assignment, _ = it
    if warning := unprotected(RunLimits(config=course.config)):
        errors.print(warning, style="yellow")
    if is_edited(course, assignment):
        errors.print(
            f"The tests or marks in source/ have changed, and the last release's are used. "
            f"To apply the changes, run `boneyard release {assignment.name}`.",
            style="yellow",
        )
    only = [student] if student else []
    if paths:
        intake = take_in(*it, paths, safe_id(student))
        show_table(
            "Taken in", ["Student", "Name", "Files", "Notes"], map(_arrival, intake.arrivals)
        )
        show_table("Not taken in", ["File"], ([each] for each in intake.left_out))
        only = [each.student for each in intake.arrivals] if student else []
    count = batch.grade_class(*it, jobs or cores(), only, force or bool(only), _with_progress_bar)
    for each in accept:
        batch.accept(*it, each)
    everyone = settle(it)
    _show_class([each for each in everyone if not only or each.student in only], count)


def settle(it: Opened) -> list[Standing]:
    """After a change, bring the gradebook's late penalties and the feedback pages up to date."""
    everyone = standings(*it)
    save_lateness(it.book, it.assignment.name, everyone)
    write_all_feedback(it.course, it.assignment, everyone)
    return everyone


def _with_progress_bar(graded: Iterable[Graded], count: int) -> Iterable[Graded]:
    return track(graded, "Grading", total=count, console=errors) if count else graded


def _arrival(arrival: Arrival) -> list[str]:
    attempt = arrival.history.attempts[-1]
    notes = [
        arrival.history.note,
        "Late." if attempt.late else "",
        "" if arrival.on_roster else "Not on the roster.",
        f"Matched to {attempt.lms_id} by name." if arrival.by_name else "",
        "" if arrival.is_new else "Already taken in.",
    ]
    files = ", ".join(arrival.files[:6]) + (", …" if len(arrival.files) > 6 else "")
    return [arrival.student, attempt.name, files, " ".join(filter(None, notes))]


def _show_class(everyone: Sequence[Standing], count: int) -> None:
    present = [each for each in everyone if each.status != "missing"]
    show_table(
        "Marks",
        ["Student", "Name", "Mark", "Status"],
        ([each.student, each.name, _mark(each), each.status] for each in present),
    )
    show_table(
        "Repairs and notes",
        ["Student", "What"],
        (
            [each.student, note]
            for each in present
            for note in [*(each.result.repairs if each.result else ()), *each.notes]
        ),
    )
    missing = [each for each in everyone if each.status == "missing"]
    show_table("Missing", ["Student", "Name"], ([each.student, each.name] for each in missing))
    held = [[each.student, reason] for each in present for reason in each.attention]
    show_table("Needs attention", ["Student", "Why"], held)
    tally = ", ".join(f"{n} {status}" for status, n in Counter(e.status for e in everyone).items())
    console.print(f"\nGraded {count} of {len(present)} hand-ins in this run. {tally}".rstrip())
    if held:
        console.print(
            "Those who need attention get no mark until you take in a better file, mark them in "
            "Formgrader, or grade with --accept STUDENT."
        )
    if not present:
        console.print("Nothing has been handed in. Give the LMS's download as a PATH.")


def _mark(standing: Standing) -> str:
    if standing.attention and not (standing.result and standing.result.gradable):
        return ""
    if standing.total is None:
        return f"{number(standing.so_far)} / {number(standing.possible)} so far"
    return f"{number(standing.total)} / {number(standing.possible)}"
