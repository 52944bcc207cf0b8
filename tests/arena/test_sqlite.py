"""SQLite before 3.51.3 can lose writes if a checkpoint runs beside a writer, so none may."""

import sqlite3
from contextlib import closing

import pytest
from django.db.utils import ConnectionHandler

from arena.operations.sqlite3.base import LONGEST_LOG_BYTES
from tests.live import LiveSite

ROW_BYTES = LONGEST_LOG_BYTES // 4


@pytest.fixture
def file(tmp_path):
    return tmp_path / "real.sqlite3"


@pytest.fixture
def cursor(file, django_db_blocker):
    (link := file.with_name("link.sqlite3")).symlink_to(file)
    database = ConnectionHandler({"default": {"ENGINE": "arena.operations.sqlite3", "NAME": link}})["default"]
    with django_db_blocker.unblock(), closing(database), database.cursor() as cursor:
        cursor.execute("CREATE TABLE rows (data)")
        yield cursor


def write(cursor, rows):
    for _ in range(rows):
        cursor.execute("INSERT INTO rows VALUES (zeroblob(%s))", [ROW_BYTES])


def log_bytes(file):
    return file.with_name(f"{file.name}-wal").stat().st_size


def test_the_log_is_copied_only_while_no_one_can_write(cursor, file, monkeypatch):
    connect, refusals = sqlite3.connect, []

    def try_to_write(statement):
        if "wal_checkpoint" in statement:
            with closing(connect(file, 0)) as rival, pytest.raises(sqlite3.OperationalError) as refusal:
                rival.execute("BEGIN IMMEDIATE")
            refusals.append(refusal.value.sqlite_errorname)

    def watched(*arguments):
        connection = connect(*arguments)
        connection.set_trace_callback(try_to_write)
        return connection

    monkeypatch.setattr(sqlite3, "connect", watched)

    write(cursor, 4)
    cursor.execute("SELECT count(*) FROM rows")
    assert log_bytes(file) > LONGEST_LOG_BYTES > ROW_BYTES > file.stat().st_size
    write(cursor, 1)
    assert refusals == ["SQLITE_BUSY"]
    assert file.stat().st_size > LONGEST_LOG_BYTES >= log_bytes(file)


@pytest.mark.parametrize("in_transactions", [False, True])
def test_a_lone_writer_keeps_the_log_short(cursor, file, in_transactions):
    for _ in range(12):
        if in_transactions:
            cursor.execute("BEGIN IMMEDIATE")
        write(cursor, 1)
        cursor.db.commit()

        assert log_bytes(file) < LONGEST_LOG_BYTES + 2 * ROW_BYTES


def test_a_long_read_holds_up_no_writer_and_the_log_shrinks_after_it(cursor, file):
    with closing(sqlite3.connect(file)) as backup:
        backup.execute("BEGIN")
        backup.execute("SELECT count(*) FROM rows").fetchall()
        write(cursor, 8)
        assert backup.execute("SELECT count(*) FROM rows").fetchall() == [(0,)]
    assert log_bytes(file) > 2 * LONGEST_LOG_BYTES

    write(cursor, 1)

    assert log_bytes(file) <= LONGEST_LOG_BYTES
    assert cursor.execute("SELECT count(*) FROM rows").fetchall() == [(9,)]


@pytest.mark.parametrize("url", ["", "sqlite:///{folder}/named.sqlite3"])
def test_no_connection_of_a_site_checkpoints_by_itself(tmp_path, url):
    site = LiveSite(tmp_path, settings={"ARENA_DATABASE_URL": url.format(folder=tmp_path)})

    printed = site.python("""
        from django.db import connection
        for name in ("journal_mode", "wal_autocheckpoint", "synchronous", "busy_timeout"):
            print(*connection.cursor().execute(f"PRAGMA {name}").fetchone())
        """)

    assert printed.split() == ["wal", "0", "2", "60000"]
