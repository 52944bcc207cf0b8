"""Stands in for the manual's commands that would not end, or would change this machine."""

import os
import signal
import subprocess
import sys
from importlib.metadata import metadata
from pathlib import Path

from tests.live import ARENA, free_port, is_healthy, wait_for
from tests.plugins import CHECKOUT, install_package


def up(*options):
    """Starts the site on loopback, and stops it as soon as it answers."""
    port = free_port()
    with subprocess.Popen(
        [*ARENA, "up", *options, "--host", "127.0.0.1", "--port", str(port), "--workers", "0"]
    ) as site:
        try:
            wait_for(lambda: site.poll() is not None or is_healthy(f"http://127.0.0.1:{port}"), "the site")
            assert site.poll() is None
        finally:
            site.send_signal(signal.SIGINT)


def pip(verb, *arguments):
    """Installs a package that the page has made. The tests' environment must have any other already."""
    assert verb == "install"
    for wanted in (argument for argument in arguments if argument != "--editable"):
        if wanted.startswith("./"):
            installed = install_package(wanted, Path("installed"))
            (installed / Path(wanted).name).rename("installed copy")
            (installed / Path(wanted).name).symlink_to(Path(wanted, Path(wanted).name).resolve())
        elif wanted.startswith(".["):
            assert wanted.strip(".[]") in metadata("bot-arena").get_all("Provides-Extra")
        else:
            assert metadata(wanted)


def make(target, *variables):
    """Has make say what it would run. A site is then started, but the tests do not run themselves."""
    command = ["make", "--dry-run", "--no-print-directory", "--directory", CHECKOUT, target, *variables]
    last = subprocess.check_output(command, text=True).splitlines()[-1]
    if target == "run":
        up(*last.partition("arena up")[2].split())


def docker(program, verb, *arguments):
    """No container can run here. Compose reads the options and the settings, and must know the service."""
    assert program == "compose"
    compose = ["docker-compose", "--file", CHECKOUT / "docker-compose.yml", "--project-directory", os.curdir]
    subprocess.run([*compose, verb, "--help", *arguments], check=True, stdout=subprocess.DEVNULL)
    services = subprocess.check_output([*compose, "config", "--services"], text=True).split()
    service = next(argument for argument in arguments if not argument.startswith("--"))
    assert service.partition("=")[0] in services


if __name__ == "__main__":
    {"up": up, "pip": pip, "make": make, "docker": docker}[sys.argv[1]](*sys.argv[2:])
