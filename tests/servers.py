"""Throwaway PostgreSQL, PgBouncer and Redis servers on loopback, for tests and benchmarks.

`python -m tests.servers COMMAND...` runs a command with ARENA_TEST_DATABASE_URL set to one.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psycopg

from tests.live import free_port, wait_for


class Missing(Exception):
    """A program is not installed."""


def program(name):
    """Debian keeps PostgreSQL's programs and nginx off an ordinary PATH."""
    others = [*sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True), Path("/usr/sbin")]
    if found := shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, others)])):
        return found
    raise Missing(f"{name} is not installed.")


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
        return True
    return False


class Server:
    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self._process.kill()
        self._process.wait()


class Postgres(Server):
    def __init__(self, user="arena", password="test", database="arena"):
        self._initdb, self._postgres = program("initdb"), program("postgres")
        self.port, self._user, self._password, self._database = free_port(), user, password, database
        self._address = f"postgres://{user}:{password}@127.0.0.1:{self.port}"
        self.url = f"{self._address}/{database}"

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="postgres-"))
        # It refuses to run as root.
        self._as = {"cwd": self._folder} | ({"user": "nobody"} if os.geteuid() == 0 else {})
        (self._folder / "password").write_text(self._password)
        if os.geteuid() == 0:
            shutil.chown(self._folder, "nobody")
        options = [
            "-U",
            self._user,
            "--pwfile=password",
            "--auth=scram-sha-256",
            "-E",
            "UTF8",
            "--locale=C",
            "-N",
        ]
        subprocess.run([self._initdb, "-D", "data", *options], check=True, capture_output=True, **self._as)
        self.start()
        with self._connect() as connection:
            connection.execute(f"CREATE DATABASE {self._database}")
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def _connect(self):
        with suppress(psycopg.OperationalError):
            return psycopg.connect(f"{self._address}/postgres", autocommit=True)

    def start(self):
        command = [self._postgres, "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        # It cannot see a test's uncommitted rows, and plans made for empty tables take minutes.
        command += ["-c", "autovacuum=off"]
        self._process = subprocess.Popen(command, stderr=subprocess.DEVNULL, **self._as)
        wait_for(self._connect, "PostgreSQL").close()

    def stop(self):
        """As abruptly as it allows: the next start has to recover."""
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()


class PgBouncer(Server):
    """In its strictest mode, where each transaction may get another connection."""

    def __init__(self, postgres):
        self.port, self._postgres = free_port(), postgres
        self.url = postgres.url.replace(f":{postgres.port}/", f":{self.port}/")

    def start(self):
        behind = self._postgres
        (behind._folder / "users.txt").write_text(f'"{behind._user}" "{behind._password}"\n')
        (behind._folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={behind.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "pool_mode = transaction\nserver_round_robin = 1\n"
            "auth_type = scram-sha-256\nauth_file = users.txt\n"
        )
        self._process = subprocess.Popen([program("pgbouncer"), "--quiet", "pgbouncer.ini"], **behind._as)
        wait_for(lambda: is_listening(self.port), "PgBouncer")


class Redis(Server):
    def __init__(self, *options):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self._command = [
            program("redis-server"),
            "--save",
            "",
            *options,
            "--port",
            str(self.port),
            "--bind",
            "127.0.0.1",
        ]

    def start(self):
        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)
        wait_for(lambda: is_listening(self.port), "Redis")


if __name__ == "__main__":
    with Postgres() as server:
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | {"ARENA_TEST_DATABASE_URL": server.url}))
