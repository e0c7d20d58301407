"""Keeps the copies in step with the ledger: nbgrader's rows and its folders."""

import shutil
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from autograder.course.files import digest_of, hash_of, state_of, write_whole
from autograder.course.folder import STAMP
from autograder.errors import BoneyardError
from autograder.ledger import noticing
from autograder.ledger.database import Ledger
from autograder.ledger.facts import Examined
from autograder.ledger.lateness import deadline, time_of
from autograder.ledger.noticing import DETAILS, UNMARKED, by_hand_in, on_show, submitted_files
from autograder.ledger.rows import Changes, Rows, write_structure
from autograder.ledger.standing import NOTES, Mark, Standing, marks_of


def commit(
    ledger: Ledger,
    names: Collection[str],
    only: Collection[str] | None = None,
    with_folders: bool = True,
    before_storing: Callable[[], None] = lambda: None,
) -> dict[str, list[Standing]]:
    """In one transaction: notice what others have changed, store the new facts, and write the rows.

    With `only`, the rows written are theirs, and those of anyone about whom something was noticed.
    Gives the standings from which rows were written, by assignment.
    """
    with ledger.transaction() as db:
        ledger.end_batch()
        changes = Changes(db, ledger.tables)
        noticing.notice_students(ledger, changes)
        tables, noticed = {name: Rows(changes, name) for name in names}, {}
        for name, rows in tables.items():
            known = len(ledger.record.facts)
            if with_folders:
                noticing.notice_release(ledger, name, rows)
                noticing.notice_hand_ins(ledger, name)
            if name in ledger.record.releases:
                noticing.notice_rubrics(ledger, name)
            noticing.notice_rows(ledger, name, rows, with_folders)
            noticed[name] = {fact.student for fact in ledger.record.facts[known:]}
        before_storing()
        ledger.flush(db)
        if ledger.is_dry:
            return {}
        students, standings = _write_students(ledger, changes), {}
        for name in filter(ledger.record.releases.__contains__, names):
            # A fact about no one student, such as a due date, is about them all.
            some = None if only is None or "" in noticed[name] else {*only, *noticed[name]}
            standings[name] = _write_rows(
                ledger, changes, name, tables[name], students if some is None else some & students
            )
        gone = [s for a, s in ledger.shown if not a and s not in students]
        changes.delete("student", gone)
        for student in gone:
            del ledger.shown["", student]
        ledger.flush_shown(db, ["", *names])
    return standings


def write_folders(ledger: Ledger, name: str) -> None:
    """Call it after `commit`. A run that is killed here leaves only copies for the next to mend."""
    course, store, whole = ledger.course, ledger.store, ledger.shown_for(name)
    released, folder = ledger.record.releases[name][-1], course.release(name)
    if (
        whole.folders.get("release", ("", ""))[1] != digest_of(released.released)
        or not folder.is_dir()
    ):
        store.fill(folder, released.released)
        whole.folders["release"] = state_of(folder), digest_of(released.released)
    handout = course.handout(name)
    if released.handout and (whole.stamp != released.handout or not handout.exists()):
        write_whole(handout, store.read(released.handout))
        whole.stamp = released.handout

    students = {s for a, s in ledger.shown if a == name and s} | {*ledger.record.with_work(name)}
    # Those that go come first, since on some disks two ids name one folder.
    for student in sorted(students, key=lambda each: bool(ledger.record.work(name, each).current)):
        _write_folders_of(ledger, name, student)
    with ledger.transaction() as db:
        ledger.flush_shown(db, [name])


