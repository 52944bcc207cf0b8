"""Follows the operators' first page, to a site behind nginx that is restored from its backup.

The site is first started and stopped as the manual's systemd unit would have it.
"""

import json
import os
import re
import shlex
import signal
import subprocess
from configparser import ConfigParser
from contextlib import ExitStack, contextmanager

import httpx
import pytest

from tests.docs.pages import examples
from tests.live import ARENA, PASSWORD, QUIET, free_port, wait_for
from tests.proxy import tls_proxy

PAGE = "operators/start.md"


def service(url, home):
    """Returns the unit's command, and the variables of its environment file."""
    variables, text = (example.text for example in examples("operators/running.md", "ini"))
    unit = ConfigParser()
    unit.read_string(text)
    program, *arguments = shlex.split(unit["Service"]["ExecStart"])
    assert program.endswith("/.venv/bin/arena")
    # In this mode, systemd sends SIGTERM to the main process alone.
    assert unit["Service"]["KillMode"] == "mixed"
    variables = variables.replace("https://arena.example", url).replace("/home/arena", str(home))
    return [*ARENA, *arguments], os.environ | QUIET | dict(line.split("=") for line in variables.split())


def run_the_nightly_backup(home):
    """Cron gives the line to sh, with none of the site's variables."""
    (line,) = examples("operators/running.md", "crontab")
    command = line.text.split(maxsplit=5)[5].replace(r"\%", "%")
    command = command.replace("/home/arena/bot-arena/.venv/bin/arena", shlex.join(ARENA))
    subprocess.run(
        command.replace("/home/arena", str(home)), shell=True, env={"PATH": os.defpath}, check=True
    )


@pytest.mark.slow
def test_the_organiser_logs_in_through_the_proxy_after_a_restore(needs, sandbox, tmp_path):
    needs("nginx", "openssl")
    inside, outside, plain = free_port(), free_port(), free_port()
    url = f"https://127.0.0.1:{outside}"
    environment = os.environ | QUIET

    @contextmanager
    def site(command, variables, stop):
        log = tmp_path / "up.log"
        command = [*command, "--port", str(inside), "--workers", "0"]
        with log.open("w") as out, subprocess.Popen(command, env=variables, stdout=out, stderr=out) as up:
            try:
                wait_for(lambda: "Ctrl-C" in log.read_text() or up.poll() is not None, "the site")
                yield log.read_text()
            finally:
                up.send_signal(stop)
        assert up.returncode == 0, log.read_text()

    def send(address):
        with httpx.Client(verify=trusting, trust_env=False, timeout=60, follow_redirects=True) as browser:
            browser.get(address)
            form = {"csrfmiddlewaretoken": browser.cookies["csrftoken"], "name": "ada", "password": PASSWORD}
            browser.post(address, data=form, headers={"Origin": url})
            return browser.get(f"{url}/organise/status").url.path

    # `.ci/run` installs the arena as the first example does.
    _, *steps = examples(PAGE, "sh")
    script = "".join(step.text for step in steps)
    script = script.replace("https://arena.example", url).replace("$HOME", str(tmp_path))
    reached, as_service = [], (*service(url, tmp_path), signal.SIGTERM)
    with tls_proxy(tmp_path, inside, outside, plain) as trusting, ExitStack() as running:
        for line in script.splitlines():
            program, *arguments = shlex.split(line)
            if program == "export":
                running.close()
                environment |= dict(argument.split("=") for argument in arguments)
            elif line == "arena up":
                how = ([*ARENA, *arguments], environment, signal.SIGINT) if reached else as_service
                link = re.search(r"https://\S+/link/\S+", running.enter_context(site(*how)))
                reached.append((bool(link), send(link[0] if link else f"{url}/login")))
            else:
                subprocess.run([*ARENA, *arguments], env=environment, cwd=tmp_path, check=True)
        redirect = httpx.get(f"http://127.0.0.1:{plain}/bots", trust_env=False)
        del environment["ARENA_URL"]
        account = subprocess.check_output([*ARENA, "user", "ada", "--json"], env=environment)
    run_the_nightly_backup(tmp_path)

    assert len(list(tmp_path.glob("site-20*.zip"))) == 1
    assert redirect.headers["Location"] == f"{url}/bots"
    assert json.loads(account)["link"].startswith(url)
    assert reached == [(True, "/organise/status"), (False, "/organise/status")]
    assert (tmp_path / "arena-restored/arena.sqlite3").exists()
