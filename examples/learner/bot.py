"""Plays Run with a network that `train_run.py` has trained. It copies this file beside the weights."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bots.api import Bot
from engines.run import CELLS, Action, Run
from engines.run.encoding import observe

Array = NDArray[np.float32]
Weights = dict[str, Array]

ROWS = [cell.row - 1 for cell in CELLS]
COLUMNS = [cell.column for cell in CELLS]
IS_BROWN = 10


def features(planes: Array) -> Array:
    """The network's input for many observations. Brown's board is turned round, so both learn as one."""
    pieces = planes[:, :4, ROWS, COLUMNS]
    numbers = planes[:, 4:, 0, 0]
    pieces = np.where(planes[:, IS_BROWN, :1, :1] > 0, pieces[:, :, ::-1], pieces)
    return np.concatenate([pieces.reshape(len(planes), -1), numbers], axis=1)


def hidden_layer(weights: Weights, inputs: Array) -> Array:
    layer: Array = np.maximum(0, inputs @ weights["hidden"] + weights["bias"])
    return layer


def predict(weights: Weights, inputs: Array) -> Array:
    """By how many cows the player to act will outscore the other from here on."""
    return hidden_layer(weights, inputs) @ weights["output"] + inputs @ weights["direct"]


class Learner(Bot):
    """Takes the action whose result its network likes best."""

    game = "run"

    def __init__(self) -> None:
        self.weights = dict(np.load(Path(__file__).with_name("weights.npz")))

    def choose(self, state: Run) -> Action:
        actions = state.legal_actions()
        results = [state.apply(action) for action in actions]
        futures = predict(self.weights, features(np.stack([observe(result) for result in results])))

        def final_lead(number: int) -> float:
            result = results[number]
            sign = 0 if result.is_over else 1 if result.player == self.seat else -1
            return result.scores[self.seat] - result.scores[1 - self.seat] + sign * float(futures[number])

        return actions[max(range(len(actions)), key=final_lead)]
