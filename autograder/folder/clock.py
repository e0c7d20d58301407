"""Times as people write them, and as the gradebook keeps them: in UTC, with no zone attached."""

from datetime import UTC, datetime, time, timedelta, timezone
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from traitlets import Unicode
from traitlets.config import Configurable

from autograder.errors import BoneyardError
from autograder.folder.time_forms import SeveralDays, offset_in, read_written

_EXAMPLE = "2026-11-06 23:59"
_END_OF_DAY = timedelta(days=1, seconds=-1)


class CourseClock(Configurable):
    time_zone = Unicode("", help="The zone of times that name none: Europe/London.").tag(
        config=True
    )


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
        moment = moment.replace(tzinfo=zone_named(zone))
    return moment.astimezone(UTC).replace(tzinfo=None)


def as_local(moment: datetime, zone: str) -> datetime:
    return moment.replace(tzinfo=UTC).astimezone(zone_named(zone or "UTC"))


def in_words(moment: datetime, zone: str) -> str:
    return f"{as_local(moment, zone):%a %d %b %Y, %H:%M %Z}"


def later_by(moment: datetime, span: timedelta, zone: str) -> datetime:
    """By the clock on the wall, so that a day is 25 hours when summer time ends."""
    return as_utc(as_local(moment, zone) + span, zone)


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


def read_local_time(text: str, zone: str) -> datetime:
    """A time with the zone that it names, or with none. `zone` explains a name such as CET."""
    try:
        written = read_written(text)
    except SeveralDays:
        raise BoneyardError(
            f"{text!r} could mean more than one day. Write it like {_EXAMPLE}."
        ) from None
    except ValueError:
        raise BoneyardError(
            f"{text!r} cannot be read as a time. Write it like {_EXAMPLE}."
        ) from None
    since_midnight = _END_OF_DAY if written.time is None else written.time
    moment = datetime.combine(written.day, time()) + since_midnight
    if not written.zone:
        return moment
    if (offset := offset_in(written.zone)) is not None:
        return moment.replace(tzinfo=timezone(offset))
    if "/" in written.zone:
        return _in_zone(moment, written.zone, text)
    for reading in _readings(moment, zone or "UTC"):
        if reading.tzname() == written.zone:
            return reading
    raise BoneyardError(
        f"In {text!r}, it is not certain which time zone {written.zone} is. Leave it out for the "
        f"course's own zone, or give an offset, like {_EXAMPLE} -05:00."
    )


def _readings(moment: datetime, zone: str) -> list[datetime]:
    """The two differ only in the hour that a change of the clocks skips or repeats."""
    return [moment.replace(tzinfo=zone_named(zone), fold=fold) for fold in (0, 1)]


def _in_zone(moment: datetime, zone: str, text: str) -> datetime:
    first, second = _readings(moment, zone)
    if as_utc(first, zone) > as_utc(second, zone):
        raise BoneyardError(f"The clocks skip {text!r} in {zone}. Choose another time.")
    if as_utc(first, zone) < as_utc(second, zone):
        raise BoneyardError(
            f"The clocks go back in {zone}, so {text!r} comes twice. "
            f"Add {first:%z} for the first, or {second:%z} for the second."
        )
    return first
