"""Records as facts what Formgrader, a stock command or a person has changed in the copies."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from autograder.course.assignment import Assignment, answer_key, cell_key, role_of
from autograder.course.clock import span_between
from autograder.course.files import by_name, decoded, digest_of, hashes_of, state_of
from autograder.course.folder import EXCHANGE_FILES, KIT, STAMP
from autograder.course.questions import questions_of
from autograder.course.rubrics import Rubric, with_lasting_ids
from autograder.errors import BoneyardError
from autograder.ledger import facts
from autograder.ledger.database import Ledger, Shown
from autograder.ledger.facts import FORMGRADER, NBGRADER, Examined, HandedIn, Hashes, Marked, Upload
from autograder.ledger.lateness import time_of
from autograder.ledger.record import Work
from autograder.ledger.releases import record_release, release_on_disk, tests_in
from autograder.ledger.rows import Changes, Rows
from autograder.ledger.standing import marks_of
from tabletop.notebooks import Cell, cells_of, id_of, nbgrader_of, text_of

DETAILS = ("first_name", "last_name", "email", "lms_user_id")
UNMARKED = (None, 0.0, "")


def notice_students(ledger: Ledger, changes: Changes) -> None:
    rows = {row.id: row for row in changes.select("student")}
    submitted = {row.student_id for row in changes.select("submitted_assignment")}
    for student, row in rows.items():
        is_new, shown = ("", student) not in ledger.shown, ledger.shown_for("", student)
        now = {name: getattr(row, name) or "" for name in DETAILS}
        details = {k: v for k, v in now.items() if v != shown.columns.get(k, "")}
        # `nbgrader autograde` adds a bare row for anyone, which puts them on no roster.
        if details or (is_new and student not in submitted):
            ledger.add(facts.Enrolled(details, listed=True, student=student, author=NBGRADER))
        shown.columns = {k: v for k, v in now.items() if v}
    # With no row left at all, the copy was lost, and nobody was removed.
    for student, person in list(ledger.record.people.items()) if rows else ():
        if person.listed and student not in rows and ("", student) in ledger.shown:
            ledger.add(facts.Enrolled(listed=False, student=student, author=NBGRADER))


def notice_release(ledger: Ledger, name: str, rows: Rows) -> None:
    """One that nbgrader made. Ours are stamped, and an edit of one is no release."""
    folder, shown = ledger.course.release(name), ledger.shown_for(name)
    state, content = shown.folders.get("release", ("", ""))
    known = ledger.record.releases.get(name)
    if known and state_of(folder) == state:
        return
    found = release_on_disk(ledger.course, name, rows)
    if found and not (known and all("boneyard" in each.metadata for each in found.lessons)):
        if (now := digest_of(hashes_of(found.released))) != content or not known:
            record_release(ledger, found, NBGRADER)
        shown.folders["release"] = state_of(folder), now


def notice_rubrics(ledger: Ledger, name: str) -> None:
    """A rubric is edited in its source notebook, and needs no release."""
    for question in questions_of(ledger.course, ledger.release(name)):
        versions = ledger.record.rubrics[name].get(question.key, [])
        is_readable = question.model and not question.rubric.fault
        if is_readable and question.rubric != (versions[-1] if versions else Rubric()):
            points = with_lasting_ids(question.rubric, versions).points
            ledger.add(facts.RubricEdited(question.key, points, assignment=name))


def notice_hand_ins(ledger: Ledger, name: str) -> None:
    """Work that nbgrader's exchange, or a person, has put in submitted/."""
    ledger.end_batch()
    for student in ledger.course.students_with_work(name):
        folder, shown = ledger.course.submitted(student, name), ledger.shown_for(name, student)
        state, content = shown.folders.get("submitted", ("", ""))
        if (now := state_of(folder)) == state:
            continue
        paths = {n: p for n, p in by_name(folder).items() if not n.endswith(".partial")}
        hashes, work = ledger.store.add_all(paths), ledger.record.work(name, student)
        ours = submitted_files(ledger, work)
        if digest_of(hashes) != content and (hashes != ours if work.current else True):
            _take_from_folder(ledger, name, student, hashes, {shown.stamp, ours.get(STAMP)})
        shown.folders["submitted"], shown.stamp = (now, digest_of(hashes)), hashes.get(STAMP, "")
    ledger.end_batch()


def _take_from_folder(
    ledger: Ledger, name: str, student: str, hashes: Hashes, our_stamps: set[str | None]
) -> None:
    work, folder = ledger.record.work(name, student), ledger.course.submitted(student, name)
    files, old = {k: v for k, v in hashes.items() if k != STAMP}, work.current
    upload = work.upload(old) if old else Upload()
    if has_new_stamp := STAMP in hashes and (not old or hashes[STAMP] not in our_stamps):
        time = decoded(ledger.store.read(hashes[STAMP]))
        upload = Upload(upload.lms, upload.lms_id, upload.name, upload.prefix, upload.carrier)
        upload = replace(upload, time=time, is_stamp=True)
    elif old and files in ({}, old.files):
        return
    links = (p.name for p in folder.rglob("*") if p.is_symlink() and p.suffix in (".ipynb", ".py"))
    attempt = HandedIn(
        files, hand_in_digest(files), upload, "submitted/", assignment=name, student=student
    )
    attempt.refused = [f"{each} was not taken in: it is a link, not a file." for each in links]
    if old:
        attempt.overwrites, attempt.mends = old.number, 0 if has_new_stamp else old.number
    ledger.add(attempt)


