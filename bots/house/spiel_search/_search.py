"""OpenSpiel's Monte Carlo tree search, at a size that suits the game."""

from math import log
from random import Random

import pyspiel

from engines.spiel import Position
from engines.spiel.catalogue import load

_LARGEST = 1000
# A full search would take minutes for one match of these games, so their largest has this many simulations.
_LARGEST_IF_SLOW = {
    "backgammon": 300,
    "chess": 100,
    "chinese_checkers": 100,
    "crazyhouse": 100,
    "go": 100,
    "hive": 30,
    "lines_of_action": 300,
    "mnk": 100,
    "shogi": 50,
    "xiangqi": 100,
    "yacht": 300,
}
_MEMORY_MIB = 100


def simulations_for(name: str, size: int) -> int:
    """In a slow game every size shrinks, so that the sizes still differ by equal factors."""
    return round(float(_LARGEST_IF_SLOW.get(name, _LARGEST) ** log(size, _LARGEST)))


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
