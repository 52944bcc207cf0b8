"""These functions read and word the times that people give in their time zones."""

from contextlib import suppress
from datetime import UTC, datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from bots.errors import UserError

_LONGEST_ZONE = 64


def find_zone(name: str) -> ZoneInfo:
    with suppress(ZoneInfoNotFoundError, ValueError, OSError, TypeError):
        if len(name) <= _LONGEST_ZONE:
            return ZoneInfo(name)
    raise UserError(
        f"{name[:_LONGEST_ZONE]!r} is not a time zone. Write it like Europe/Berlin or UTC.", "time_zone"
    )


def lacks_time_of_day(typed: object) -> bool:
    """A date alone could mean the day's beginning or its end, so forms and the API refuse it."""
    return isinstance(typed, str) and ":" not in typed


def in_zone(moment: datetime, zone: ZoneInfo) -> datetime:
    """A time without an offset is read as the zone's, and refused if its clocks skip it or show it twice."""
    # Near the ends of the calendar, a time cannot be shown in every zone.
    if not 2000 <= moment.year < 3000:
        raise UserError(f"{moment.date()} is not between the years 2000 and 2999. Check the year.")
    # The result is in UTC, since databases refuse some of the offsets that Python allows.
    if moment.tzinfo:
        return moment.astimezone(UTC)
    earlier, later = (moment.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1))
    if earlier != later:
        change, effect = ("forward", "does not exist") if earlier > later else ("back", "happens twice")
        raise UserError(
            f"On {moment.day} {moment:%b %Y} the clocks in {zone.key} go {change}, "
            f"so {moment:%H:%M} {effect}. Choose an earlier or a later time."
        )
    return earlier


def time_text(moment: datetime, zone: str, with_seconds: bool = False) -> str:
    """Words a time as in "1 May 2040, 12:00 Berlin time". A zone that is no place keeps its own name."""
    local = moment.astimezone(ZoneInfo(zone))
    region, _, place = zone.rpartition("/")
    name = zone if region in ("", "Etc") else f"{place.replace('_', ' ')} time"
    return f"{local.day} {local:%b %Y}, {local:{'%H:%M:%S' if with_seconds else '%H:%M'}} {name}"
