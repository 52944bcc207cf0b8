"""Measures the time, memory and disk space that `arena migrate` takes on a large site of release 0.2.

The site is that release's stored backup, with its versions, tournaments and played matches copied many times.
Memory and disk space are read from /proc, so this needs Linux.

PostgreSQL reuses the write-ahead log that filling the site has left. On a quiet server, that log may also
grow to about `max_wal_size`.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import nullcontext, suppress
from pathlib import Path

from tests.live import ARENA, QUIET, descendants
from tests.released.records import ROOT
from tests.servers import Postgres

MIB = 2**20
# The backup has 39 versions and 9 tournaments, and every id in it is below the step between two copies.
COPIES, ID_STEP = 250, 1000


def fill(matches):
    """Leaves the database in the shape of release 0.2, with at least that many matches."""
    from django.db import connection, transaction

    from arena.operations.backup import opened_backup, restore_backup

    with opened_backup(ROOT / "0.2" / "backup.zip") as (archive, manifest):
        restore_backup(archive, manifest)
    cursor = connection.cursor()

    def copy(table, times, where="true", **changed):
        """Adds copies of the rows. The SQL for a changed column may use `n`, the number of the copy."""
        columns = [column.name for column in connection.introspection.get_table_description(cursor, table)]
        values = {name: f'"{name}"' for name in columns} | changed
        values = {f'"{name}"': value for name, value in values.items() if value}
        cursor.execute(
            f"INSERT INTO {table} ({', '.join(values)}) "
            f"WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < {times}) "
            f"SELECT {', '.join(values.values())} "
            f"FROM copies CROSS JOIN (SELECT * FROM {table} WHERE {where}) AS originals ORDER BY n"
        )

    def shifted(*columns, copy="n"):
        return {column: f"{column} + {copy} * {ID_STEP}" for column in columns}

    cursor.execute("SELECT count(*) FROM tournaments_recording")
    times = -(-matches // cursor.fetchone()[0])
    copies = min(COPIES, times)
    # The copies of the matches go round the copies of the versions and tournaments.
    in_turn = f"(1 + n % {copies})"
    if connection.vendor == "sqlite":
        cursor.executescript("PRAGMA journal_mode=OFF; PRAGMA cache_size=-2000000")
    with transaction.atomic():
        copy("bots_version", copies, **shifted("id", "number"))
        copy("tournaments_tournament", copies, **shifted("id", "parent_id"))
        copy("tournaments_entrant", copies, id=None, **shifted("tournament_id", "version_id"))
        players = shifted("tournament_id", "first_id", "second_id", copy=in_turn)
        copy("tournaments_match", times, "status = 'finished'", **shifted("id"), **players)
        copy("tournaments_recording", times, **shifted("match_id"))
        copy("tournaments_side", times, id=None, **shifted("match_id"), **shifted("version_id", copy=in_turn))
        # One knockout is still sealed, so its matches will change their ids.
        sealed = "(SELECT max(id) FROM tournaments_tournament WHERE sealed)"
        cursor.execute(f"UPDATE tournaments_tournament SET revealed_at = NULL WHERE id = {sealed}")
        flags = "is_unlisted = true, is_rated = false"
        cursor.execute(f"UPDATE tournaments_match SET {flags} WHERE tournament_id = {sealed}")
    if connection.vendor == "postgresql":
        # On a site in use, the server has done both of these by itself.
        for statement in ("VACUUM ANALYZE", "CHECKPOINT"):
            cursor.execute(statement)
        for table in ("bots_version", "tournaments_tournament", "tournaments_match"):
            cursor.execute(f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), max(id)) FROM {table}")
    connection.close()


def make_site(environment, matches):
    """Fills the site that these environment variables name, in a process of its own."""
    code = f"import django; django.setup(); from benchmarks.upgrade import fill; fill({matches})"
    settings = {"DJANGO_SETTINGS_MODULE": "arena.settings"}
    subprocess.run([sys.executable, "-c", code], env=environment | settings, check=True)


def _disk_bytes(folders, pids):
    """This includes the temporary files that the processes have deleted and still hold open."""
    total = 0
    for path in (
        Path(top, name) for folder in folders for top, _, names in os.walk(folder) for name in names
    ):
        with suppress(OSError):
            total += path.stat().st_size
    for pid in pids:
        with suppress(OSError):
            for link in Path(f"/proc/{pid}/fd").iterdir():
                total += link.stat().st_size if os.readlink(link).endswith(" (deleted)") else 0
    return total


def _peak_bytes(pid):
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024
    return 0


def measure(environment, server):
    folders = [environment["ARENA_DATA"], *([server._folder] if server else [])]
    before = most_disk = _disk_bytes(folders, [])
    started, memory, server_memory = time.monotonic(), 0, 0
    with subprocess.Popen([*ARENA, "migrate"], env=environment, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            most_disk = max(most_disk, _disk_bytes(folders, [process.pid]))
            memory = max(memory, _peak_bytes(process.pid))
            if server:
                server_memory = max(server_memory, *map(_peak_bytes, descendants(server._process.pid)))
            time.sleep(0.25)
    if process.returncode:
        sys.exit("The upgrade failed.")
    print(f"Time: {time.monotonic() - started:.0f} s")
    print(f"Peak memory: {memory / MIB:.0f} MiB")
    if server:
        print(
            f"Peak memory of the server's largest process, with shared buffers: {server_memory / MIB:.0f} MiB"
        )
    extra, kept = most_disk - before, _disk_bytes(folders, []) - before
    print(f"Disk: {before / MIB:.0f} MiB before, {extra / MIB:+.0f} MiB at most, {kept / MIB:+.0f} MiB after")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.upgrade", description=__doc__)
    parser.add_argument("--matches", type=int, default=1_000_000)
    parser.add_argument("--postgres", action="store_true", help="use a throwaway PostgreSQL server")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as data, Postgres() if options.postgres else nullcontext() as server:
        environment = (
            os.environ | QUIET | {"ARENA_DATA": data, "ARENA_DATABASE_URL": server.url if server else ""}
        )
        make_site(environment, options.matches)
        print(f"{options.matches:,} matches on {'PostgreSQL' if server else 'SQLite'}", flush=True)
        measure(environment, server)


if __name__ == "__main__":
    main()