def _write_folders_of(ledger: Ledger, name: str, student: str) -> None:
    course, work = ledger.course, ledger.record.work(name, student)
    shown, submitted = ledger.shown_for(name, student), course.submitted(student, name)
    state, content = shown.folders.get("submitted", ("", ""))
    if (now := state_of(submitted)) not in ("", state):
        return  # Someone has just changed it, which the next command will notice.
    if work.current is None:
        if content:
            remove_folders(
                f(student, name) for f in (course.feedback, course.autograded, course.submitted)
            )
        shown.folders, shown.examined = {}, 0
        if work.is_empty:
            del ledger.shown[name, student]
        return
    wanted = submitted_files(ledger, work)
    if not now or digest_of(wanted) != content:
        ledger.store.fill(submitted, wanted)
        shown.folders["submitted"] = state_of(submitted), digest_of(wanted)
        shown.stamp = wanted.get(STAMP, "")
    if examined := on_show(work, shown):
        folder = course.autograded(student, name)
        files = {f"{lesson}.ipynb": each for lesson, each in examined.notebooks.items()}
        if STAMP in wanted and examined.hand_in == work.current.digest:
            files[STAMP] = wanted[STAMP]
        if shown.folders.get("autograded") != (state_of(folder), digest_of(files)):
            for file, each in files.items():
                if not ((folder / file).is_file() and hash_of(folder / file) == each):
                    write_whole(folder / file, ledger.store.read(each))
            shown.folders["autograded"] = state_of(folder), digest_of(files)


def remove_folders(folders: Iterable[Path]) -> None:
    """Each goes in one step, with its parent if that is left empty."""
    for folder in folders:
        if folder.is_symlink():
            folder.unlink()
        elif folder.is_dir():
            shutil.rmtree(aside := folder.with_name(f".{folder.name}.old"), ignore_errors=True)
            shutil.rmtree(folder.rename(aside))
        with suppress(OSError):
            folder.parent.rmdir()


def _write_students(ledger: Ledger, changes: Changes) -> set[str]:
    rows, students = {row.id: row for row in changes.select("student")}, ledger.record.students()
    # nbgrader may have marks for a student of whom we have nothing else.
    students += [s for works in ledger.record.works.values() for s, w in works.items() if w.marks]
    for student in dict.fromkeys(students):
        person = ledger.record.people.get(student)
        details = ledger.shown_for("", student).columns = dict(person.details) if person else {}
        changes.put(
            "student", rows.get(student), id=student, **{n: details.get(n) for n in DETAILS}
        )
    changes.send()
    return set(students)


def _write_rows(
    ledger: Ledger, changes: Changes, name: str, rows: Rows, students: Collection[str]
) -> list[Standing]:
    record, release, whole = ledger.record, ledger.release(name), ledger.shown_for(name)
    number = str(record.releases[name][-1].number)
    lacking = (
        k
        for k, c in release.cells.items()
        if not rows.cell_id(k, "SolutionCell" if c.points is None else "GradeCell")
    )
    if whole.columns.get("release") != number or any(lacking) or not rows.assignment:
        course_id = ledger.course.config.CourseDirectory.get("course_id") or "default_course"
        write_structure(changes, release, course_id)
        rows, students = Rows(changes, name), record.students()
    due = record.due.get(name)
    changes.put("assignment", rows.assignment, duedate=due)
    for standing in (standings := ledger.standings(name, students)):
        _write_submission(ledger, changes, name, rows, standing)
    whole.columns = {"id": rows.assignment.id, "release": number, "duedate": str(due or "")}
    whole.points = {key: cell.points for key, cell in release.cells.items()}
    changes.send()
    return standings


