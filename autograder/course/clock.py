"""Times as people write them, and as the ledger keeps them: in UTC, with no zone attached."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import cache, lru_cache
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from autograder.errors import BoneyardError

_EXAMPLE = "2026-11-06 23:59"
_END_OF_DAY = time(23, 59, 59)
_OFFSET = re.compile(r"(?i)(?:utc|gmt)?\s*([+-])\s*(\d\d?)(?::?([0-5]\d))?")
# dateparser would guess what CST means, so a zone is taken off first.
_ZONE = re.compile(
    r"(?:(?<=:\d\d)|(?<=\.\d{3})|(?<=\.\d{6})|(?<=\s))"
    r"(?:Z|(?i:(?:utc|gmt)?\s*[+-]\s*\d\d?(?::?[0-5]\d)?|utc|gmt))$"
    r"|(?<=\s)(?:(?!SAT|[OS]CT|SEPT|OKT)[A-Z]{2,4}T|MSK|ME?S?Z|[A-Za-z]+(?:/[\w+-]+)+)"
    r"(?=(?: \d{4})?$)"
)
_IN_ENGLISH = {"MEZ": "CET", "MESZ": "CEST"}
_WEEKDAY = re.compile(r"(?:mon|tues|wednes|thurs|fri|satur|sun)day")
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise BoneyardError(
            f"There is no time zone {name!r}. Use a name such as Europe/London or America/Chicago."
        ) from None


def as_utc(moment: datetime, zone: str) -> datetime:
    """`zone` applies if the moment has none of its own."""
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=zone_named(zone or "UTC"))
    return moment.astimezone(UTC).replace(tzinfo=None)


def as_local(moment: datetime, zone: str) -> datetime:
    return moment.replace(tzinfo=UTC).astimezone(zone_named(zone or "UTC"))


def in_words(moment: datetime, zone: str) -> str:
    return f"{as_local(moment, zone):%a %d %b %Y, %H:%M %Z}"


def later_by(moment: datetime, span: timedelta, zone: str) -> datetime:
    """By the clock on the wall, so that a day is 25 hours when summer time ends."""
    return as_utc(as_local(moment, zone) + span, zone) if span else moment


def span_between(start: datetime, end: datetime, zone: str) -> timedelta:
    """By the clock on the wall too, unless it is so short that the wall could run backwards."""
    if end - start < timedelta(hours=12):
        return end - start
    return as_local(end, zone) - as_local(start, zone)


def read_time(text: str, zone: str) -> datetime:
    """A time in UTC. A date alone means the end of that day. Nothing unclear is guessed."""
    moment = read_local_time(text, zone)
    if moment.tzinfo is None:
        if not zone:
            raise BoneyardError(
                f"{text!r} has no time zone. Set one with `boneyard due ... --zone Europe/London`, "
                "or as CourseClock.time_zone in nbgrader_config.py."
            )
        moment = _in_zone(moment, zone, text)
    return as_utc(moment, zone)


@lru_cache(maxsize=20_000)
def read_local_time(text: str, zone: str) -> datetime:
    """A time with the zone that it names, or with none. `zone` explains a name such as CST."""
    plain = unicodedata.normalize("NFKC", text.replace("\N{MINUS SIGN}", "-")).strip()
    plain = re.sub(r"\s*\((.*)\)$", r" \1", plain).replace(" o'clock", "")
    if not (found := _ZONE.search(plain)):
        return _moment(plain, text)
    moment = _moment(f"{plain[: found.start()]}{plain[found.end() :]}".strip(), text)
    name = _IN_ENGLISH.get(found[0], found[0].strip())
    if "/" in name:
        return _in_zone(moment, name, text)
    if len(offsets := _offsets_of(name, moment, zone or "UTC")) != 1:
        raise BoneyardError(
            f"In {text!r}, it is not certain which time zone {name} is. Leave it out for the "
            f"course's own zone, or give an offset, like {_EXAMPLE} -05:00."
        )
    return moment.replace(tzinfo=timezone(offsets.pop()))


def _moment(plain: str, text: str) -> datetime:
    if not 1970 <= (moment := _any_moment(plain, text)).year < 3000:
        raise BoneyardError(f"{text!r} has an unlikely year. Write it like {_EXAMPLE}.")
    return moment


def _any_moment(plain: str, text: str) -> datetime:
    with suppress(ValueError):
        return datetime.combine(date.fromisoformat(plain), _END_OF_DAY)
    with suppress(ValueError):
        return datetime.fromisoformat(plain)
    plain, next_day = re.subn(r"(?<![\d:])24:00(?!:0?[1-9])", "00:00", plain)
    first, second = (parser.get_date_data(plain) for parser in _parsers())
    moment: datetime | None = first.date_obj
    has_year = re.search(r"(?<!\d)\d{4}(?!\d)", plain)
    is_unclear = moment and (moment != second.date_obj or _has_other_weekday(plain, first))
    if is_unclear or (re.search(r"\d", plain) and not has_year):
        raise BoneyardError(f"{text!r} could mean more than one day. Write it like {_EXAMPLE}.")
    # Midnight could be either end of its day, and a zone that is left would be a guess.
    if not moment or moment.tzinfo or "midnight" in plain.lower():
        raise BoneyardError(f"{text!r} cannot be read as a time. Write it like {_EXAMPLE}.")
    if first.period != "time":
        return datetime.combine(moment.date(), _END_OF_DAY)
    return moment + timedelta(days=next_day)


@cache
def _parsers() -> list[Any]:
    """One takes the day first, and one the month. A date is certain if they agree."""
    from dateparser.date import DateDataParser

    strict: Any = {
        "PARSERS": ["absolute-time"],
        "PREFER_LOCALE_DATE_ORDER": False,
        "RETURN_TIME_AS_PERIOD": True,
        "STRICT_PARSING": True,
    }
    return [DateDataParser(settings=strict | {"DATE_ORDER": order}) for order in ("DMY", "MDY")]


def _has_other_weekday(plain: str, read: Any) -> bool:
    from dateparser.conf import settings
    from dateparser.languages.loader import default_loader

    english = default_loader.get_locale(read.locale).translate(plain, settings=settings)
    return bool({*_WEEKDAY.findall(english)} - {_WEEKDAYS[read.date_obj.weekday()]})


def _offsets_of(name: str, moment: datetime, zone: str) -> set[timedelta]:
    """What a zone's name could mean: in the course's zone if that uses it, or else anywhere."""
    if name.lower() in ("z", "utc", "gmt"):
        return {timedelta()}
    if found := _OFFSET.fullmatch(name):
        offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return {offset if found[1] == "+" else -offset} if int(found[2]) <= 14 else set()
    seasons = (moment.replace(month=month, day=1, tzinfo=zone_named(zone)) for month in (1, 7))
    zones = [zone_named(zone)] if name in map(datetime.tzname, seasons) else _all_zones()
    readings = (moment.replace(tzinfo=each, fold=fold) for each in zones for fold in (0, 1))
    return {each.utcoffset() or timedelta() for each in readings if each.tzname() == name}


@cache
def _all_zones() -> list[ZoneInfo]:
    return [*map(ZoneInfo, available_timezones())]


def _in_zone(moment: datetime, zone: str, text: str) -> datetime:
    first, second = (moment.replace(tzinfo=zone_named(zone), fold=fold) for fold in (0, 1))
    if as_utc(first, zone) > as_utc(second, zone):
        raise BoneyardError(f"The clocks skip {text!r} in {zone}. Choose another time.")
    if as_utc(first, zone) < as_utc(second, zone):
        raise BoneyardError(
            f"The clocks go back in {zone}, so {text!r} comes twice. "
            f"Add {first:%z} for the first, or {second:%z} for the second."
        )
    return first
