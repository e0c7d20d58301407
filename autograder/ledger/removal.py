"""Deletes all that is held on a student. Nothing else ever takes a fact out of the ledger."""

import re
import sqlite3
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import sqlalchemy as sql

from autograder.course.files import hash_of
from autograder.errors import BoneyardError
from autograder.ledger.copies import remove_folders
from autograder.ledger.database import BACKUPS, FACTS, SHOWN, Ledger, engine_for, nbgraders_tables
from autograder.ledger.facts import Fact, Removed, Renamed, Wrote
from autograder.ledger.opening import every_assignment
from autograder.ledger.record import intakes_in
from autograder.ledger.rows import Changes


@dataclass
class Mentions:
    """Files that we wrote with this student in them. Those to keep are not, or no longer, ours."""

    to_delete: list[Path] = field(default_factory=list)
    to_keep: list[Path] = field(default_factory=list)


def mentions_of(ledger: Ledger, student: str) -> Mentions:
    found, root = Mentions(), ledger.course.root
    for fact in ledger.record.written.values():
        if student in fact.students and (path := root / fact.path).is_file():
            is_ours = path.is_relative_to(root) and hash_of(path) == fact.hash
            (found.to_delete if is_ours and not fact.is_for_marking else found.to_keep).append(path)
    return found


def own_folders(ledger: Ledger, student: str) -> list[Path]:
    """Every folder that holds this student's files and nobody else's."""
    if student in ("", ".", "..") or Path(student).name != student:
        raise BoneyardError(
            f"The id {student!r} cannot name a folder. Use `nbgrader db student remove` for it."
        )
    course = ledger.course
    steps = course.feedback, course.autograded, course.submitted
    places = (step(student, name) for name in every_assignment(ledger) for step in steps)
    own = [each.parent if each.name != student == each.parent.name else each for each in places]
    own += [each / "attempts" / student for each in course.root.glob(f"{BACKUPS}/format-*")]
    return [each for each in dict.fromkeys(own) if each.exists()]


def remove_student(ledger: Ledger, student: str) -> None:
    """The copies go first, so that a killed run leaves a student who is whole or is gone."""
    facts = ledger.record.facts
    theirs = [each for each in facts if _is_about(each, student)]
    former = {each.old for each in theirs if isinstance(each, Renamed)}
    ids = {student} | (former - {*ledger.record.students()})
    for path in mentions_of(ledger, student).to_delete:
        path.unlink()
    remove_folders(folder for each in ids for folder in own_folders(ledger, each))
    for backup in ledger.course.root.glob(f"{BACKUPS}/**/*.db"):
        with engine_for(backup).begin() as db:
            _delete(db, ids, theirs)
        _rebuild_file(backup)
    # A file that stays is still known to hold the others who are in it.
    kept = [f for f in ledger.record.written.values() if student in f.students]
    kept = [f for f in kept if (ledger.course.root / f.path).exists()]
    ledger.add(Removed({name: [*intakes_in(theirs, name)] for name in ledger.record.releases}))
    for fact in kept:
        others = [each for each in fact.students if each != student]
        ledger.add(msgspec.structs.replace(fact, students=others))
    with ledger.transaction() as db:
        ledger.flush(db, back_up=False)
        _delete(db, ids, theirs)
    ledger.catch_up()
    remaining = msgspec.json.encode(ledger.record.facts).decode()
    ledger.store.keep_only({*re.findall("[0-9a-f]{64}", remaining)})
    if isinstance(ledger.course.gradebook, Path):
        _rebuild_file(ledger.course.gradebook)


def _is_about(fact: Fact, student: str) -> bool:
    return fact.student == student or (isinstance(fact, Wrote) and student in fact.students)


def _delete(db: sql.Connection, ids: set[str], facts: list[Fact]) -> None:
    tables = nbgraders_tables(db)
    Changes(db, tables).delete("student", ids)
    if FACTS.name in tables:
        db.execute(SHOWN.delete().where(SHOWN.c.student.in_(ids)))
        # In a copy from before the gradebook was restored, a number may be another fact's.
        times = {each.number: msgspec.json.encode(each.at).decode() for each in facts}
        for number, time in times.items():
            db.execute(FACTS.delete().where(FACTS.c.number == number, FACTS.c.fact.contains(time)))


def _rebuild_file(gradebook: Path) -> None:
    """SQLite leaves a deleted row's text in its file until then."""
    with closing(sqlite3.connect(gradebook)) as db:
        db.execute("VACUUM")
