"""Does once, in the template, the work that every seat would otherwise repeat."""

import os
import pickle
import sys
import tempfile
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from random import Random

from bots.charts import Notepad
from bots.sandbox import wire
from bots.sandbox.inside.explain import PACKAGE
from bots.sandbox.inside.finder import game_of
from bots.sandbox.inside.runner import load_bot
from engines.protocol import Game, State

_COMMON_IMPORTS = "collections copy dataclasses functools heapq itertools math pathlib typing"
_MATCHES = 20
_MOST_ACTIONS = 1000
_MOST_SECONDS = 0.25
_REHEARSALS = 30
_STAND_IN = """
from bots.api import Bot

class StandIn(Bot):
    game = {game!r}

    def choose(self, state):
        return state.legal_actions()[0]
"""


def _rehearse_loading(game: str) -> None:
    """Python tunes code as it runs it, and a page that a seat writes to is a page that it must copy."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "stand_in.py").write_text(_STAND_IN.format(game=game))
        for _ in range(_REHEARSALS):
            wire.encode(wire.READY, game_of(type(load_bot(folder, 0, 0, [], float, 0.0, Notepad()))))
            del sys.modules[PACKAGE], sys.modules["stand_in"]
            del sys.path[0], sys.path_hooks[0], sys.path_importer_cache[folder]
        os.chdir("/")


def _rehearse_playing(game: Game[State]) -> None:
    """These throwaway matches fill the engine's caches. Their seed is no real match's."""
    rng, deadline = Random(0), time.process_time() + _MOST_SECONDS
    for _ in range(_MATCHES):
        state = game.setup(rng, rng.choice(game.table_sizes), "")
        for _ in range(_MOST_ACTIONS):
            if time.process_time() > deadline:
                return
            if state.is_over:
                break
            pickle.loads(pickle.dumps(game.view_for(state, state.player)))
            state = state.apply(state.action(str(rng.choice(state.legal_actions()))))


def warm_up(game: Game[State]) -> None:
    for name in _COMMON_IMPORTS.split():
        import_module(name)
    with suppress(OSError):  # Without a temporary folder, seats only start a little slower.
        _rehearse_loading(game.name)
    with suppress(Exception):  # A fault in the engine is named when the referee meets it.
        _rehearse_playing(game)
