"""Reads a roster, and brings the course's students up to date. An LMS's own sheet serves as one."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from autograder.errors import BoneyardError
from autograder.intake.register import Register, Student
from autograder.ledger.database import Ledger
from autograder.ledger.facts import Enrolled, Renamed
from autograder.ledger.removal import own_folders
from autograder.lms import SYSTEMS
from autograder.lms.sheet import Sheet, folded, id_in
from autograder.lms.who import Who, names_overlap, safe_id, written_id

# A student's columns in the gradebook.
Person = dict[str, str]
ID_HEADINGS = (
    *("id", "orgdefinedid", "studentid", "userid", "username", "login", "studentnumber"),
    *("idnumber", "sisuserid", "matrikelnummer", "kennung", "identifiant", "identifier"),
    *("identificador", "matricula", "sid", "sisloginid", "loginid"),
)
_HEADINGS = {
    "first_name": "firstname givenname forename first vorname prenom nombre nome voornaam",
    "last_name": "lastname surname familyname last nachname nom apellido apellidos cognome "
    "sobrenome achternaam",
    "name": "name fullname student studentname vollstandigername nomcomplet nombrecompleto",
    "email": "email emailaddress mail emailadresse courriel adressedecourriel correo "
    "correoelectronico",
    "lms_user_id": "lmsuserid canvasid canvasuserid",
}


class RosterEntry(NamedTuple):
    """One student's row. `person` has the gradebook's columns, and `ids` the rest, by kind."""

    number: int
    row: list[str]
    id: str
    person: Person
    ids: dict[str, str]
    for_totals: dict[str, str]

    @property
    def name(self) -> str:
        return " ".join(filter(None, map(self.person.get, ("first_name", "last_name"))))

    @property
    def who(self) -> Who:
        """With the id as an LMS's, where the sheet says that it is."""
        lms = next((lms for lms in SYSTEMS if lms in self.ids), "")
        plain = [each for each in (self.id, *self.ids.values()) if each != self.ids.get(lms)]
        email = self.person.get("email", "")
        return Who(lms, self.ids.get(lms, self.id), self.name, email, tuple(plain) if lms else ())


def has_ids(row: list[str], below: list[list[str]]) -> bool:
    return any(folded(cell) in ID_HEADINGS for cell in row)


def read_roster(path: Path, encoding: str = "") -> list[RosterEntry]:
    entries: dict[str, RosterEntry] = {}
    for entry in entries_in(Sheet.read(path, has_ids, "an `id` column", encoding), ID_HEADINGS):
        if entries.setdefault(entry.id, entry).person != entry.person:
            raise BoneyardError(
                f"Row {entry.number} of {path.name} gives the id {entry.id} to a second person. "
                "Each student needs an id of their own."
            )
    if not entries:
        raise BoneyardError(f"{path.name} has a header but no students. Is it the right file?")
    return list(entries.values())


def entries_in(sheet: Sheet, id_headings: Sequence[str]) -> Iterator[RosterEntry]:
    """The id is under the first of `id_headings` that the row has filled in."""
    headings = [each for each in id_headings if sheet.column(each) is not None]
    by_lms = {name: lms.ids_column(sheet) for name, lms in SYSTEMS.items()}
    columns = {field: names.split() for field, names in _HEADINGS.items()}
    for number, row in sheet.body():
        person = {f: text for f, names in columns.items() if (text := sheet.cell(row, *names))}
        ids = {each: text for each in headings if (text := id_in(sheet.cell(row, each)))}
        if any(lms.is_no_student(sheet, row) for lms in SYSTEMS.values()):
            continue
        if not (id_ := ids.pop(next(iter(ids), ""), "")):
            if not person:
                continue
            raise BoneyardError(
                f"Row {number} of {sheet.name} has no id. Add it, or remove the row."
            )
        if id_in(person.get("name", "")) == id_:
            del person["name"]
        if "lms_user_id" in person:
            person["lms_user_id"] = id_in(person["lms_user_id"])
        ids |= {lms: id_in(row[column]) for lms, column in by_lms.items() if column is not None}
        ids = {kind: each for kind, each in ids.items() if each}
        kept = {
            "section": sheet.cell(row, "section"),
            "sisuserid": id_in(sheet.cell(row, "sisuserid")),
        }
        yield RosterEntry(number, row, id_, _with_names(person), ids, kept)


