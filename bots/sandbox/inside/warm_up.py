"""Does once, in the template, the work that every seat would otherwise repeat."""

import pickle
from importlib import import_module
from random import Random

import numpy

from engines.registry import all_games

_COMMON_IMPORTS = "collections copy dataclasses functools heapq itertools math numpy.random pathlib typing"
_GAMES = 20


def warm_up() -> None:
    for name in _COMMON_IMPORTS.split():
        import_module(name)
    # OpenBLAS reserves its buffer on first use, and exits if the memory limit refuses it then.
    numpy.ones((256, 256)) @ numpy.ones((256, 256))
    # These throwaway games fill the engines' caches. Their seed is no game's.
    rng = Random(0)
    for game in all_games().values():
        for _ in range(_GAMES):
            state = game.setup(rng, rng.choice(game.table_sizes), "")
            while not state.is_over:
                pickle.loads(pickle.dumps(game.view(state)))
                state = state.apply(rng.choice(state.legal_actions()))
