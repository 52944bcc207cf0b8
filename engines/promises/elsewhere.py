"""Plays one match again in other processes, since the order of a set of strings differs between them."""

import os
import subprocess
import sys
from itertools import islice, zip_longest
from random import Random

from engines.promises.rules import random_play
from engines.promises.trial import BrokenPromise, Promise
from engines.registry import find_game

_ACTIONS = 100


def check_other_processes(name: str) -> None:
    here = _transcript(name)
    for hash_seed in "12":
        environment = os.environ | {"PYTHONHASHSEED": hash_seed, "ARENA_GAMES": name}
        command = [sys.executable, "-P", "-m", __name__, name]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise BrokenPromise(Promise.RUNS, f"The engine failed in another process: {done.stderr[-1000:]}")
        for mine, theirs in zip_longest(here, done.stdout.splitlines()[-len(here) :]):
            if mine != theirs:
                raise BrokenPromise(
                    Promise.REPEATS, f"With the same seed, another process had {theirs}", mine
                )


def _transcript(name: str) -> list[str]:
    game, rng = find_game(name), Random(0)
    states = islice(random_play(game.setup(rng, *game.tables[-1]), rng), _ACTIONS)
    return [ascii((str(state), [*map(str, state.legal_actions())])) for state in states]


if __name__ == "__main__":
    print(*_transcript(sys.argv[1]), sep="\n")
