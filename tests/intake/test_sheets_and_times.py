from datetime import date, datetime

import openpyxl
import pytest

from autograder.course.clock import read_time
from autograder.course.settings import LatePenalty
from autograder.errors import BoneyardError
from autograder.intake.roster import read_roster
from autograder.lms import SYSTEMS
from autograder.lms.sheet import Sheet

ZOE = {"id": "007", "first_name": "Zoë", "last_name": "Ng"}


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "sheet.csv").write_bytes(text.encode(encoding))
        return tmp_path / "sheet.csv"

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "id,first_name,last_name\n007,Zoë,Ng\n",
        "Class list\r\n\r\nID;First Name;LAST NAME\r\n;;\r\n 007 ;Zoë;Ng\r\n",
        'Nachname\tVorname\tMatrikelnummer\nNg\tZoë\t="007"\n',
        'Student,ID,Section\n    Points Possible,,\n"Ng, Zoë",007,A\n',
        "OrgDefinedId,Username,Last Name,First Name,End-of-Line Indicator\n#007,#zng,Ng,Zoë,#\n",
        "OrgDefinedId,Username,Last Name,First Name\n#,#007,Ng,Zoë\n",
    ],
)
def test_a_roster_as_people_save_it(saved, text, encoding):
    assert [{"id": e.id} | e.person for e in read_roster(saved(text, encoding))] == [ZOE]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name\nZoë\n", "an `id` column"),
        ("id,name\n1,A\n1,B\n", "Row 3 .* a second person"),
        ("id,name\n,A\n", "Row 2 .* no id"),
        ("id,name\n1,Ng, Zoë\n", "more cells than the header"),
        ("id,ID\n1,2\n", "two columns"),
        ("PK\x03\x04", "Save it as CSV"),
    ],
)
def test_an_unclear_roster_names_the_cause(saved, text, cause):
    with pytest.raises(BoneyardError, match=cause):
        read_roster(saved(text))


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    page = book.create_sheet()
    for row in (["Class list"], [], ["ID", "Name", "Day", "Time", "Days"]):
        page.append(row)
    page.append([7, "Zoë Ng", date(2026, 11, 6), datetime(2026, 11, 7), 0.1 + 0.2])
    page["A4"].number_format = "000"
    book.save(path := tmp_path / "roster.xlsx")
    assert [{"id": each.id} | each.person for each in read_roster(path)] == [ZOE]
    sheet = Sheet.read(path, lambda row, below: "ID" in row, "")
    assert list(sheet.body()) == [
        (4, ["007", "Zoë Ng", "2026-11-06", "2026-11-07 00:00:00", "0.3"])
    ]


def test_a_brightspace_sheet_gives_its_column_and_maximum(saved):
    text = (
        "Username,Essay Points Grade <Numeric MaxPoints:5>,"
        "Lab: Pig Points Grade <Numeric MaxPoints:48 Weight:10>,End-of-Line Indicator\n#zng,4,,#\n"
    )
    marks = SYSTEMS["brightspace"].read_sheet(saved(text), "pig", "", None)
    assert (marks.column, marks.maximum, list(marks.rows)) == (2, 48, ["zng"])


def test_a_canvas_sheet_is_written_back_as_it_was(saved):
    text = "\ufeffLastName;FirstName;ID;SIS;Lab 2: Pig (9)\r\nPunkte;;;;12,50\r\nNg;Zoë;07;A;EX\r\n"
    marks = SYSTEMS["canvas"].read_sheet(saved(text), "pig", "", None)
    assert (marks.column, marks.maximum, marks.decimal, list(marks.rows)) == (4, 12.5, ",", ["07"])
    assert marks.sheet.content() == text.encode()


def test_an_unclear_canvas_column_or_maximum_is_asked_for(saved):
    path = saved("Student,ID,Pig A (1),Pig B (2)\nNg,7,,\n")
    with pytest.raises(BoneyardError, match="--column"):
        SYSTEMS["canvas"].read_sheet(path, "pig", "", None)
    with pytest.raises(BoneyardError, match="--out-of"):
        SYSTEMS["canvas"].read_sheet(path, "pig", "pig b", None)
    assert SYSTEMS["canvas"].read_sheet(path, "pig", "Pig B (2)", 10).column == 3


