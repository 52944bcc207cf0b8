"""Has the standard library's databases open their files to read. They would lock them, or ask to write."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

# The flag with which each reads and takes no lock.
_DBM_FLAGS = {"dbm.gnu": "ru", "dbm.ndbm": "r", "dbm.sqlite3": "r"}
_URI_ARGUMENT = 6


def open_them_read_only() -> None:
    with suppress(ImportError):
        modules = [import_module(name) for name in ("sqlite3", "sqlite3.dbapi2")]
        connect = partial(_connect, modules[0].connect, modules[0].Connection.execute)
        for module in modules:
            vars(module).update(connect=connect)
    for name, flag in _DBM_FLAGS.items():
        with suppress(ImportError):
            backend = import_module(name)
            vars(backend).update(open=partial(_open_dbm, backend.open, flag))


def _connect(
    connect: Callable[..., Any], execute: Callable[..., Any], database: Any, *more: Any, **options: Any
) -> Any:
    address = os.fsdecode(database)
    if address in ("", ":memory:"):
        address = "file::memory:"
    elif not address.startswith("file:"):
        address = Path(address).absolute().as_uri()
    # SQLite's driver that takes no locks. Databases that are attached later inherit it.
    address += f"{'&' if '?' in address else '?'}vfs=unix-none"
    path = unquote(urlsplit(address).path)
    if os.path.isfile(path) and not os.path.exists(f"{path}-wal"):
        address += "&immutable=1"  # Or one that is used with a write-ahead log would start a new one.
    if len(more) > _URI_ARGUMENT:
        more = more[:_URI_ARGUMENT]
    connection = connect(address, *more, **options | {"uri": True})
    # A large sort needs no temporary file then, and a write-ahead log no shared memory.
    execute(connection, "PRAGMA locking_mode = EXCLUSIVE")
    execute(connection, "PRAGMA temp_store = MEMORY")
    return connection


def _open_dbm(
    open_: Callable[..., Any], reading: str, filename: Any, /, flag: str = "r", mode: int = 0o666
) -> Any:
    # "c", which shelve asks for by default, and "w" are often given for a file that is only read.
    return open_(filename, flag if flag.startswith("n") else reading, mode)