def hand_in_digest(files: Hashes) -> str:
    """The exchange's own files change no mark."""
    return digest_of({k: v for k, v in files.items() if Path(k).name not in EXCHANGE_FILES})


def submitted_files(ledger: Ledger, work: Work) -> Hashes:
    """The current attempt, with the time stamp by which Formgrader tells that it is graded."""
    if (attempt := work.current) is None:
        return {}
    upload, when = work.upload(attempt), None
    with suppress(BoneyardError):
        when = time_of(upload, ledger.rules(attempt.assignment).zone)
    # The exchange finds a student's feedback by the very stamp that it wrote.
    is_exchanges = EXCHANGE_FILES[1] in attempt.files
    is_plain = upload.time.rstrip().endswith("UTC") and not upload.received
    if upload.is_stamp and (is_exchanges or is_plain or not when):
        return attempt.files | {STAMP: ledger.store.add(upload.time.encode())}
    stamp = {STAMP: ledger.store.add(f"{when:%Y-%m-%d %H:%M:%S.%f} UTC".encode())} if when else {}
    return attempt.files | stamp


def notice_rows(ledger: Ledger, name: str, rows: Rows, with_folders: bool) -> None:
    """Dates, marks and comments."""
    record, whole = ledger.record, ledger.shown_for(name)
    due = rows.assignment.duedate if rows.assignment else None
    _forget_if_made_again(whole, rows.assignment)
    if rows.assignment and str(due or "") != whole.columns.get("duedate", ""):
        ledger.add(facts.Due(due, assignment=name, author=NBGRADER))
        whole.columns["duedate"] = str(due or "")
    for student, submission in rows.submissions.items():
        shown, extension = ledger.shown_for(name, student), submission.extension or timedelta()
        _forget_if_made_again(shown, submission)
        if str(extension or "") != shown.columns.get("extension", ""):
            span = span_between(due, due + extension, ledger.rules(name).zone) if due else extension
            ledger.add(
                facts.Extended(
                    span.total_seconds(), assignment=name, student=student, author=NBGRADER
                )
            )
            shown.columns["extension"] = str(extension or "")
        if name in record.releases:
            before = on_show(record.work(name, student), shown)
            if with_folders:
                _notice_autograded(ledger, name, student, rows)
            _notice_marks(ledger, name, student, rows, before)


def _forget_if_made_again(shown: Shown, row: Any) -> None:
    """What a new row lacks was lost with the old one, and nobody took it away."""
    if row and shown.columns.get("id", row.id) != row.id:
        shown.columns, shown.cells = {}, {}


def on_show(work: Work, shown: Shown) -> Examined | None:
    return next((each for each in work.examined if each.number == shown.examined), None)


def by_hand_in(rows: Rows, student: str, key: str) -> tuple[float | None, float, str]:
    grade, comment = rows.grades[student].get(key), rows.comments[student].get(key)
    score, extra = (grade.manual_score, grade.extra_credit or 0.0) if grade else UNMARKED[:2]
    return score, extra, (comment and comment.manual_comment) or ""


def _notice_marks(
    ledger: Ledger, name: str, student: str, rows: Rows, before: Examined | None
) -> None:
    shown, release = ledger.shown_for(name, student), ledger.release(name)
    grades, comments = rows.grades[student], rows.comments[student]
    keys = {k for k, row in grades.items() if row.manual_score is not None or row.extra_credit}
    keys |= {k for k, row in comments.items() if row.manual_comment} | shown.cells.keys()
    for key in sorted(keys & release.cells.keys()):
        was, (score, extra, comment) = (
            shown.cells.get(key, UNMARKED),
            by_hand_in(rows, student, key),
        )
        # A row that is gone is a copy to write again, and says nothing.
        score, extra = (score, extra) if key in grades else was[:2]
        comment = comment if key in comments else was[2]
        if (score, extra, comment) == was:
            continue
        shown.cells[key] = score, extra, comment
        work = ledger.record.work(name, student)
        points = ledger.shown_for(name).points.get(key, release.cells[key].points)
        fact = Marked(key, (), points, assignment=name, student=student, author=FORMGRADER)
        if examined := on_show(work, shown):
            (mark,) = marks_of(work, examined, release, ledger.record.rubrics[name], [key])
            if mark.given:
                fact.seen = mark.given.number
            if mark.given and score == was[0] and mark.given.out_of == points:
                given = mark.given
                fact.ticked, fact.rubric, score = given.ticked, given.rubric, given.score
                fact.row_key, fact.row, fact.saved = given.row_key, given.row, given.saved
            # nbgrader's notebooks lack the pictures that an answer links to.
            also = (examined.hand_in,) if examined.engine == NBGRADER and examined.hand_in else ()
            # If two texts have been on show, the mark cannot be tied to either.
            if not before or before.texts.get(key, mark.text) == mark.text:
                fact.given_on = (mark.text, *also)
        elif work.current:
            fact.given_on = (work.current.digest,)
        fact.score, fact.extra_credit, fact.comment = score, extra, comment
        ledger.add(fact)
        for partner in ledger.record.partners(name, student):
            share_mark(ledger, fact, partner)