@pytest.mark.parametrize(
    "text",
    [
        'Identifier,"Full name",Grade,"Maximum Grade"\n"Participant 77",Zoë,,20.00\n',
        "ID;Name;Bewertung;Bestwertung\nTeilnehmer/in77;Zoë;;20,00\n",
        "T\n\nName,ID,Grade,Maximum Grade\n,,,(pts)\nZoë,Participant 77,,2.0E+01\n,Total,,9\n",
        "識別子,氏名,評点,最大評点\n参加者77,Zoë,,20.00\n",
    ],
)
def test_a_moodle_sheet_in_any_language(saved, text):
    marks = SYSTEMS["moodle"].read_sheet(saved(text), "pig", "", None)
    assert (marks.column, marks.maximum, list(marks.rows)) == (2, 20, ["77"])
    assert marks.people["77"].name == "Zoë"


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("2026-11-06 23:59", "2026-11-06 22:59"),
        ("2026-07-06", "2026-07-06 21:59:59"),
        ("Friday, 6 November 2026, 4:10 PM", "2026-11-06 15:10"),
        ("16.11.2026 08:00", "2026-11-16 07:00"),
        ("2026-11-06 10:00 UTC+2", "2026-11-06 08:00"),
        ("2026-11-06 23:59 GMT +1", "2026-11-06 22:59"),
        ("2026-11-06 10:00 (UTC\N{MINUS SIGN}03:30)", "2026-11-06 13:30"),
        ("2026-11-06T10:00:05Z", "2026-11-06 10:00:05"),
        ("2026-11-06T10:00-0500", "2026-11-06 15:00"),
        ("2026-11-06 10:00:05.250000000 -08:00", "2026-11-06 18:00:05.25"),
        ("20261106T100005", "2026-11-06 09:00:05"),
        ("2026-11-06 00h00", "2026-11-05 23:00"),
        ("2026-11-06 13:00 pm", "2026-11-06 12:00"),
        ("2026-11-06 24:00", "2026-11-06 23:00"),
        ("Nov 6th, 2026 at 12:30am", "2026-11-05 23:30"),
        ("5pm on 6 Nov 2026", "2026-11-06 16:00"),
        ("6-Nov-2026 noon", "2026-11-06 11:00"),
        ("Freitag, 6. November 2026, 16:10", "2026-11-06 15:10"),
        ("viernes, 6 de noviembre de 2026, 16:10", "2026-11-06 15:10"),
        ("11/16/2026 8:00 AM", "2026-11-16 07:00"),
        ("2026-11-06 10:00 America/Chicago", "2026-11-06 16:00"),
        ("2026-10-25 02:30 CET", "2026-10-25 01:30"),
    ],
)
def test_times(text, utc):
    assert read_time(text, "Europe/Berlin") == datetime.fromisoformat(utc)


@pytest.mark.parametrize(
    ("text", "zone", "cause"),
    [
        ("06/11/2026 10:00", "UTC", "more than one day"),
        ("Friday 10:00", "UTC", "more than one day"),
        ("soon", "UTC", "cannot be read"),
        ("2026-11-06 10:00", "", "no time zone"),
        ("2026-11-06 10:00", "Mars/Base", "no time zone 'Mars"),
        ("2026-03-29 02:30", "Europe/Berlin", "clocks skip"),
        ("2026-10-25 02:30", "Europe/Berlin", "comes twice"),
        ("26-11-06", "UTC", "more than one day"),
        ("6 Nov 26 10:00", "UTC", "more than one day"),
        ("Monday 6 November 2026", "UTC", "more than one day"),
        ("2026-11-06 23:59 EST-5", "America/New_York", "cannot be read"),
        ("2026-11-06 23:59 CST", "Europe/Berlin", "not certain which time zone"),
        ("2026-07-06 23:59 EST", "America/New_York", "not certain which time zone"),
        ("2026-11-06 midnight", "UTC", "cannot be read"),
        ("2026-11-06 10:00 +25", "UTC", "not certain"),
        ("2026-02-30", "UTC", "cannot be read"),
    ],
)
def test_unclear_times_are_not_guessed(text, zone, cause):
    with pytest.raises(BoneyardError, match=cause):
        read_time(text, zone)


@pytest.mark.parametrize(("minutes", "lost"), [(15, 0), (16, 1), (1455, 1), (1456, 2), (9999, 2.5)])
def test_the_penalty_has_a_grace_period_and_a_cap(minutes, lost):
    rule = LatePenalty(share_per_day=0.1, grace_minutes=15, cap=0.25)
    assert rule.late_submission_penalty("ada", 10, 60 * minutes) == pytest.approx(lost)


def test_odd_text_in_utf_8_is_read_as_that_and_a_nul_is_refused(saved):
    name = "撂兼嚎蛊" * 3
    text = f"Identifier,Full name,Grade,Maximum Grade\nParticipant 7,{name},,20\n"
    assert SYSTEMS["moodle"].read_sheet(saved(text), "pig", "", None).people["7"].name == name
    with pytest.raises(BoneyardError, match="Save it as CSV"):
        read_roster(saved("id,name\n1,Zoë Ng\n2,Ada\0 Example\n"))
