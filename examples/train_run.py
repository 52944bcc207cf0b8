"""Teaches a small network Run by self-play, with NumPy alone: `python -m examples.train_run FOLDER`.

The network learns how many more cows than its opponent the player to act will yet score. It plays by
trying each action, and is then corrected towards what followed: TD(lambda), as in TD-Gammon.
"""

import argparse
import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engines.run.batch import Batch
from examples.learner import bot
from examples.learner.bot import Array, Weights, features, hidden_layer, predict

HIDDEN = 64
GAMES_A_ROUND = 64
EXPLORATION = 0.05
# How far a position is corrected by what really followed, and not by the network's next guess.
LAMBDA = 0.7
MINIBATCH = 128
LEARNING_RATE = 0.002


def new_weights(rng: np.random.Generator) -> Weights:
    inputs = features(Batch.start(1).observe()).shape[1]
    shapes = {"hidden": (inputs, HIDDEN), "bias": (HIDDEN,), "output": (HIDDEN,), "direct": (inputs,)}
    return {name: 0.05 * rng.standard_normal(shape, dtype=np.float32) for name, shape in shapes.items()}


def sign(batch: Batch) -> Array:
    """Turns a value for the player to act into one for white, and back. Nothing is to come after the end."""
    signs: Array = ((1 - 2 * batch.player) * ~batch.is_over).astype(np.float32)
    return signs


def white_lead(batch: Batch) -> Array:
    return (batch.scores[:, 0] - batch.scores[:, 1]).astype(np.float32)


def best_actions(weights: Weights, batch: Batch) -> tuple[NDArray[np.intp], Array]:
    """Each game's best action, and the final lead that white can then expect."""
    mask = batch.legal_mask()
    games, actions = np.nonzero(mask)
    results = batch.take(games).step(actions)
    leads = white_lead(results) + sign(results) * predict(weights, features(results.observe()))
    table = np.full(mask.shape, -np.inf, dtype=np.float32)
    table[games, actions] = sign(batch)[games] * leads
    return table.argmax(axis=1), sign(batch) * table.max(axis=1)


def self_play(weights: Weights, rng: np.random.Generator) -> tuple[Array, Array]:
    """The positions of some games, and what the network should have said of each."""
    batch, games = Batch.start(GAMES_A_ROUND), np.arange(GAMES_A_ROUND)
    leads = np.zeros(GAMES_A_ROUND, dtype=np.float32)
    steps = []
    while len(batch):
        actions, expected = best_actions(weights, batch)
        explores = rng.random(len(batch)) < EXPLORATION
        steps.append((games, batch, expected, explores))
        batch = batch.step(np.where(explores, batch.random_actions(rng), actions))
        leads[games] = white_lead(batch)
        games, batch = games[~batch.is_over], batch.take(~batch.is_over)

    inputs, targets = [], []
    for games, batch, expected, explores in reversed(steps):
        # What follows a random action says nothing about the position before it.
        leads[games] = expected + LAMBDA * ~explores * (leads[games] - expected)
        inputs.append(features(batch.observe()))
        targets.append(sign(batch) * (leads[games] - white_lead(batch)))
    return np.concatenate(inputs), np.concatenate(targets)


def gradients(weights: Weights, inputs: Array, targets: Array) -> Weights:
    """Of half the mean squared error."""
    hidden = hidden_layer(weights, inputs)
    errors = (predict(weights, inputs) - targets) / len(targets)
    blame = np.outer(errors, weights["output"]) * (hidden > 0)
    return {
        "hidden": inputs.T @ blame,
        "bias": blame.sum(axis=0),
        "output": errors @ hidden,
        "direct": errors @ inputs,
    }


def train(rounds: int, seed: int) -> Weights:
    rng = np.random.default_rng(seed)
    weights = new_weights(rng)
    # RMSProp: each weight's step is scaled by the recent size of its gradient.
    squares = {name: np.full_like(values, 1e-3) for name, values in weights.items()}
    for done in range(rounds):
        inputs, targets = self_play(weights, rng)
        if done % 20 == 0:
            error = np.abs(predict(weights, inputs) - targets).mean()
            print(f"Round {done + 1} of {rounds}: off by {error:.2f} cows on average", flush=True)
        rate = LEARNING_RATE * (1 - done / rounds)
        for chosen in np.array_split(rng.permutation(len(inputs)), len(inputs) // MINIBATCH):
            for name, gradient in gradients(weights, inputs[chosen], targets[chosen]).items():
                squares[name] += 0.01 * (gradient**2 - squares[name])
                weights[name] -= rate * gradient / np.sqrt(squares[name] + 1e-10)
    return weights


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write the bot")
    parser.add_argument("--rounds", type=int, default=200, help=f"of {GAMES_A_ROUND} games each")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(argv)
    if options.folder.exists():
        parser.error(f"{options.folder} exists already. Name a new folder.")
    weights = train(options.rounds, options.seed)
    options.folder.mkdir(parents=True)
    shutil.copy(bot.__file__, options.folder / "bot.py")
    np.savez(options.folder / "weights.npz", allow_pickle=False, **weights)
    print(f"Try it: arena play {options.folder} house:greedy --games 100")


if __name__ == "__main__":
    main()
