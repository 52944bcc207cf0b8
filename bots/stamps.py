"""Tells cheaply whether a file has been changed, replaced or deleted."""

import os
from pathlib import Path

# None if there is no such file.
Stamp = tuple[int, int, int] | None


def stamp_of(path: Path) -> Stamp:
    """A folder's changes whenever a name is added to it, taken from it or given to another file."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_ctime_ns
