"""A real `arena up`, for the tests and benchmarks that need the whole site."""

import itertools
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from textwrap import dedent

import httpx

ARENA = [sys.executable, "-m", "arena"]
# No games but those that a test asks for.
QUIET = {"ARENA_WELCOME": "false", "ARENA_LADDER": "false"}
# Students get random names, and a password that resembles the name is refused. The digits rule that out.
PASSWORD = "a-long-way-round-1234567890"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for(condition, what, seconds=120):
    """The condition's first true value. The limit only ends a test that would hang."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}.")
        time.sleep(0.1)
    return value


def is_running(pid):
    try:
        return ") Z" not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


def descendants(pid):
    try:
        children = [
            int(n) for task in Path(f"/proc/{pid}/task").glob("*/children") for n in task.read_text().split()
        ]
    except OSError:
        return []
    return children + [below for child in children for below in descendants(child)]


@cache
def _migrated_database():
    """Migrating takes most of a new site's start, so a process does that once."""
    with tempfile.TemporaryDirectory() as data:
        LiveSite(Path(data)).python(
            "from django.core.management import call_command; call_command('migrate')"
        )
        return Path(data, "data/arena.sqlite3").read_bytes()


def skip_the_migrations(data):
    """Gives a data folder that does not exist yet an empty database of this release."""
    if not data.exists():
        data.mkdir(0o700, parents=True)
        (data / "arena.sqlite3").write_bytes(_migrated_database())


def rename_the_machine(folder, name):
    """Workers and messages carry the machine's name. With `folder` on their PYTHONPATH, they get this one."""
    (folder / "sitecustomize.py").write_text(f"import socket\nsocket.gethostname = lambda: {name!r}\n")


@dataclass
class Account:
    """Its password is PASSWORD, and `api` calls the API in its name."""

    id: int
    name: str
    session: str
    token: str
    api: httpx.Client


class LiveSite:
    def __init__(self, folder, *arguments, settings=QUIET, command=ARENA, from_nothing=False):
        self.folder, self.data, self.port = folder, folder / "data", free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._arguments, self._command = arguments, command
        self.environment = os.environ | {"ARENA_DATA": str(self.data)} | settings
        self._clients, self._accounts, self._unused = [], {}, []
        self._batches = itertools.count()
        self._from_nothing = from_nothing or command != ARENA or "ARENA_DATABASE_URL" in settings

    def __enter__(self):
        if not self._from_nothing:
            skip_the_migrations(self.data)
        with open(self.folder / "up.log", "w") as log:
            self.process = subprocess.Popen(
                [*self._command, "up", "--port", str(self.port), *self._arguments],
                env=self.environment,
                cwd=self.folder,
                stdout=log,
                stderr=log,
            )
        wait_for(lambda: "Ctrl-C" in self.output or self.process.poll() is not None, "the site")
        assert self.process.poll() is None, self.output
        return self

    def __exit__(self, *_):
        for client in self._clients:
            client.close()
        self._stop()

    def _stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.wait(60)

    def restart(self, **settings):
        self._stop()
        assert "Traceback" not in self.output
        self.environment |= settings
        self.__enter__()

    @property
    def output(self):
        return (self.folder / "up.log").read_text()

    def run(self, *arguments, **options):
        command = [*self._command, *map(str, arguments)]
        return subprocess.run(
            command, env=self.environment, cwd=self.folder, capture_output=True, text=True, **options
        )

    def python(self, code):
        """Runs it on the site's database, and returns what it printed."""
        command = [sys.executable, "-c", f"import django; django.setup()\n{dedent(code)}"]
        environment = self.environment | {"DJANGO_SETTINGS_MODULE": "arena.settings"}
        return subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout

    def newcomer(self):
        """An account that no one has used. Starting Django is slow, so they are made many at a time."""
        if not self._unused:
            made = self.python(f"""
                from django.contrib.auth.hashers import make_password
                from django.test import Client
                from arena.accounts import people, tokens
                password, first = make_password({PASSWORD!r}), {next(self._batches) * 30}
                for number in range(first, first + 30):
                    user, client = people.create_user(f"author{{number}}"), Client()
                    user.password = password
                    user.save()
                    client.force_login(user)
                    token = tokens.make_token(user, "test")[1]
                    print(user.pk, user, client.cookies["sessionid"].value, token)
                """)
            self._unused = made.splitlines()
        pk, name, session, token = self._unused.pop(0).split()
        return Account(int(pk), name, session, token, self.client(token=token))

    @cached_property
    def teacher(self):
        """A newcomer who is an organiser."""
        account = self.newcomer()
        self.run("user", account.name, "--organiser", check=True)
        return account

    def authors(self, count):
        """A client for each of that many new accounts."""
        return [self.newcomer().api for _ in range(count)]

    def account(self, name, organiser=False):
        """Its `link` and `token`, made once, since setting a password would revoke any other token."""
        if name not in self._accounts or (organiser and not self._accounts[name]["organiser"]):
            made = self.run("user", name, "--json", *["--organiser"] * organiser, check=True)
            self._accounts[name] = json.loads(made.stdout) | {"organiser": organiser}
        return self._accounts[name]

    def client(self, name=None, organiser=False, token=None):
        """For the API, as that user or as a visitor."""
        token = self.account(name, organiser)["token"] if name else token
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._clients.append(
            httpx.Client(base_url=f"{self.url}/api/v1", headers=headers, timeout=60, trust_env=False)
        )
        return self._clients[-1]

    def browser(self, cookies=None):
        client = httpx.Client(
            base_url=self.url, cookies=cookies, follow_redirects=True, timeout=60, trust_env=False
        )
        self._clients.append(client)
        return client

    def fill_in(self, path, **fields):
        """A new browser that has sent that page's form."""
        browser = self.browser()
        browser.get(path).raise_for_status()
        browser.post(path, data=fields | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]})
        return browser


