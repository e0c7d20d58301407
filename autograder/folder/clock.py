"""Times as people write them, and as the gradebook keeps them: in UTC, with no zone attached."""

import re
import warnings
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from dateutil import parser, tz
from traitlets import Unicode
from traitlets.config import Configurable

from autograder.errors import BoneyardError

_EXAMPLE = "2026-11-06 23:59"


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


def in_words(moment: datetime, zone: str) -> str:
    local = moment.replace(tzinfo=UTC).astimezone(zone_named(zone or "UTC"))
    return f"{local:%a %d %b %Y, %H:%M %Z}"


def read_time(text: str, zone: str) -> datetime:
    """A time in UTC. A date alone means the end of that day. Nothing unclear is guessed."""
    text = text.strip()
    if re.search(r"(UTC|GMT)[+-]", text):
        text = re.sub("UTC|GMT", "", text)  # dateutil would read the sign backwards.
    try:
        with warnings.catch_warnings(action="error"):
            readings = {
                parser.parse(text, default=default, dayfirst=dayfirst and not text[:4].isdigit())
                for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
                for dayfirst in (False, True)
            }
    except (ValueError, OverflowError, Warning):
        raise BoneyardError(
            f"{text!r} cannot be read as a time. Write it like {_EXAMPLE}."
        ) from None
    if len(readings) > 1:
        raise BoneyardError(f"{text!r} could mean more than one day. Write it like {_EXAMPLE}.")
    (moment,) = readings
    if moment.time() == datetime.min.time() and not re.search(r"\d:\d|\d\s*[ap]\.?m", text.lower()):
        moment += timedelta(days=1, seconds=-1)
    if moment.tzinfo is None and not zone:
        raise BoneyardError(
            f"{text!r} has no time zone. Set one with `boneyard due ... --zone Europe/London`, "
            "or as CourseClock.time_zone in nbgrader_config.py."
        )
    if moment.tzinfo is None and not tz.datetime_exists(moment, zone_named(zone)):
        raise BoneyardError(f"The clocks skip {text!r} in {zone}. Choose another time.")
    return as_utc(moment, zone)
