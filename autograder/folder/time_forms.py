"""The ways of writing a time that can mean only one thing. Every other way is refused."""

import re
import unicodedata
from datetime import date, timedelta
from typing import NamedTuple

# In English, German, French, Spanish, Portuguese, Italian and Dutch, without accents.
_MONTHS = (
    "january jan januar janvier janv enero ene janeiro gennaio januari",
    "february feb februar fevrier fevr febrero fevereiro febbraio februari",
    "march mar marz mars marzo marco maart",
    "april apr avril avr abril abr aprile",
    "may mai mayo maio maggio mei",
    "june jun juni juin junio junho giugno",
    "july jul juli juillet juil julio julho luglio",
    "august aug aout agosto ago augustus",
    "september sep sept septembre septiembre setembro settembre",
    "october oct oktober okt octobre octubre outubro ottobre",
    "november nov novembre noviembre novembro",
    "december dec dezember dez decembre diciembre dic dezembro dicembre",
)
_WEEKDAYS = (
    "monday mon montag lundi lunes segunda lunedi maandag",
    "tuesday tue tues dienstag mardi martes terca martedi dinsdag",
    "wednesday wed mittwoch mercredi miercoles quarta mercoledi woensdag",
    "thursday thu thur thurs donnerstag jeudi jueves quinta giovedi donderdag",
    "friday fri freitag vendredi viernes sexta venerdi vrijdag",
    "saturday sat samstag samedi sabado sabato zaterdag",
    "sunday sun sonntag dimanche domingo domenica zondag",
)
_MONTH = {word: n for n, words in enumerate(_MONTHS, start=1) for word in words.split()}
_WEEKDAY = {word: n for n, words in enumerate(_WEEKDAYS) for word in words.split()}
_FILLERS = {"at", "on", "of", "de", "um", "uhr", "a", "as", "feira", "t", "st", "nd", "rd", "th"}

_TIME = re.compile(
    r"(?<![\d:])(?:(?P<hour>\d\d?)(?:[:h](?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?|h\b"
    r"|(?=\s*[ap]\.?m\b))(?!\d)\s*(?:(?P<half>[ap])\.?m\b\.?)?|(?P<noon>noon))",
    re.IGNORECASE,
)
_OFFSET = re.compile(r"(?:utc|gmt)?\s*([+-])\s*(\d\d?)(?::?([0-5]\d))?", re.IGNORECASE)
_ZONE_AT_END = re.compile(
    rf"(?:(?:(?<=:\d\d)|(?<=\.\d{{3}})|(?<=\.\d{{6}})|(?<=\s))(?:Z|(?i:{_OFFSET.pattern}|utc|gmt))"
    r"|(?<=\s)(?:[A-Z]{2,4}T|[A-Za-z]+(?:/[\w+-]+)+))$"
)


class SeveralDays(ValueError):
    """The text could mean more than one day."""


class Written(NamedTuple):
    """`time` is since midnight, or None for a date alone. `zone` is the text that names one."""

    day: date
    time: timedelta | None
    zone: str


def read_written(text: str) -> Written:
    """Raises `ValueError` for all that is not certain."""
    text = unicodedata.normalize("NFKD", text.replace("\N{MINUS SIGN}", "-")).strip()
    text = "".join(letter for letter in text if not unicodedata.combining(letter))
    text = re.sub(r"\s*\((.*)\)$", r" \1", text)
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)(?!\d)", r"\1-\2-\3", text)
    text = re.sub(r"(?<=\d[T ])(\d\d)(\d\d)(\d\d)(?!\d)", r"\1:\2:\3", text)
    zone = ""
    if (found := _ZONE_AT_END.search(text)) and found[0].lower() not in _MONTH | _WEEKDAY:
        text, zone = text[: found.start()], found[0].strip()
    time = None
    if found := _TIME.search(text):
        text, time = f"{text[: found.start()]} {text[found.end() :]}", _time(found)
    return Written(_day(text.lower()), time, zone)


def offset_in(zone: str) -> timedelta | None:
    """How far ahead of UTC a zone is, if it is written as UTC or as an offset from it."""
    if zone.lower() in ("z", "utc", "gmt"):
        return timedelta()
    if (found := _OFFSET.fullmatch(zone)) and int(found[2]) <= 14:
        offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return offset if found[1] == "+" else -offset
    return None


def _time(found: re.Match[str]) -> timedelta:
    hour, minute = int(found["hour"] or 12), int(found["minute"] or 0)
    second = float(found["second"] or 0)
    if found["half"]:
        if not 1 <= hour <= 12:
            raise ValueError(found[0])
        hour = hour % 12 + (12 if found["half"].lower() == "p" else 0)
    time = timedelta(hours=hour, minutes=minute, seconds=second)
    if minute > 59 or second >= 60 or time > timedelta(days=1):
        raise ValueError(found[0])
    return time


def _day(text: str) -> date:
    if re.search(r"[^a-z\d\s,./-]", text):
        raise ValueError(text)
    words = [word for word in re.findall(r"[a-z]+|\d+", text) if word not in _FILLERS]
    weekdays = {_WEEKDAY[word] for word in words if word in _WEEKDAY}
    words = [word for word in words if word not in _WEEKDAY]
    if not all(word.isdigit() or word in _MONTH for word in words):
        raise ValueError(text)
    # One letter for each word: Y for a year, M for a month's name, and n for a small number.
    shape = "".join(
        "M" if w in _MONTH else {1: "n", 2: "n", 4: "Y"}.get(len(w), "?") for w in words
    )
    numbers = [_MONTH.get(word) or int(word) for word in words]
    if shape in ("Ynn", "YMn"):
        year, month, day = numbers
    elif shape == "MnY":
        month, day, year = numbers
    elif shape == "nMY":
        day, month, year = numbers
    elif shape == "nnY" and (max(numbers[:2]) > 12 or numbers[0] == numbers[1]):
        (month, day), year = sorted(numbers[:2]), numbers[2]
    elif "?" not in shape and (len(shape) < 3 or shape in ("nnY", "nnn", "nMn", "Mnn")):
        raise SeveralDays(text)
    else:
        raise ValueError(text)
    found = date(year, month, day)
    if weekdays - {found.weekday()}:
        raise SeveralDays(text)
    if not 1970 <= year < 2200:
        raise ValueError(text)
    return found
