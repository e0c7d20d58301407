"""What `grade` prints. For a class, that is counts and who needs what: the usual gets no line."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from autograder.cli._console import console, listed, printable, show_table
from autograder.folder.attempts import Attempt, History
from autograder.folder.course import Course
from autograder.folder.results import Standing
from autograder.folder.students import written_id
from autograder.grading.exported import ChangedMark
from autograder.intake.shelf import Shelved
from autograder.intake.taking import Arrival, Intake
from autograder.pages.rendering import number

_MOST_ROWS = 10


def show_intake(intake: Intake) -> None:
    arrivals = intake.arrivals
    new = sum(each.outcome is Shelved.NEW for each in arrivals)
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
            listed(each.files, most=6),
            " ".join(f"{note}." for note in [*_notes(each), *_plain_notes(each)]),
        ]
        for each in intake.arrivals
    )
    show_table("Would be taken in", ["From", "Student", "Name", "Files", "Notes"], rows)
    _show_left_out(intake, len(intake.left_out))


def show_changes(changes: Sequence[ChangedMark]) -> None:
    show_table("Changed since it was exported", ["Student", "Name", "Was", "Now"], changes)


def show_class(assignment: str, everyone: Sequence[Standing], count: int) -> None:
    present = [each for each in everyone if each.status != "missing"]
    held = [each for each in present if each.attention]
    rows = ([written_id(each.student), " ".join(each.attention)] for each in held[:_MOST_ROWS])
    show_table("Needs attention", ["Student", "Why"], rows)
    if more := held[_MOST_ROWS:]:
        console.print(
            f"And {_ids(more)}. `boneyard export {assignment}` writes every reason in its notes."
        )
    tally = ", ".join(f"{n} {status}" for status, n in Counter(e.status for e in everyone).items())
    console.print(f"\nGraded {count} of {len(present)} hand-ins in this run. {tally}".rstrip())
    kinds = {
        "Missing": [each for each in everyone if each.status == "missing"],
        "With a late penalty": [each for each in present if each.penalty],
        "With notes on their files": [e for e in present if e.result and e.result.repairs],
    }
    for label, students in kinds.items():
        if students:
            console.print(f"{label}: {_ids(students)}.")
    notices = defaultdict(list)
    for each in present:
        for notice in each.notices:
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


def show_students(course: Course, assignment: str, students: Sequence[Standing]) -> None:
    """All that there is to say of each, with their attempts if there is a choice."""
    for each in students:
        name = f" ({each.name})" if each.name else ""
        how = ", ".join(filter(None, [_mark(each), each.status]))
        console.print(printable(f"\n{written_id(each.student)}{name}: {how}"))
        for line in [*each.attention, *(each.result.repairs if each.result else ()), *each.notes]:
            console.print(printable(f"  {line}"))
        history = History.with_folders(course.attempts(each.student, assignment))
        for n, attempt in enumerate(history.attempts if history.attempts[1:] else (), start=1):
            counts = " (counts)" if n == history.number else ""
            console.print(f"  Attempt {n}: {_described(attempt)}{counts}")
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
    history, outcome = arrival.history, arrival.outcome
    is_passed_over = history.current is not history.last_delivered and history.last_delivered
    notes = {
        "Not on the roster": arrival.off_roster,
        "Matched by name": arrival.by_name and outcome is Shelved.NEW,
        "Taken in before, and now counts again": outcome is Shelved.CHOSEN_AGAIN,
        "Older than the attempt that counts (see --attempt)": outcome is Shelved.OLDER,
        "Cut short, so the whole copy from before counts": outcome is Shelved.CUT_SHORT,
        "Your repair or choice still counts (see --attempt)": outcome is Shelved.KNOWN
        and is_passed_over,
    }
    return [note for note, applies in notes.items() if applies]


def _plain_notes(arrival: Arrival) -> list[str]:
    attempt = arrival.history.current
    notes = {
        "Already taken in": arrival.outcome is Shelved.KNOWN,
        "Shared with a group": arrival.is_shared,
        "Late": attempt and attempt.late,
        arrival.history.note.removesuffix("."): arrival.history.note,
    }
    return [note for note, applies in notes.items() if applies]


def _show_left_out(intake: Intake, most: int) -> None:
    show_table("Not taken in", ["File", "Why"], list(intake.left_out.items())[:most])
    if more := list(intake.left_out)[most:]:
        console.print(f"And {len(more)} more files, which --dry-run lists.")


def _described(attempt: Attempt) -> str:
    if attempt.is_repair:
        return "given by hand"
    when = f", {attempt.local_time:%d %b %Y, %H:%M}" if attempt.local_time else ""
    return f"from {attempt.lms.title() or 'a folder'}{when}"


def _ids(students: Sequence[Standing]) -> str:
    return listed(written_id(each.student) for each in students)


def _mark(standing: Standing) -> str:
    if standing.attention and not (standing.result and standing.result.gradable):
        return ""
    if standing.total is None:
        return f"{number(standing.so_far)} / {number(standing.possible)} so far"
    return f"{number(standing.total)} / {number(standing.possible)}"
