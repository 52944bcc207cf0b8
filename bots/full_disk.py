"""Recognises a full disk, which otherwise shows as all kinds of other failure."""

import errno
import os
import shutil
from contextlib import suppress
from pathlib import Path

from bots.limits import MIB

_LEAST_BYTES = MIB
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# SQLite reports a quota, and a full disk under its shared memory, as errors in writing.
_SQLITE_NO_ROOM = ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE")
_POSTGRESQL_NO_ROOM = "53100"


def is_out_of_room(error: BaseException | None) -> bool:
    """Tells whether the error, or an error that led to it, reports a full disk."""
    return error is not None and (
        getattr(error, "errno", None) in _NO_ROOM
        or getattr(error, "sqlite_errorname", None) in _SQLITE_NO_ROOM
        or getattr(error, "sqlstate", None) == _POSTGRESQL_NO_ROOM
        or is_out_of_room(error.__cause__ or error.__context__)
    )


def is_full(folder: Path) -> bool:
    """Tells whether the folder's disk has no room for more bytes or for more files."""
    with suppress(OSError):
        if hasattr(os, "statvfs") and (room := os.statvfs(folder)).f_files and not room.f_favail:
            return True
        return shutil.disk_usage(folder).free < _LEAST_BYTES
    return False
