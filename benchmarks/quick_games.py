"""Prints the actions a second of sandboxed games between copies of a bot. It runs under release 0.2 too."""

import sys
import time
from contextlib import closing
from itertools import count

from bots.bundle import Bundle
from bots.cache import BundleCache
from bots.limits import Limits
from bots.sandbox.selftest import proven_launcher
from engines.run import GAME
from tournaments.play.deals import deal
from tournaments.play.referee import play

launcher, result = proven_launcher(Limits())
with closing(launcher), closing(BundleCache()) as bundles:
    if not result.passed:
        sys.exit(result.problem)
    folders = [bundles.add(Bundle({"random.py": sys.argv[1].encode()}))] * 2
    replays = (play(deal(GAME, str(number)), folders, launcher, Limits()).replay for number in count())
    next(replays)
    actions, started = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - started) < 1:
        actions += len((replay := next(replays)).actions) - replay.opening
    print(actions / elapsed)
