"""Plays Run by searching with a network. Run train.py to train the network."""

import numpy as np
from network import WEIGHTS_FILE, Array, new_weights, predict, saved_arrays
from search import Search

from bots.api import Bot
from engines.run import Action, Run

# The search leaves this many seconds on the clock, because it cannot stop in the middle of a batch.
RESERVE_SECONDS = 0.15


class Learner(Bot):
    game = "run"
    # This limit saves memory when the clock is long. With 1, the bot looks only one action ahead.
    most_batches = 200

    def __init__(self) -> None:
        if WEIGHTS_FILE.exists():
            self.weights = saved_arrays()
        else:
            print("The network is not trained yet, so this bot plays badly. Run train.py in its folder.")
            self.weights = new_weights(np.random.default_rng(0))

    def network(self, inputs: Array) -> Array:
        return predict(self.weights, inputs)

    def choose(self, state: Run) -> Action:
        spare = self.time_left - RESERVE_SECONDS
        stop_at = self.time_left - min(spare / 30 + self.increment, spare / 2)
        search = Search(self.network, state)
        search.grow()
        for _ in range(self.most_batches - 1):
            if len(search.root.children) == 1 or self.time_left <= stop_at or not search.grow():
                break
        self.chart("expected lead", search.root.value * (1 - 2 * state.player))
        return search.best_action()