def share_mark(ledger: Ledger, mark: Marked, partner: str) -> None:
    """Give a partner the same, unless they have a mark of their own for that text, or a newer."""
    theirs = ledger.record.work(mark.assignment, partner).marks.get(mark.question, [])
    same = [each for each in theirs if {*each.given_on} & {*mark.given_on}]
    if not same or (same[-1].is_shared and same[-1].at < mark.at):
        ledger.add(replace(mark, student=partner, is_shared=True, seen=0))


def _notice_autograded(ledger: Ledger, name: str, student: str, rows: Rows) -> None:
    """Notebooks that `nbgrader autograde` wrote. Its marks count only if it read all the work."""
    record, release = ledger.record, ledger.release(name)
    folder, shown = ledger.course.autograded(student, name), ledger.shown_for(name, student)
    if (state := state_of(folder)) == shown.folders.get("autograded", ("", ""))[0]:
        return
    shown.folders["autograded"] = state, ""
    work = record.work(name, student)
    paths = {each.name: folder / f"{each.name}.ipynb" for each in release.lessons}
    paths = {lesson: path for lesson, path in paths.items() if path.is_file()}
    # Ours are in the store, even if the gradebook has been restored from before they were made.
    stock = {
        h for each in work.examined if each.engine == NBGRADER for h in each.notebooks.values()
    }
    if all(ledger.store.has(each) and each not in stock for each in hashes_of(paths).values()):
        return
    graded = {lesson: cells_of(path) for lesson, path in paths.items()}
    attempt = work.current
    files = ledger.store.paths(attempt.files) if attempt else {}
    is_same = attempt and has_same_work(files, graded)
    hand_in = attempt.digest if attempt and is_same else ""
    scores = {key: row.auto_score for key, row in rows.grades[student].items()}
    is_whole = (
        all(scores.get(key) is not None for key, c in release.cells.items() if c.role == "test")
        and all(tests_in(graded.get(e.name, [])) == tests_in(e.cells) for e in release.lessons)
        and _is_plain(files, release)
    )
    answers = {
        cell_key(lesson, id_of(cell)): answer_key(cell)
        for lesson, cells in graded.items()
        for cell in cells
        if nbgrader_of(cell).get("solution")
    }
    examined = Examined(
        record.work_digest(attempt, ()) if attempt and is_same and is_whole else "",
        release.basis,
        ledger.rules(name).grading,
        NBGRADER,
        hand_in,
        scores,
        {key: answers.get(cell.answer, hand_in) for key, cell in release.cells.items()},
        ledger.store.add_all(paths),
        assignment=name,
        student=student,
        author=NBGRADER,
    )
    shown.examined = add_examination(ledger, examined).number


def add_examination(ledger: Ledger, examined: Examined) -> Examined:
    """Unless it says just what the last one did."""
    for last in ledger.record.work(examined.assignment, examined.student).examined[-1:]:
        stamp = {name: getattr(last, name) for name in ("number", "batch", "at", "author")}
        if replace(examined, **stamp) == last:
            return last
    return ledger.add(examined)


def has_same_work(files: dict[str, Path], graded: dict[str, list[Cell]]) -> bool:
    """Is each notebook that nbgrader graded still as the student has it, in its open cells?"""

    def work(cells: Iterable[Cell]) -> list[str]:
        return [text_of(c) for c in cells if nbgrader_of(c).get("solution") or not nbgrader_of(c)]

    return all(
        (path := files.get(f"{lesson}.ipynb")) and work(cells_of(path)) == work(cells)
        for lesson, cells in graded.items()
    )


def _is_plain(files: dict[str, Path], release: Assignment) -> bool:
    """Is all the work where nbgrader looks for it: in the answer cells of the lessons' files?"""

    def answer_ids(cells: Sequence[Any]) -> list[str]:
        return [id_of(cell) for cell in cells if role_of(cell) in ("answer", "written")]

    lessons = {f"{lesson.name}.ipynb": lesson for lesson in release.lessons}
    others = files.keys() - {*lessons, *release.released, *EXCHANGE_FILES}
    return all(name.startswith((".", "__pycache__/", f"{KIT}/")) for name in others) and all(
        name in files and answer_ids(cells_of(files[name])) == answer_ids(lesson.cells)
        for name, lesson in lessons.items()
    )
