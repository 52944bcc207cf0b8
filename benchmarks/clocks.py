"""Tests whether a busy machine makes a careful bot lose on time.

It plays 200 games at 0.2 seconds a game plus 0.002 for each action, beside four busy processes for each core.
The bots spend 80% of their remaining time on every action.
"""

import subprocess
import sys
from contextlib import ExitStack, closing
from typing import NamedTuple

from bots.bundle import Bundle
from bots.cache import BundleCache
from bots.limits import Clock, Limits
from bots.sandbox.selftest import proven_launcher
from engines.run import GAME
from tournaments.play.cores import usable_cores
from tournaments.play.deals import deal
from tournaments.play.local import Referees, Task

LIMITS = Limits(Clock(0.2, 0.002))

# The hardest way to use most of a clock: it soon has only half a millisecond to spare at every action.
SPENDER = b"""
from bots.api import Bot

class Spender(Bot):
    game = "run"

    def choose(self, state):
        stop = 0.2 * self.time_left
        while self.time_left > stop:
            pass
        return self.rng.choice(state.legal_actions())
"""
# It ends by itself when the benchmark does, or after half an hour.
BUSY = """
import os, time
parent = os.getppid()
while os.getppid() == parent and time.process_time() < 1800:
    pass
"""


class Games(NamedTuple):
    timeouts: int
    # Of all the time that the seats were given.
    share_used: float


def timeouts_under_load(games: int) -> Games:
    with ExitStack() as stack:
        launcher = stack.enter_context(closing(proven_launcher(LIMITS)[0]))
        folder = stack.enter_context(closing(BundleCache())).add(Bundle({"spender.py": SPENDER}))
        for _ in range(4 * usable_cores()):
            stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", BUSY])).kill)
        tasks = [Task(deal(GAME, str(number)), [folder] * 2) for number in range(games)]
        with closing(Referees(launcher, LIMITS, usable_cores())) as referees:
            records = list(referees.play(tasks))
    actions = sum(len(record.replay.actions) - record.replay.opening for record in records)
    given = 2 * games * LIMITS.clock.base + actions * LIMITS.clock.increment
    used = sum(sum(record.cpu_seconds) for record in records)
    return Games(sum(record.fault is not None for record in records), used / given)


def main() -> None:
    games = timeouts_under_load(200)
    print(f"200 games at {LIMITS.clock} beside four busy processes a core:")
    print(f"{games.timeouts} timeouts, with {games.share_used:.0%} of the clock used")


if __name__ == "__main__":
    main()
