"""Reads a roster. An LMS's own sheet serves as one."""

import unicodedata
from pathlib import Path

from autograder.errors import BoneyardError
from autograder.folder.students import Person, safe_id
from autograder.lms import systems
from autograder.sheets.sheet import Sheet, folded, id_in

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


def read_roster(path: Path, encoding: str = "") -> list[Person]:
    ids = _HEADINGS["id"].split()
    sheet = Sheet.read(
        path,
        lambda row, below: any(folded(cell) in ids for cell in row),
        "an `id` column",
        encoding,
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
            label = folded(person.get("name", ""))
            if not person or any(label in lms.other_rows for lms in systems().values()):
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
