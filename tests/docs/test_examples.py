"""Follows each page of the manual in an empty folder, as its reader would."""

import doctest
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.campus import MailServer, Provider
from tests.docs.pages import CHECKOUT, README, WRITTEN, examples, read
from tests.live import QUIET, skip_the_migrations

# These pages need servers, so each has a test of its own, here or in test_first_site.py.
APART = ("operators/campus.md", "operators/start.md")
PAGES = [page for page in (README, *WRITTEN) if examples(page, "sh", "python") and page not in APART]
PRELUDE = """
set -euxo pipefail
stand_in() { python -m tests.docs.stand_ins "$@"; }
arena() { if [ "$1" = up ]; then stand_in "$@"; else command arena "$@"; fi; }
pip() { stand_in pip "$@"; }
make() { stand_in make "$@"; }
docker() { stand_in docker "$@"; }
"""


def script_of(page):
    """The page's commands and files in order, and then its other listings as one program with their tests."""
    steps, program = [PRELUDE], ""
    for example in examples(page, "sh", "python"):
        if example.file:
            steps.append(f"printf %s {shlex.quote(example.text)} > {example.file}")
        elif example.language == "sh":
            steps.append(example.text)
        else:
            program += example.text
    if program:
        steps.append(f"printf %s {shlex.quote(program)} > test_page.py")
        steps.append("python -m pytest -q -p no:django" if "def test_" in program else "python test_page.py")
    return "\n".join(steps)


def follow(script, folder, **settings):
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("ARENA_", "DJANGO_"))
    }
    environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment["PYTHONPATH"] = os.pathsep.join([str(folder / "installed"), str(CHECKOUT)])
    done = subprocess.run(
        ["bash", "-c", script],
        cwd=folder,
        env=environment | QUIET | settings,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stdout + done.stderr[-3000:]


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES)
def test_a_pages_examples_run_in_order(page, sandbox, needs, tmp_path):
    if "docker compose" in read(page):
        needs("docker-compose", "openssl")
        (tmp_path / "site.zip").touch()
    if re.search("arena up|make run", script := script_of(page)):
        skip_the_migrations(tmp_path / "arena-data")

    follow(script, tmp_path)


@pytest.mark.slow
def test_the_campus_settings_reach_a_provider_and_a_mail_server(sandbox, tmp_path):
    provider, site = Provider(tmp_path), "https://arena.example"
    try:
        client, secret = provider.register(site)
        with MailServer() as smtp:
            script = script_of("operators/campus.md")
            ours = {
                "https://login.example.edu": provider.issuer,
                "CLIENT_ID=arena": f"CLIENT_ID={client}",
                "CLIENT_SECRET=secret": f"CLIENT_SECRET={secret}",
                "smtp+tls://user:password@mail.example.edu:587": smtp.url,
            }
            for example, value in ours.items():
                assert example in script
                script = script.replace(example, value)
            follow(script, tmp_path, ARENA_URL=site)
    finally:
        provider.close()

    assert len(smtp.to("you@example.edu")) == 1


@pytest.mark.parametrize("page", [page for page in WRITTEN if examples(page, "pycon")])
def test_a_pages_python_sessions_print_what_they_show(page):
    session = "\n".join(example.text for example in examples(page, "pycon"))

    results = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(session, {}, page, page, 0))

    assert (results.attempted > 0, results.failed) == (True, 0)


def test_every_example_is_in_a_language_that_a_test_runs():
    """A "text" block is a diagram."""
    others = {
        (page, example.language)
        for page in (README, *WRITTEN)
        for example in examples(page)
        if example.language not in ("sh", "python", "pycon", "text")
    }

    assert others == {
        ("operators/start.md", "nginx"),
        ("operators/running.md", "ini"),
        ("operators/running.md", "crontab"),
        ("organisers/course.md", "csv"),
    }
