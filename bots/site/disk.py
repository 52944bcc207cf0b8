"""What the site says while its disk is full."""

import math
import time

from django.conf import settings
from django.db import OperationalError

from bots.full_disk import is_full, is_out_of_room

FULL = (
    "The site's disk is full, so nothing new can be stored until an organiser frees some space. "
    "What was stored before is safe."
)

# A failure is remembered, since the full disk may be that of the temporary files or of the database server.
_REMEMBERED_SECONDS = 15

_failed_at = -math.inf


def problem() -> str:
    """Returns `FULL` while the disk is full, and otherwise an empty string."""
    return FULL if time.monotonic() - _failed_at < _REMEMBERED_SECONDS or is_full(settings.ARENA_DATA) else ""


def cause_of(error: BaseException | None) -> str:
    """Returns `FULL` if a full disk caused the error, and otherwise an empty string."""
    global _failed_at
    if is_out_of_room(error):
        _failed_at = time.monotonic()
        return FULL
    # With no room for its files, SQLite may say only that it cannot open them.
    return FULL if isinstance(error, OperationalError | OSError) and is_full(settings.ARENA_DATA) else ""
