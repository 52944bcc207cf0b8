"""Measures what a sandboxed game and a bot's start cost, beside release 0.2, PettingZoo and Kaggle.

Each figure is the median of seven rounds on one core, taken in turn. PettingZoo and Kaggle's ConnectX play
another game, in one process with no sandbox, so this compares only actions a second in random play. A model's
time includes its first prediction.

Half of a random game goes to starting and ending its two bots. Most of that is the kernel copying the pages
that Python writes to as it counts references, and copying them beforehand with MADV_POPULATE_WRITE was no
cheaper. Reusing a bot's process would save that time, but would let a bot carry notes from one game to the
next.
"""

import operator
import os
import statistics
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from random import Random

from bots.bundle import Bundle
from bots.cache import BundleCache
from bots.house import house_bundle
from bots.libraries import find_library
from bots.limits import Limits
from bots.sandbox.bot_process import BotProcess
from bots.sandbox.selftest import proven_launcher
from engines.run import GAME
from tests.sources import bot_source
from tests.trained_bots import BY_LIBRARY
from tournaments.play.deals import deal
from tournaments.play.referee import play

ROUNDS = 7
CHECKOUT = Path(__file__).parents[1]
# The Makefile installs these peers apart, since their requirements clash with ours.
PEERS = CHECKOUT / ".venv/peers"
# With this many hidden units, a model takes 1 MiB.
HIDDEN = 425
LIMITS = Limits(native_code=False)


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


def connect_x():
    sys.path.append(str(PEERS / "kaggle"))
    from kaggle_environments import make

    environment = make("connectx")
    return lambda: len(environment.run(["random", "random"])) - 1


def sandboxed_rate(release):
    """Each measurement has a new process, since the layout of its memory moves the result a little."""
    command = [sys.executable, "-P", CHECKOUT / "benchmarks/quick_games.py", bot_source()]
    environment = os.environ | {"PYTHONPATH": str(release)}
    return float(subprocess.check_output(command, env=environment))


def compare_games():
    peers = {
        "Release 0.2": partial(sandboxed_rate, PEERS / "release-0.2"),
        "PettingZoo's Connect Four": partial(per_second, connect_four()),
        "Kaggle's ConnectX": partial(per_second, connect_x()),
    }
    # In turns, so that a change in the machine's load falls on all alike.
    rounds = [[sandboxed_rate(CHECKOUT), *(rate() for rate in peers.values())] for _ in range(ROUNDS)]
    ours, *theirs = zip(*rounds, strict=True)
    print(f"{'Sandboxed Run, one core':30} {statistics.median(ours):8,.0f} actions/s")
    for name, rates in zip(peers, theirs, strict=True):
        ratio = statistics.median(map(operator.truediv, ours, rates))
        print(f"{name:30} {statistics.median(rates):8,.0f} actions/s  ours is {ratio:.2f} times that")


def compare_starts(launcher, bundles):
    def seat(folder, libraries):
        with closing(BotProcess(launcher, folder, LIMITS, game="run", libraries=libraries)) as started:
            return bool(started.await_ready())

    bots = {
        "A random bot": (Bundle({"random.py": bot_source().encode()}), []),
        "house:master": (house_bundle("run", "master"), []),
    }
    for name in filter(find_library, ("onnxruntime", "torch")):
        files = BY_LIBRARY[name](HIDDEN)
        bots[f"{len(files['model']) / 2**20:.1f} MiB model, {name}"] = Bundle(files), [name]
    works = {
        name: partial(seat, bundles.add(bundle), libraries) for name, (bundle, libraries) in bots.items()
    }
    works["python -c 'import numpy'"] = lambda: not subprocess.call([sys.executable, "-c", "import numpy"])
    print("To start, load and end:")
    for name, work in works.items():
        started = time.perf_counter()
        work()
        first, rate = time.perf_counter() - started, statistics.median(per_second(work) for _ in range(3))
        print(f"{name:30} {1000 / rate:8.1f} ms, and {first:.1f} s the first time")


def main():
    with on_one_core(), closing(BundleCache()) as bundles:
        compare_games()
        with closing(launcher := proven_launcher(LIMITS)[0]):
            compare_starts(launcher, bundles)
            folders = [bundles.add(house_bundle("run", "random"))] * 2
            replays = [play(deal(GAME, str(seed)), folders, launcher, LIMITS).replay for seed in range(300)]
    print(f"{'The largest stored replay':30} {max(len(replay.pack()) for replay in replays):8} bytes")


if __name__ == "__main__":
    main()
