"""Trains the network by self-play. Stop it with Ctrl-C at any time, and run it again to carry on.

The network plays by trying each action, and is then corrected towards what followed. This is TD(lambda),
as in TD-Gammon.
"""

import argparse
import os
from functools import partial

# These matrices are so small that more threads only get in each other's way.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
from network import (
    WEIGHTS_FILE,
    Array,
    Network,
    Weights,
    features,
    final_lead,
    hidden_layer,
    new_weights,
    predict,
    saved_arrays,
    sign,
    white_lead,
)
from numpy.typing import NDArray

from engines.run.batch import Batch

GAMES_A_ROUND = 64
EXPLORATION = 0.05
# With 1, the network learns only from a game's final result. With 0, it learns only from its next guess.
LAMBDA = 0.7
MINIBATCH = 128
LEARNING_RATE = 0.002


def best_actions(network: Network, batch: Batch) -> tuple[NDArray[np.intp], Array]:
    """Returns each game's best action, and the final lead that White can then expect."""
    mask = batch.legal_mask()
    games, actions = np.nonzero(mask)
    table = np.full(mask.shape, -np.inf, dtype=np.float32)
    table[games, actions] = sign(batch)[games] * final_lead(network, batch.take(games).step(actions))
    return table.argmax(axis=1), sign(batch) * table.max(axis=1)


def self_play(network: Network, rng: np.random.Generator) -> tuple[Array, Array]:
    """Plays some games. Returns each position's features, and what the network should have predicted."""
    batch, games = Batch.start(GAMES_A_ROUND), np.arange(GAMES_A_ROUND)
    leads = np.zeros(GAMES_A_ROUND, dtype=np.float32)
    steps = []
    while len(batch):
        actions, expected = best_actions(network, batch)
        explores = rng.random(len(batch)) < EXPLORATION
        steps.append((games, batch, expected, explores))
        batch = batch.step(np.where(explores, batch.random_actions(rng), actions))
        leads[games] = white_lead(batch)
        games, batch = games[~batch.is_over], batch.take(~batch.is_over)

    inputs, targets = [], []
    for games, batch, expected, explores in reversed(steps):
        # What follows a random action says nothing about the position before it.
        leads[games] = expected + LAMBDA * ~explores * (leads[games] - expected)
        inputs.append(features(batch))
        targets.append(sign(batch) * (leads[games] - white_lead(batch)))
    return np.concatenate(inputs), np.concatenate(targets)


def gradients(weights: Weights, inputs: Array, targets: Array) -> Weights:
    """Returns the slope of half the mean squared error, for each weight."""
    hidden = hidden_layer(weights, inputs)
    errors = (predict(weights, inputs) - targets) / len(targets)
    blame = np.outer(errors, weights["output"]) * (hidden > 0)
    return {
        "hidden": inputs.T @ blame,
        "bias": blame.sum(axis=0),
        "output": errors @ hidden,
        "direct": errors @ inputs,
    }


def learn(arrays: Weights, rate: float, rng: np.random.Generator) -> float:
    """Plays one round and corrects the weights. Returns the network's mean error before that, in cows."""
    inputs, targets = self_play(partial(predict, arrays), rng)
    error = float(np.abs(predict(arrays, inputs) - targets).mean())
    for chosen in np.array_split(rng.permutation(len(inputs)), 1 + len(inputs) // MINIBATCH):
        for name, gradient in gradients(arrays, inputs[chosen], targets[chosen]).items():
            # This is RMSProp: each weight's step is scaled by the recent size of its gradient.
            squares = arrays.setdefault(f"{name}_squares", np.full_like(gradient, 1e-3))
            squares += 0.01 * (gradient**2 - squares)
            arrays[name] -= rate * gradient / np.sqrt(squares + 1e-10)
    return error


def save(arrays: Weights, rounds: int) -> None:
    # The file is replaced in one step, so Ctrl-C cannot leave half of it. Uploads leave hidden files out.
    unfinished = WEIGHTS_FILE.with_name(".unfinished.npz")
    np.savez(unfinished, allow_pickle=False, rounds=rounds, **arrays)
    unfinished.replace(WEIGHTS_FILE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=200, help="the round to train up to (default: 200)")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.rounds < 1 or options.seed < 0:
        parser.error("--rounds must be 1 or more, and --seed 0 or more.")
    try:
        arrays = saved_arrays() if WEIGHTS_FILE.exists() else new_weights(np.random.default_rng(options.seed))
    except ValueError as error:
        raise SystemExit(error) from None
    done = int(arrays.pop("rounds", 0))
    while done < options.rounds:
        # Each round has its own seed, so a run that was stopped ends with the same weights as any other.
        rng = np.random.default_rng([options.seed, done + 1])
        miss = learn(arrays, LEARNING_RATE * (1 - done / options.rounds), rng)
        done += 1
        save(arrays, done)
        print(f"Round {done} of {options.rounds}: off by {miss:.2f} cows on average", flush=True)
    print(f"{WEIGHTS_FILE} is trained up to round {done}. To train it further, add --rounds {2 * done}")


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        raise SystemExit("\nStopped. Every finished round is saved. Run this again to carry on.") from None