def _write_submission(
    ledger: Ledger, changes: Changes, name: str, rows: Rows, standing: Standing
) -> None:
    record, release, student = ledger.record, ledger.release(name), standing.student
    work, row, zone = (
        record.work(name, student),
        rows.submissions.get(student),
        ledger.rules(name).zone,
    )
    if not (work.current or work.extensions):
        if row and ledger.shown_for(name, student).examined:
            changes.delete("submitted_assignment", [row.id])
            ledger.shown_for(name, student).cells = {}
        return
    shown = ledger.shown_for(name, student)
    when, extension = None, timedelta(seconds=work.extensions[-1].seconds if work.extensions else 0)
    with suppress(BoneyardError):
        if (due := record.due.get(name)) and (own := deadline(record, name, student, zone)):
            extension = own - due
    with suppress(BoneyardError):
        when = time_of(work.upload(work.current), zone) if work.current else None
    place = {"assignment_id": rows.assignment.id, "student_id": student}
    owner = changes.put(
        "submitted_assignment", row, **place, timestamp=when, extension=extension or None
    )
    shown.columns = {"id": owner, "extension": str(extension or "")}

    # Until newer work is graded, Formgrader goes on showing the older, and marks there are for it.
    was = on_show(work, shown)
    examined = standing.examined or (was if work.current else None)
    marks = standing.marks or (
        marks_of(work, examined, release, record.rubrics[name]) if examined else []
    )
    _hide_outdated(ledger, name, student, was, examined)
    notes: dict[str, list[str]] = {}
    for mark in (mark for mark in marks if mark.before):
        notes.setdefault(mark.cell.answer, []).append(mark.note)
    flagged = {m.cell.lesson for m in marks if m.before or work.flags.get((m.cell.key, m.text))}
    # nbgrader has no other place for an adjustment, and its export should have the same total.
    penalties = dict(standing.penalties)
    first = release.lessons[0].name
    penalties[first] = penalties.get(first, 0) - standing.adjustment
    notebooks = {}
    for lesson, notebook in rows.lessons.items():
        old = rows.notebooks[student].get(lesson)
        is_flagged = bool(old and old.flagged)
        if (lesson in flagged) != (lesson in shown.flagged):
            is_flagged = lesson in flagged
        notebooks[lesson] = changes.put(
            "submitted_notebook",
            old,
            assignment_id=owner,
            notebook_id=notebook.id,
            flagged=is_flagged,
            late_submission_penalty=penalties.get(lesson) or None,
        )
    by_key, shown.cells = {mark.cell.key: mark for mark in marks}, {}
    points = ledger.shown_for(name).points
    for key, cell in release.cells.items():
        score, extra, comment = found = by_hand_in(rows, student, key)
        mark = by_key.get(key) or Mark(cell, "", None, score, score, extra, comment)
        if (wanted := (mark.score, mark.extra_credit, mark.comment)) != UNMARKED:
            shown.cells[key] = wanted
        # A Formgrader page that shows anything older is left with no row to overwrite.
        is_new_text = bool(was and was.texts.get(key, was.hand_in) != mark.text)
        is_repriced = points.get(key, cell.points) != cell.points
        if cell_id := rows.cell_id(key, "GradeCell"):
            changes.put(
                "grade",
                rows.grades[student].get(key),
                is_new_text or is_repriced or wanted[:2] != found[:2],
                notebook_id=notebooks[cell.lesson],
                cell_id=cell_id,
                auto_score=mark.auto,
                manual_score=mark.score,
                extra_credit=mark.extra_credit or None,
                needs_manual_grade=mark.earned is None,
            )
        if cell_id := rows.cell_id(key, "SolutionCell"):
            old = rows.comments[student].get(key)
            auto = (old and old.auto_comment) or ""
            changes.put(
                "comment",
                old,
                is_new_text or mark.comment != comment,
                notebook_id=notebooks[cell.lesson],
                cell_id=cell_id,
                auto_comment=" ".join(notes.get(key, ()))
                or (None if auto.startswith(NOTES) else auto or None),
                manual_comment=mark.comment or None,
            )
    shown.examined, shown.flagged = examined.number if examined else 0, sorted(flagged)


def _hide_outdated(
    ledger: Ledger, name: str, student: str, was: Examined | None, now: Examined | None
) -> None:
    """The rows are written before the notebooks. Nobody must mark the old text in between."""
    if was and now and was.texts != now.texts:
        for lesson, notebook in was.notebooks.items():
            if now.notebooks.get(lesson) != notebook:
                (ledger.course.autograded(student, name) / f"{lesson}.ipynb").unlink(
                    missing_ok=True
                )
