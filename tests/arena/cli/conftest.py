import json
import os
import shlex
import subprocess

import pytest
from click.testing import CliRunner

from arena.cli import main
from tests.live import ARENA
from tests.sources import bot_source


@pytest.fixture
def arena(tmp_path):
    """Runs the real command in a folder that holds run.py and stacks.py, and checks its exit status."""
    (tmp_path / "run.py").write_text(bot_source())
    (tmp_path / "stacks.py").write_text(bot_source(game="multistacks"))

    def run(line, status=0, typed="", **environment):
        command = [*ARENA, *line.split()]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | environment, input=typed, capture_output=True, text=True
        )
        assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stdout + done.stderr
        return json.loads(done.stdout) if "--json" in line else done.stdout + done.stderr

    return run


@pytest.fixture
def call(arena, borrowed_sandbox, tmp_path, monkeypatch):
    """As `arena`, but much faster: in this process, on one core, and in the sandbox that is running."""
    monkeypatch.setattr("arena.cli.session.proven_launcher", lambda *_, **__: borrowed_sandbox)
    monkeypatch.setattr("arena.cli.session.usable_cores", lambda: 1)
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        done = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
        assert done.exit_code == status, done.output
        return json.loads(done.stdout) if "--json" in line and done.stdout else done.output

    return run
