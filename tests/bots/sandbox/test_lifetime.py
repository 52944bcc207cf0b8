import subprocess
import sys

import pytest

from tests.live import is_running, wait_for
from tests.sources import bot_source

REFEREE = """
import sys
from pathlib import Path
from bots.limits import Clock, Limits
from bots.sandbox.confined import ConfinedLauncher
from bots.sandbox.portable import PortableLauncher
from bots.sandbox.bot_process import BotProcess
from engines.run import Run

limits = Limits(Clock(30, 0))
launcher = (ConfinedLauncher if sys.argv[2] == "confined" else PortableLauncher)(limits.memory_bytes)
seat = BotProcess(launcher, Path(sys.argv[1]), limits, game="run")
seat.await_ready()
print(seat.log.entries()[0][1], flush=True)
seat.choose(Run.start(), [])
"""
SAYS_WHO = "import os; print(os.getpid(), os.getppid())"


def test_seats_are_gone_when_the_game_ends(play):
    record = play(bot_source(top=SAYS_WHO), bot_source(top=SAYS_WHO))

    pids = {record.printed(seat).split()[0] for seat in (0, 1)}
    assert len(pids) == 2
    assert not any(map(is_running, pids))


@pytest.mark.parametrize("kind", ["confined", "portable"])
def test_a_spinning_seat_dies_with_its_killed_referee(sandbox, tmp_path, kind):
    spin = "import time\nwhile time.process_time() < 30: pass"
    (tmp_path / "mine.py").write_text(bot_source(spin, top=SAYS_WHO))
    with subprocess.Popen(
        [sys.executable, "-c", REFEREE, tmp_path, kind], stdout=subprocess.PIPE, text=True
    ) as referee:
        family = referee.stdout.readline().split()
        were_running = [is_running(pid) for pid in family]
        referee.kill()

    assert were_running == [True, True]
    wait_for(lambda: not any(map(is_running, family)), "the seat and its template to end", 20)
