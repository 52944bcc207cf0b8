"""What a sandboxed game costs, beside PettingZoo's Connect Four and the start of an interpreter."""

import os
import statistics
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from functools import partial
from random import Random

from bots.cache import BundleCache
from bots.house import house_bundle
from bots.intake import read_upload
from bots.limits import Limits
from bots.sandbox.bot_process import BotProcess
from bots.sandbox.selftest import proven_launcher
from engines.run import GAME
from tests.sources import bot_source
from tournaments.play.deals import deal
from tournaments.play.referee import play

ROUNDS = 7
COUNT_FAULTS = "\nimport resource\nprint(resource.getrusage(resource.RUSAGE_SELF).ru_minflt)\n"


@contextmanager
def on_one_core():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def per_second(work, seconds=1.0):
    """`work` returns how much it did."""
    done, started = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - started) < seconds:
        done += work()
    return done / elapsed


def connect_four():
    from pettingzoo.classic import connect_four_v3

    environment, rng = connect_four_v3.env(), Random(0)

    def game():
        environment.reset()
        actions = 0
        for _ in environment.agent_iter():
            observation, _, is_over, _, _ = environment.last()
            environment.step(None if is_over else int(rng.choice(observation["action_mask"].nonzero()[0])))
            actions += not is_over
        return actions

    return game


def main():
    limits, rng, sizes = Limits(), Random(0), []
    with on_one_core(), closing(BundleCache()) as bundles:
        launcher, result = proven_launcher(limits)
        if not result.passed:
            sys.exit(result.problem)
        folder = bundles.add(read_upload("random.py", bot_source().encode()))

        def game():
            replay = play(deal(GAME, str(rng.random())), [folder, folder], launcher, limits).replay
            sizes.append(replay)
            return len(replay.actions) - replay.opening

        def seat(folder=folder):
            with closing(BotProcess(launcher, folder, limits, game="run")) as started:
                return bool(started.await_ready())

        def interpreter():
            return subprocess.run([sys.executable, "-c", "import numpy"]).returncode == 0

        # In turns, so that a change in the machine's load falls on all alike.
        works = (
            game,
            connect_four(),
            seat,
            partial(seat, bundles.add(house_bundle("run", "master"))),
            interpreter,
        )
        rounds = [[per_second(work) for work in works] for _ in range(ROUNDS)]
        counting = bundles.add(read_upload("count.py", (bot_source() + COUNT_FAULTS).encode()))
        for _ in range(2):
            with closing(BotProcess(launcher, counting, limits, game="run")) as started:
                started.await_ready()
        faults = started.log.text().strip()
        launcher.close()
    ours, theirs, seats, masters, starts = map(statistics.median, zip(*rounds, strict=True))
    print(f"Sandboxed Run, one core        {ours:8,.0f} actions/s")
    print(f"PettingZoo's Connect Four      {theirs:8,.0f} actions/s  ours is {ours / theirs:.2f} times that")
    print(f"A seat: start, load and end    {1000 / seats:8.2f} ms         {faults} page faults to load")
    print(f"A seat of house:master         {1000 / masters:8.2f} ms")
    print(f"python -c 'import numpy'       {1000 / starts:8.2f} ms         {seats / starts:.1f} times a seat")
    print(f"The largest stored replay      {max(len(replay.pack()) for replay in sizes):8} bytes")


if __name__ == "__main__":
    main()
