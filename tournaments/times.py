"""Time zones, and the times that people give in them."""

from datetime import datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from bots.errors import UserError


def find_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise UserError(f"{name[:64]!r} is not a time zone. Write it like Europe/Berlin or UTC.") from None


def in_zone(moment: datetime, zone: ZoneInfo) -> datetime:
    """A time that names no offset of its own is read as the zone's."""
    # Near the ends of the calendar, a time cannot be shown in every zone.
    if not 2000 <= moment.year < 3000:
        raise UserError(f"{moment.date()} is not in this millennium. Check the year.")
    return moment.replace(tzinfo=moment.tzinfo or zone)
