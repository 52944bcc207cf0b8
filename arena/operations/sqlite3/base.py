"""Django's SQLite backend, with checkpoints that are safe on every version of SQLite.

Any other connection that writes to the site's database must set `wal_autocheckpoint = 0`.

Up to 3.51.2, a checkpoint can lose committed writes if another connection starts the write-ahead log afresh
meanwhile (sqlite.org/wal.html, "The WAL-Reset Bug"). Only a writer can do that. So SQLite's own checkpoints,
which run beside writers, are off, and ours hold the write lock. The checkpoint of the last connection to
close is safe as it is, since it locks the whole database.
"""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from typing import Any

from django.db.backends.sqlite3 import base

from bots.limits import MIB

LONGEST_LOG_BYTES = 4 * MIB
_WAIT_SECONDS = 60
_PRAGMAS = (
    "wal_autocheckpoint = 0",
    "journal_mode = WAL",
    # An upload that was acknowledged must survive a power cut.
    "synchronous = FULL",
    # SQLite cuts the file to this size when the log starts afresh, so a larger file means a long log.
    f"journal_size_limit = {LONGEST_LOG_BYTES}",
)


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.execute_wrappers.append(self._keep_log_short)

    def get_connection_params(self) -> dict[str, Any]:
        return {"timeout": _WAIT_SECONDS} | super().get_connection_params()

    def get_new_connection(self, conn_params: dict[str, Any]) -> sqlite3.Connection:
        connection: sqlite3.Connection = super().get_new_connection(conn_params)
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
        # The log lies beside the real file, which a symbolic link in the settings would hide.
        _, _, self._file = connection.execute("PRAGMA database_list").fetchone()
        return connection

    def _keep_log_short(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        """Checkpoints before a write if the log is long, so that no other process has to be running."""
        if not (self.connection.in_transaction or sql.startswith("SELECT")) and _has_long_log(self._file):
            with self.wrap_database_errors:
                _checkpoint(self._file)
        return execute(sql, *rest)


def _has_long_log(file: str) -> bool:
    try:
        return os.path.getsize(f"{file}-wal") > LONGEST_LOG_BYTES
    except FileNotFoundError:
        return False


def _checkpoint(file: str) -> None:
    """Checkpoints with two connections, since a connection that is in a transaction may not checkpoint.

    The modes that take the write lock themselves are no use: they go on without the lock when it is busy.
    """
    with closing(sqlite3.connect(file, _WAIT_SECONDS)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        # Another writer may have made the checkpoint while this writer waited for the lock.
        if _has_long_log(file):
            with closing(sqlite3.connect(file, _WAIT_SECONDS)) as copier:
                copier.execute("PRAGMA wal_checkpoint(PASSIVE)")
