"""`arena up`, which starts the site's processes, restarts any that die, and stops them all."""

import errno
import ipaddress
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, suppress
from itertools import pairwise
from pathlib import Path

import click

from arena.cli import boot
from bots.errors import UserError
from tournaments.play.cores import cores_for, pin

_RESTART_SECONDS = 1.0
# A process that keeps failing waits twice as long before each restart, up to this limit.
_SLOWEST_RESTART_SECONDS = 30.0
_STOP_SECONDS = 5.0


class _Child:
    def __init__(self, *arguments: str, core: int | None = None) -> None:
        self._arguments, self._core = arguments, core
        self._patience = _RESTART_SECONDS
        self._start()

    def _start(self) -> None:
        self._started = time.monotonic()
        # The child ends when its standard input closes, so it ends even if this process is killed.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "arena", *self._arguments],
            stdin=subprocess.PIPE,
            env=os.environ | {boot.SUPERVISED: "1"},
            process_group=0,
        )
        pin(self._process.pid, self._core)

    def keep_alive(self) -> None:
        code, age = self._process.poll(), time.monotonic() - self._started
        if code is not None and age > self._patience:
            keeps_failing = code > 0 and age < 2 * _SLOWEST_RESTART_SECONDS
            self._patience = (
                min(2 * self._patience, _SLOWEST_RESTART_SECONDS) if keeps_failing else _RESTART_SECONDS
            )
            click.echo(
                f"arena {self._arguments[0]} ended with status {code}, and is started again.", err=True
            )
            self.ask_to_stop()
            self._start()

    def ask_to_stop(self) -> None:
        if self._process.stdin:
            self._process.stdin.close()

    def wait(self) -> None:
        try:
            self._process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()


def run(host: str, port: int, data: Path | None, workers: int, no_sandbox: bool) -> None:
    listening = _claim_port(host, port)
    if no_sandbox and not listening.is_loopback:
        raise UserError(
            "With --no-sandbox, an uploaded bot can do anything that you can, "
            "so other machines must not reach the site. Leave out --host."
        )
    os.environ["_ARENA_NO_SANDBOX"] = str(no_sandbox)
    _set_default("ARENA_LOG_LEVEL", "WARNING")
    if not listening.is_loopback:
        # Students may reach this machine by any name or address that it has on their network.
        _set_default("ARENA_ALLOWED_HOSTS", "*")
    elif host != "127.0.0.1":
        _set_default("ARENA_ALLOWED_HOSTS", f"[{host}]" if ":" in host else host)
    stopping = threading.Event()
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and (name != "SIGHUP" or signal.getsignal(signal.SIGHUP) != signal.SIG_IGN):
            signal.signal(getattr(signal, name), lambda *_: stopping.set())
    boot.load_django(data)
    with ExitStack() as stack:
        stack.enter_context(boot.sole_use("Stop that site first."))
        click.echo("Preparing the site. The first start, or an upgrade, takes a little longer.")
        boot.prepare()
        _forget_workers()
        stack.callback(_forget_workers)
        children = [_Child("serve", "--host", host, "--port", str(port)), _Child("scheduler")]
        children += [_Child("worker", core=core) for core in cores_for(workers)]
        stack.callback(_stop, children)
        local = (
            ("::1" if listening.version == 6 else "127.0.0.1") if listening.is_unspecified else str(listening)
        )
        is_announced = False
        while not stopping.wait(0.2):
            for child in children:
                child.keep_alive()
            if not is_announced and (is_announced := _answers(local, port)):
                _announce(_network_address() if listening.is_unspecified else host, port, no_sandbox)


def _set_default(name: str, value: str) -> None:
    os.environ[name] = os.environ.get(name) or value


def _claim_port(host: str, port: int) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    """Tries the port, so that the command fails now, and clearly, if the server would fail later."""
    try:
        with socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        ) as probe:
            return ipaddress.ip_address(probe.getsockname()[0])
    except (OSError, UnicodeError) as error:
        if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
            raise UserError(
                f"Port {port} is in use, perhaps by this site. Stop that program, or choose another --port."
            ) from None
        raise UserError(
            f"Cannot listen on {host}:{port}: {error}. Choose another --port or --host."
        ) from None


def _answers(host: str, port: int) -> bool:
    with suppress(OSError), socket.create_connection((host, port), timeout=1):
        return True
    return False


def _network_address() -> str:
    """Returns this machine's first address that others could reach, or else the machine's name."""
    with suppress(OSError):
        # Linux lists its own addresses here, and /etc/hosts often knows only loopback.
        lines = Path("/proc/net/fib_trie").read_text().splitlines()
        for above, line in pairwise(lines):
            if "host LOCAL" in line and not (own := above.split()[-1]).startswith("127."):
                return own
    with suppress(OSError):
        if not (own := socket.gethostbyname(socket.gethostname())).startswith("127."):
            return own
    return socket.gethostname()


def _announce(host: str, port: int, no_sandbox: bool) -> None:
    from django.conf import settings
    from django.contrib.auth.models import User

    from arena.operations.address import ADDRESS_FILE

    listening = f"http://{f'[{host}]' if ':' in host else host}:{port}"
    (settings.ARENA_DATA / ADDRESS_FILE).write_text(settings.ARENA_URL or listening)
    lines = [
        "THE SANDBOX IS OFF: every uploaded bot can do anything that you can." if no_sandbox else "",
        f"{settings.ARENA_TITLE} is up at {boot.address()}",
        f"Your proxy must pass requests on to {listening}" if settings.ARENA_PROXIES else "",
        boot.founder_notice(boot.address()),
        f"The site's data is in {settings.ARENA_DATA}",
        "" if User.objects.exists() else "This site is new. If you expected another site, set ARENA_DATA.",
        "Press Ctrl-C to stop the site. At the next start, it carries on where it stopped.",
    ]
    click.echo("\n".join(filter(None, lines)))


def _stop(children: list[_Child]) -> None:
    for child in children:
        child.ask_to_stop()
    for child in children:
        child.wait()


def _forget_workers() -> None:
    """Clears up after old workers. With SQLite all workers are ours, so their jobs are freed at once."""
    from django.conf import settings
    from django.db import connection

    from bots.cache import clear_abandoned
    from tournaments.site import queue
    from tournaments.site.models import Job, WebServer, Worker

    clear_abandoned(settings.ARENA_DATA / "cache")
    if connection.vendor == "sqlite":
        queue.release(Job.objects.all())
        Worker.objects.all().delete()
        WebServer.objects.all().delete()
    connection.close()
