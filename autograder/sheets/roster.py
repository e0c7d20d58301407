"""Reads a roster into the gradebook. An LMS's own sheet serves as one."""

import unicodedata
from pathlib import Path

from nbgrader.api import Gradebook
from sqlalchemy import insert, select

from autograder.errors import BoneyardError
from autograder.intake.people import safe_id
from autograder.record.rows import STUDENTS, update
from autograder.sheets.table import Sheet, id_in, plain

_HEADINGS = {
    "id": "id studentid userid username login studentnumber idnumber sisuserid matrikelnummer "
    "kennung identifiant identifier identificador matricula",
    "first_name": "firstname givenname forename first vorname prenom nombre nome voornaam",
    "last_name": "lastname surname familyname last nachname nom apellido apellidos cognome "
    "sobrenome achternaam",
    "name": "name fullname student studentname vollstandigername nomcomplet nombrecompleto",
    "email": "email emailaddress mail emailadresse courriel adressedecourriel correo "
    "correoelectronico",
    "lms_user_id": "lmsuserid canvasid sisloginid",
}
Person = dict[str, str]


def read_roster(path: Path, encoding: str = "") -> list[Person]:
    ids = _HEADINGS["id"].split()
    sheet = Sheet.read(
        path, lambda row, below: any(plain(cell) in ids for cell in row), "an `id` column", encoding
    )
    columns = {field: sheet.column(*names.split()) for field, names in _HEADINGS.items()}
    people: dict[str, Person] = {}
    for number, row in sheet.body():
        person = {
            field: unicodedata.normalize("NFC", row[column].strip())
            for field, column in columns.items()
            if column is not None and row[column].strip()
        }
        if "id" not in person:
            # Canvas puts its posting policy and its points above the students.
            if not person or plain(person.get("name", "")) == "pointspossible":
                continue
            raise BoneyardError(
                f"Row {number} of {path.name} has no id. Add it, or remove the row."
            )
        person = _with_names(person) | {"id": safe_id(id_in(person["id"]))}
        if people.setdefault(person["id"], person) != person:
            raise BoneyardError(
                f"Row {number} of {path.name} gives the id {person['id']} to a second person. "
                "Each student needs an id of their own."
            )
    if not people:
        raise BoneyardError(f"{path.name} has a header but no students. Is it the right file?")
    return list(people.values())


def save_roster(book: Gradebook, people: list[Person]) -> int:
    """Add or update each student, remove nobody, and say how many are new."""
    known = set(book.db.scalars(select(STUDENTS.c.id)))
    for person in people:
        if person["id"] in known:
            update(book, STUDENTS, [{"row": person["id"]}], **person)
        else:
            book.db.execute(insert(STUDENTS), person)
    book.db.commit()
    return sum(person["id"] not in known for person in people)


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
