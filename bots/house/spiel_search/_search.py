"""OpenSpiel's Monte Carlo tree search, at a size that suits the game."""

from functools import cache
from math import log10
from random import Random

import pyspiel

from engines.spiel import Position
from engines.spiel.catalogue import load

# A simulation costs about as much as the actions that it lists on its way. The largest search lists this many.
_MOST_LISTED = 1_000_000
_LARGEST = 1000
_SMALLEST = 2
_SAMPLES = 3
_MEMORY_MIB = 100


@cache
def _listed_in_a_match(name: str) -> float:
    rng, listed = Random(0), 0
    for _ in range(_SAMPLES):
        state = load(name).new_initial_state()
        while not state.is_terminal():
            listed += len(actions := state.legal_actions())
            state.apply_action(rng.choice(actions))
    return listed / _SAMPLES


def simulations_for(name: str, size: int) -> int:
    """In a long game every size shrinks, and each stays the same factor above the one before."""
    largest = min(_LARGEST, _MOST_LISTED / _listed_in_a_match(name))
    return max(_SMALLEST, round(float(largest ** (log10(size) / log10(_LARGEST)))))


def search(position: Position, size: int, rng: Random) -> str:
    if len(actions := position.legal_actions()) == 1:
        return actions[0]
    game = load(position.name)
    bot = pyspiel.MCTSBot(
        game,
        pyspiel.RandomRolloutEvaluator(n_rollouts=1, seed=rng.getrandbits(31)),
        uct_c=game.max_utility() - game.min_utility(),
        max_simulations=simulations_for(position.name, size),
        max_memory_mb=_MEMORY_MIB,
        solve=True,
        seed=rng.getrandbits(31),
        verbose=False,
    )
    return position.action_for(bot.step(position.spiel()))
