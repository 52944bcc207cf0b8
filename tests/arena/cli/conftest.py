import json
import os
import subprocess

import pytest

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
