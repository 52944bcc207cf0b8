"""A live site that is driven from outside alone, and whose jobs wait until a worker is started."""

import csv
import hashlib
import io
import json
import subprocess
import zipfile
from contextlib import contextmanager

import httpx

from tests.live import ARENA, QUIET, LiveSite, answer, descendants, is_running, wait_for

PASSWORD = "a long way round the barn"


class Site(LiveSite):
    def __init__(self, folder, settings=None):
        super().__init__(folder, "--workers", "0", settings=QUIET | (settings or {}))

    @contextmanager
    def worker(self):
        """It is killed at the end, whatever it is doing."""
        with open(self.folder / "worker.log", "a") as log:
            process = subprocess.Popen(
                [*ARENA, "worker"], env=self.environment, cwd=self.folder, stdout=log, stderr=log
            )
        try:
            yield
        finally:
            process.kill()
            process.wait()

    def kill(self):
        """With no chance to tidy up."""
        children = descendants(self.process.pid)
        self.process.kill()
        self.process.wait()
        wait_for(lambda: not any(map(is_running, children)), "the site's processes to end")


def path_of(link):
    return httpx.URL(link).path


def visit(browser, path):
    """The page's status, or "log in" if it leads there. An address may lead on to a new one."""
    response = browser.get(path)
    return "log in" if response.history and response.url.path == "/login" else response.status_code


def post(client, path, **body):
    return answer(client.post(path, json=body))


def send(client, name, source, filename="bot.py"):
    """Uploads it, and does not wait for the verdict."""
    return client.post("/bots", data={"name": name}, files={"file": (filename, source)})


def await_idle(organiser):
    def is_idle():
        status = answer(organiser.get("/status"))
        assert not status["set_aside"], status["errors"]
        running = answer(organiser.get("/tournaments?status=running"))["count"]
        # A job that a dead worker held is in no queue for a moment, but it is among the errors.
        return not (running or status["running"] or status["errors"] or any(status["queue"].values()))

    wait_for(is_idle, "all the work to be done", 300)


def content_of(response):
    """An answer or a download as a JSON value."""
    name = response.url.path
    if not response.content:
        return None
    if response.is_success and name.endswith(".csv"):
        rows = csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"), newline=""))
        return {"columns": rows.fieldnames, "rows": list(rows), "bom": response.text[0] == "\ufeff"}
    if response.is_success and name.endswith(".jsonl"):
        return [json.loads(line) for line in response.content.splitlines()]
    if response.is_success and name.endswith(".zip"):
        with zipfile.ZipFile(io.BytesIO(response.content)) as archive:
            return {file: hashlib.sha256(archive.read(file)).hexdigest() for file in archive.namelist()}
    return response.json()
