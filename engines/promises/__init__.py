"""Holds a game to the promises of `engines.protocol`, by seeded random play. It serves `arena game check`."""

import time
from collections.abc import Iterator
from itertools import count
from random import Random

from engines.promises import leaks, rules
from engines.promises.trial import BrokenPromise, Trial
from engines.protocol import Game, State, Table

__all__ = ["BrokenPromise", "check_promises"]

_MOST_MATCHES = 40
# These many positions of a match are looked at closely, besides the first two and the last.
_SAMPLES = 6


def check_promises(game: Game[State], cpu_seconds: float = 4) -> Trial:
    """Raises `BrokenPromise`. However slow the game is, it plays one match at each table."""
    trial = Trial(game)
    with trial.blaming_the_engine():
        for table in _tables(game, time.process_time() + cpu_seconds):
            states = rules.play_match(trial, table, seed=trial.matches)
            middle = Random(trial.matches).sample(states, min(_SAMPLES, len(states)))
            for state in dict.fromkeys([*states[:2], *middle, states[-1]]):
                trial.position = state
                rules.check_position(trial, state, table.players)
                leaks.check_position(trial, state, table.players)
            if trial.matches < len(game.tables):
                leaks.check_seeds(trial, table)
            trial.matches += 1
        leaks.check_viewers(trial)
    return trial


def _tables(game: Game[State], deadline: float) -> Iterator[Table]:
    for done in count(0, len(game.tables)):
        if done and (done >= _MOST_MATCHES or time.process_time() > deadline):
            return
        yield from game.tables
