"""The network. It predicts how many more cows than the opponent the player to act will still score."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engines.run import CELLS
from engines.run.batch import Batch
from engines.run.encoding import PLANES

Array = NDArray[np.float32]
Weights = dict[str, Array]
# A network is any function that takes rows of features and returns one number for each row.
Network = Callable[[Array], Array]

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
HIDDEN_UNITS = 64

ROWS = [cell.row - 1 for cell in CELLS]
COLUMNS = [cell.column for cell in CELLS]
IS_BROWN = PLANES.index("I am brown")


def features(batch: Batch) -> Array:
    """Returns a row of inputs for each position. Brown's board is turned round to look like White's."""
    planes = batch.observe()
    pieces = planes[:, :4, ROWS, COLUMNS]
    numbers = planes[:, 4:, 0, 0]
    pieces = np.where(planes[:, IS_BROWN, :1, :1] > 0, pieces[:, :, ::-1], pieces)
    return np.concatenate([pieces.reshape(len(planes), -1), numbers], axis=1)


INPUTS = features(Batch.start(1)).shape[1]


def new_weights(rng: np.random.Generator) -> Weights:
    shapes = {
        "hidden": (INPUTS, HIDDEN_UNITS),
        "bias": (HIDDEN_UNITS,),
        "output": (HIDDEN_UNITS,),
        "direct": (INPUTS,),
    }
    return {name: 0.05 * rng.standard_normal(shape, dtype=np.float32) for name, shape in shapes.items()}


def saved_arrays() -> Weights:
    """Reads what train.py has saved, and checks that it fits the network in this file."""
    with np.load(WEIGHTS_FILE) as file:
        saved = dict(file)
    for name, values in new_weights(np.random.default_rng(0)).items():
        if name not in saved or saved[name].shape != values.shape:
            raise ValueError(
                f"{WEIGHTS_FILE.name} was trained for a network of another shape. "
                f"Undo your change to network.py, or delete {WEIGHTS_FILE.name} and train again."
            )
    return saved


def hidden_layer(weights: Weights, inputs: Array) -> Array:
    layer: Array = np.maximum(0, inputs @ weights["hidden"] + weights["bias"])
    return layer


def predict(weights: Weights, inputs: Array) -> Array:
    return hidden_layer(weights, inputs) @ weights["output"] + inputs @ weights["direct"]


def sign(batch: Batch) -> Array:
    """Returns 1 for each game where White acts next, -1 where Brown does, and 0 if the game is over."""
    signs: Array = ((1 - 2 * batch.player) * ~batch.is_over).astype(np.float32)
    return signs


def white_lead(batch: Batch) -> Array:
    return (batch.scores[:, 0] - batch.scores[:, 1]).astype(np.float32)


def final_lead(network: Network, batch: Batch) -> Array:
    """Predicts by how many cows White will lead at the end of each game."""
    return white_lead(batch) + sign(batch) * network(features(batch))
