"""What `grade` prints. For a class, that is counts and who needs what: the usual gets no line."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from rich.progress import track

from autograder.cli.terminal import console, errors, listed, printable, show_table, warn
from autograder.errors import in_a_line
from autograder.grader.whole_class import Options, grade, warnings_for
from autograder.intake.attempts import Outcome
from autograder.intake.taking import Arrival, Intake, take_in
from autograder.ledger.database import Ledger
from autograder.ledger.facts import HandedIn
from autograder.ledger.opening import released
from autograder.ledger.record import Work
from autograder.ledger.standing import Standing, which_counts
from autograder.lms.sheet import number
from autograder.lms.who import written_id
from autograder.reports.exports import HandedBack, changed_since_export

_MOST_ROWS = 10
_CHANGES = "Student", "Name", "Was", "Now"


def grade_aloud(ledger: Ledger, name: str, options: Options) -> None:
    warn(warnings_for(ledger, name))
    run = grade(ledger, name, options, show_intake, _with_progress_bar)
    show_changes(ledger, name, run.everyone)
    if run.only:
        show_students(ledger, name, [each for each in run.everyone if each.student in run.only])
    else:
        show_class(name, run.everyone, run.count)


def show_dry_run(ledger: Ledger, name: str, options: Options) -> None:
    intake = take_in(ledger, name, options.paths, options.hints)
    if options.paths:
        show_plan(intake)
    else:
        present = listed(map(written_id, ledger.record.with_work(name))) or "nobody"
        console.print(f"No PATH was given to take in. There is work from: {present}.")
    console.print("\nNothing was written. To grade, run it again without --dry-run.")


def show_handed_back(done: HandedBack) -> None:
    show_table("Changed since it was exported", _CHANGES, done.changes)
    show_table("Left without a mark", ["Student", "Why"], done.filled.left)
    console.print(f"\nMarks for {len(done.filled.written)} students: {done.marks}")
    console.print(f"Feedback to upload: {done.feedback}")
    for sentence in done.advice:
        console.print(sentence)


def show_intake(intake: Intake) -> None:
    arrivals = intake.arrivals
    new = sum(each.outcome is Outcome.NEW for each in arrivals)
    console.print(f"Took in {new} new of {len(arrivals)} hand-ins.")
    by_note = defaultdict(list)
    for each in arrivals:
        for note in _notes(each):
            by_note[note].append(written_id(each.student))
    for note, students in by_note.items():
        console.print(f"{note}: {listed(students)}.")
    if any(each.off_roster and each.sent_as.lms for each in arrivals):
        console.print(
            "For one who is on it under another name, run `boneyard student rename OLD NEW`. For "
            "a group, give its members with --sheet."
        )
    _show_left_out(intake, _MOST_ROWS)


def show_plan(intake: Intake) -> None:
    rows = (
        [
            str(each.sent_as),
            written_id(each.student),
            each.name,
            listed(each.work.current.files if each.work.current else (), most=6),
            " ".join(f"{note}." for note in [*_notes(each), *_plain_notes(each)]),
        ]
        for each in intake.arrivals
    )
    show_table("Would be taken in", ["From", "Student", "Name", "Files", "Notes"], rows)
    _show_left_out(intake, len(intake.left_out))


def show_changes(ledger: Ledger, name: str, everyone: Sequence[Standing]) -> None:
    """Slip days that are used here may be lost to another assignment."""
    others = released(ledger) if ledger.rules(name).late.slip_days else []
    for each in dict.fromkeys([name, *others]):
        changes = changed_since_export(
            ledger, each, everyone if each == name else ledger.standings(each)
        )
        show_table(
            f"Changed since {'it' if each == name else each} was exported", _CHANGES, changes
        )


def show_class(assignment: str, everyone: Sequence[Standing], count: int) -> None:
    present = [each for each in everyone if each.attempt]
    held = [each for each in present if each.attention]
    rows = ([written_id(each.student), in_a_line(*each.attention)] for each in held[:_MOST_ROWS])
    show_table("Needs attention", ["Student", "Why"], rows)
    if more := held[_MOST_ROWS:]:
        console.print(
            f"And {_ids(more)}. `boneyard export {assignment}` writes every reason in its notes."
        )
    tally = ", ".join(f"{n} {status}" for status, n in Counter(e.status for e in everyone).items())
    console.print(f"\nGraded {count} of {len(present)} hand-ins in this run. {tally}".rstrip())
    kinds = {
        "Missing": [each for each in everyone if each.status == "missing"],
        "With a late penalty": [each for each in present if each.penalty > 0],
        "With notes on their files": [e for e in present if e.examined and e.examined.has_notes],
    }
    for label, students in kinds.items():
        if students:
            console.print(f"{label}: {_ids(students)}.")
    notices = defaultdict(list)
    for each in present:
        for notice in each.examined.notices if each.examined else ():
            notices[notice].append(each)
    for notice, students in list(notices.items())[:_MOST_ROWS]:
        console.print(f"{_ids(students)}: {printable(notice)}")
    if kinds["With notes on their files"]:
        console.print(f"See one student's notes with `boneyard grade {assignment} --student ID`.")
    _show_next_steps(assignment, everyone)
    if not present:
        console.print("Nothing has been handed in. Give the LMS's download as a PATH.")


def show_marks(everyone: Sequence[Standing]) -> None:
    present = (each for each in everyone if each.status != "missing")
    rows = ([written_id(each.student), each.name, _mark(each), each.status] for each in present)
    show_table("Marks", ["Student", "Name", "Mark", "Status"], rows)


def show_students(ledger: Ledger, assignment: str, students: Sequence[Standing]) -> None:
    """All that there is to say of each, with their attempts if there is a choice."""
    for each in students:
        name = f" ({each.name})" if each.name else ""
        how = ", ".join(filter(None, [_mark(each), each.status]))
        console.print(printable(f"\n{written_id(each.student)}{name}: {how}"))
        for line in [*each.reasons, *ledger.result(each.examined).notes]:
            console.print(printable(f"  {line}"))
        work = ledger.record.work(assignment, each.student)
        for n, attempt in enumerate(work.attempts if work.attempts[1:] else (), start=1):
            counts = " (counts)" if attempt is each.attempt else ""
            console.print(printable(f"  Attempt {n}: {_described(work, attempt)}{counts}"))
    _show_next_steps(assignment, students)


def _show_next_steps(assignment: str, students: Sequence[Standing]) -> None:
    statuses = {each.status for each in students}
    if "needs attention" in statuses:
        console.print(
            "Those who need attention get no mark until you take in a better file, mark them by "
            "hand, or grade with --accept STUDENT."
        )
    if "waiting for manual marks" in statuses:
        console.print(f"Mark the written answers with `boneyard mark {assignment}`.")


def _notes(arrival: Arrival) -> list[str]:
    """What is out of the ordinary, in words that fit before a list of students."""
    work, outcome = arrival.work, arrival.outcome
    is_passed_over = work.current is not work.last_delivered and work.last_delivered
    notes = {
        "Not on the roster": arrival.off_roster,
        "Matched by name": arrival.by_name and outcome is Outcome.NEW,
        "Taken in before, and now counts again": outcome is Outcome.CHOSEN_AGAIN,
        "Older than the attempt that counts (see --attempt)": outcome is Outcome.OLDER,
        "Cut short, so the whole copy from before counts": outcome is Outcome.CUT_SHORT,
        "Your own file or choice still counts (see --attempt)": outcome is Outcome.KNOWN
        and is_passed_over,
    }
    return [note for note, applies in notes.items() if applies]


def _plain_notes(arrival: Arrival) -> list[str]:
    work = arrival.work
    notes = {
        "Already taken in": arrival.outcome is Outcome.KNOWN,
        "Shared with a group": arrival.is_shared,
        "Late": work.current and work.upload(work.current).late,
        which_counts(work).removesuffix("."): which_counts(work),
    }
    return [note for note, applies in notes.items() if applies]


def _show_left_out(intake: Intake, most: int) -> None:
    show_table("Not taken in", ["File", "Why"], list(intake.left_out.items())[:most])
    if more := list(intake.left_out)[most:]:
        console.print(f"And {len(more)} more files, which --dry-run lists.")


def _described(work: Work, attempt: HandedIn) -> str:
    upload = work.upload(attempt)
    source = f"from {upload.lms.title() or 'a folder'}"
    return (
        "given by hand" if attempt.mends else ", ".join(filter(None, [source, upload.time.strip()]))
    )


def _with_progress_bar(results: Iterable[Any], count: int) -> Iterable[Any]:
    if not errors.is_terminal:
        return results
    return track(results, "Grading", total=count, console=errors, transient=True)


def _ids(students: Sequence[Standing]) -> str:
    return listed(written_id(each.student) for each in students)


def _mark(standing: Standing) -> str:
    is_read = standing.examined and standing.examined.gradable
    if standing.status in ("excused", "missing") or (standing.attention and not is_read):
        return ""
    if standing.total is None:
        return f"{number(standing.so_far)} / {number(standing.possible)} so far"
    return f"{number(standing.total)} / {number(standing.possible)}"
