"""Packs what a site left on its disk and in its database, and lays it out again."""

import io
import re
import sqlite3
import subprocess
import tarfile
from contextlib import closing, contextmanager

import psycopg

from tests.servers import Postgres, program

DATABASES = ["sqlite", "postgres"]
# Log-ins and links expire within weeks, and no setting changes that. Only the recorder uses these names.
_EXPIRY_COLUMNS = {"arena_session": "expire_date", "arena_link": "expires_at"}


@contextmanager
def empty_database(kind):
    """The settings of a site that uses it."""
    if kind == "sqlite":
        yield {}
    else:
        with Postgres() as server:
            yield {"ARENA_DATABASE_URL": server.url}


def put_off_expiry(site):
    """The one change that the recorder makes behind the site's back."""
    url = site.environment.get("ARENA_DATABASE_URL")
    connection = psycopg.connect(url) if url else sqlite3.connect(site.data / "arena.sqlite3", timeout=60)
    with closing(connection):
        for table, column in _EXPIRY_COLUMNS.items():
            assert connection.execute(f"UPDATE {table} SET {column} = '2999-01-01 00:00:00'").rowcount
        connection.commit()


def pack(folder, settings):
    """The files of a record, by name."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        archive.add(folder / "data", "data", filter=_without_owner)
    files = {"data.tar.xz": buffer.getvalue()}
    if url := settings.get("ARENA_DATABASE_URL"):
        dump = subprocess.check_output(
            [program("pg_dump"), "--no-owner", "--no-privileges", "--inserts", url]
        )
        # With neither COPY nor psql's own commands, any client can run it.
        files["dump.sql.xz"] = re.sub(rb"(?m)^\\(un)?restrict \w+\n", b"", dump)
    return files


def _without_owner(info):
    return info.replace(uid=0, gid=0, uname="", gname="", deep=False)


@contextmanager
def unpacked(files, folder):
    """The settings of a site in `folder` that has what was packed."""
    with tarfile.open(fileobj=io.BytesIO(files["data.tar.xz"])) as archive:
        archive.extractall(folder, filter="data")
    with empty_database("postgres" if "dump.sql.xz" in files else "sqlite") as settings:
        if settings:
            with psycopg.connect(settings["ARENA_DATABASE_URL"]) as connection:
                connection.execute(files["dump.sql.xz"])
        # Logs would expire with the calendar.
        yield settings | {"ARENA_LOG_DAYS": "0"}
