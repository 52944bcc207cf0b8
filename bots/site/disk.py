"""What the site says while its disk is full."""

import math
import time

from django.conf import settings
from django.db import OperationalError

from bots.full_disk import is_full, is_out_of_room

FULL = (
    "The arena's disk is full, so nothing new can be stored until an organiser frees some space. "
    "What was stored before is safe."
)

# The disk that failed may be another one: that of the temporary files, or the database server's.
_REMEMBERED_SECONDS = 15

_failed_at = -math.inf


def problem() -> str:
    """`FULL`, or empty."""
    return FULL if time.monotonic() - _failed_at < _REMEMBERED_SECONDS or is_full(settings.ARENA_DATA) else ""


def cause_of(error: BaseException | None) -> str:
    """`FULL` if that is why it failed, or else empty."""
    global _failed_at
    if is_out_of_room(error):
        _failed_at = time.monotonic()
        return FULL
    # With no room for its files, SQLite may say only that it cannot open them.
    return FULL if isinstance(error, OperationalError | OSError) and is_full(settings.ARENA_DATA) else ""