class SplitSite(LiveSite):
    """Separate processes that nothing restarts. With a broker, each has a data folder of its own."""

    def __init__(self, folder, workers, settings):
        super().__init__(folder, settings=settings)
        self.roles = {"site": ["serve", "--port", str(self.port)], "scheduler": ["scheduler"]}
        self.roles |= {f"worker{number}": ["worker"] for number in range(workers)}
        self.processes = {}

    def __enter__(self):
        self.run("migrate", check=True)
        for role in self.roles:
            self.start(role)
        self.await_health()
        return self

    def __exit__(self, *_):
        for client in self._clients:
            client.close()
        for role in self.processes:
            self.kill(role)

    def start(self, role):
        own = {"ARENA_DATA": str(self.folder / role)} if "ARENA_BROKER_URL" in self.environment else {}
        with open(self.folder / "up.log", "a") as log:
            command = [*ARENA, *self.roles[role]]
            self.processes[role] = subprocess.Popen(
                command, env=self.environment | own, stdout=log, stderr=log
            )

    def kill(self, role):
        self.processes[role].kill()
        self.processes[role].wait()

    def await_health(self):
        wait_for(lambda: is_healthy(self.url), "the site")


def is_healthy(url):
    try:
        return httpx.get(f"{url}/healthz", trust_env=False).status_code == 200
    except httpx.TransportError:
        return False


def answer(response):
    assert response.is_success, response.text
    return response.json()


def upload(client, name, source, filename="bot.py"):
    """The version, once it has its verdict."""
    version = answer(client.post("/bots", data={"name": name}, files={"file": (filename, source)}))
    return await_status(client, f"/versions/{version['id']}", "ready", "rejected")


def await_status(client, path, *statuses, seconds=180):
    def arrived():
        document = answer(client.get(path))
        return document if document["status"] in statuses else None

    return wait_for(arrived, f"{path} to be {' or '.join(statuses)}", seconds)