def load_roster(ledger: Ledger, entries: Sequence[RosterEntry]) -> tuple[int, list[str]]:
    """Add or update each student. Gives how many are new, and what to tell the instructor."""
    register = Register(ledger.record)
    exact = {written_id(each): each for each in register.students}
    listed = {exact.get(entry.id, entry.id) for entry in entries}
    people, notes = [], []
    renamed: dict[str, str] = {}
    for entry in entries:
        student = exact.get(entry.id) or (entry.id if entry.id in exact.values() else "")
        if student:
            _require_same_person(entry, register.students[student])
        student = student or safe_id(entry.id)
        alike = register.with_own_id(entry.id) - listed - renamed.keys()
        if len(alike) == 1 and not _is_other(entry, known := register.students[min(alike)]):
            # The same id, but for its zeros or capitals. The first roster's spelling stands.
            if known.on_roster:
                student = known.id
            else:
                renamed[known.id] = student
        ids = entry.ids | {kind: each for kind, each in entry.for_totals.items() if each}
        # An earlier roster may have had them by name, under another of their ids.
        namesakes = register.with_name(entry.name) - listed - alike
        same = namesakes & register.with_plain_id([entry.id, *entry.ids.values()])
        if (
            student not in register.students
            and len(same) == 1
            and register.students[min(same)].on_roster
        ):
            student, ids, namesakes = min(same), ids | {"other": entry.id}, set()
        for twin in sorted(namesakes):
            notes.append(
                f"{register.students[twin]} has the name of {entry.id}. If they are one person, "
                f"run `boneyard student rename {shlex.join([written_id(twin), entry.id])}`."
            )
        people.append(Enrolled(entry.person, ids, listed=True, student=student))
    for old, new in renamed.items():
        _rename(ledger, old, new)
    known_before = {*ledger.record.students()}
    for fact in people:
        was = ledger.record.people.get(fact.student)
        is_known = was and fact.details.items() <= was.details.items()
        if not (was and is_known and was.listed and fact.ids.items() <= was.ids.items()):
            ledger.add(fact)
    return sum(each.student not in known_before for each in people), notes


def with_own_id(ledger: Ledger, text: str) -> Student:
    """An id of another kind, or spelt another way, could be someone else's."""
    students = Register(ledger.record).students
    if student := students.get(safe_id(text)) or students.get(text):
        return student
    # `nbgrader db student remove` leaves folders behind, and facts.
    is_anothers = text.casefold() in map(str.casefold, students)
    is_recorded = any(fact.student == safe_id(text) for fact in ledger.record.facts)
    if text and not is_anothers and (is_recorded or own_folders(ledger, safe_id(text))):
        return Student(safe_id(text))
    raise BoneyardError(f"There is no student {text!r}. Use the id that the export shows.")


def rename_student(ledger: Ledger, student: Student, new: str) -> str:
    """Gives the new id. If it is a student's already, the two become one."""
    if new in ("", written_id(student.id)):
        raise BoneyardError(f"Give a new id for {student}.")
    register = Register(ledger.record)
    if twin := min(register.with_own_id(new) - {student.id}, default=""):
        pairs = [(one, other) for one in student.names for other in register.students[twin].names]
        if pairs and not any(names_overlap(*pair) for pair in pairs):
            raise BoneyardError(
                f"That id belongs to {register.students[twin]}, who is not {student}. Choose "
                "another id. If they are one person, correct the name on the roster first."
            )
    _rename(ledger, student.id, renamed := twin or safe_id(new))
    return renamed


def _rename(ledger: Ledger, old: str, new: str) -> None:
    record = ledger.record
    if both := [name for name in list(record.works) if {old, new} <= {*record.with_work(name)}]:
        raise BoneyardError(
            f"{written_id(old)} and {written_id(new)} have both handed in {', '.join(both)}, so "
            "nothing was changed. If they are one person, take in the work that should count with "
            "`boneyard grade ASSIGNMENT PATH --student ID`, and remove the other student."
        )
    kept = record.people.get(new)
    details, ids = (dict(kept.details), dict(kept.ids)) if kept else ({}, {})
    ledger.add(Renamed(old, student=new))
    ledger.add(Enrolled(details, ids | {"former": written_id(old)}, student=new))


def _is_other(entry: RosterEntry, student: Student) -> bool:
    names = student.names if entry.name else []
    return bool(names) and not any(names_overlap(entry.name, each) for each in names)


def _require_same_person(entry: RosterEntry, student: Student) -> None:
    """Work that came in before the roster is under an LMS's id, which may be another's here."""
    lms_id = next((entry.ids[lms] for lms in student.lms_ids if lms in entry.ids), "")
    is_other_id = lms_id and lms_id not in student.lms_ids.values()
    if not student.on_roster and (is_other_id or (not lms_id and _is_other(entry, student))):
        raise BoneyardError(
            f"Row {entry.number} gives the id {entry.id} to {entry.name}, but the work under that "
            f"id is from {student}. Nothing was changed. Give that work its owner's id with "
            f"`boneyard student rename {entry.id} NEW`, and load the roster again."
        )


def _with_names(person: Person) -> Person:
    name = person.pop("name", "")
    if "first_name" in person:
        # Beside a first name, a bare "Name" is the family name.
        return {"last_name": name} | person if name else person
    last, comma, first = name.partition(",")
    if not comma:
        first, _, last = name.rpartition(" ")
    names = {"first_name": first.strip(), "last_name": last.strip()}
    return {field: each for field, each in names.items() if each} | person
