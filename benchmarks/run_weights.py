"""Fits the Run analyst's weights to its games against itself: `python -m benchmarks.run_weights`.

Each round plays with the weights so far, and fits them anew to the games of the latest rounds. The first
rounds learn `house:master`'s opinion of each position, since a judge that starts from nothing settles on
giving its cows away. The later ones learn how the games went on.
"""

import argparse
import json
from array import array
from collections import deque
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import least_squares

from bots.analysts.run._judge import Judge
from bots.analysts.run._search import Search
from bots.analysts.run._terms import COW, FIRST, SIZES, WEIGHTS_FILE, cows_left, expected_result
from bots.house.run._judge import judge as masters_judge
from engines.run import Run

# The games of each round, and the nodes for each action.
ROUNDS = [(100, 50), (200, 100), (300, 200), *[(500, 1000)] * 5]
ROUNDS_FROM_MASTER = 3
ROUNDS_KEPT = 4
# Random actions show the judge positions that it would avoid, and that the bots it judges do not.
SLIPS = (0.0, 0.01, 0.03, 0.1)
# A position's target is this much the next one's, and the rest the search's margin: TD(lambda).
HINDSIGHT = 0.9
RIDGE = 20.0
OPENING = 6


class Sample(NamedTuple):
    terms: sparse.csr_array
    to_come: np.ndarray  # The target margin, less the lead so far.
    verdicts: list[tuple[int, int, int]]  # The search's margin, the cows left and the result.


class Step(NamedTuple):
    state: Run
    margin: int  # For seat 0.
    hindsight: float


def play(judge: Judge, nodes: int, slip: float, rng: Random) -> tuple[list[Step], Run]:
    search, state = Search(judge), Run.start()
    steps: list[Step] = []
    while not state.is_over:
        margin, action = search.estimate(state, nodes)
        if is_random := len(steps) < OPENING or rng.random() < slip:
            action = rng.choice(state.legal_actions())
        steps.append(Step(state, sign(state) * margin, 0 if is_random else HINDSIGHT))
        state = state.apply(action)
    return steps, state


def sign(state: Run) -> int:
    return -1 if state.player else 1


def as_the_master_sees(step: Step) -> Step:
    """It judges only at the start of a turn."""
    if step.state.phase != "new":
        return step._replace(hindsight=1)
    return Step(step.state, sign(step.state) * masters_judge(step.state), 0)


def sample(judge: Judge, steps: Sequence[Step], end: Run) -> Sample:
    final = end.scores[0] - end.scores[1]
    target = float(COW * final)
    terms, to_come = [], []
    for state, margin, hindsight in reversed(steps):
        target = hindsight * target + (1 - hindsight) * margin
        terms.append(np.frombuffer(array("b", judge.terms(state)), np.int8))
        to_come.append(sign(state) * (target - COW * (state.scores[0] - state.scores[1])))
    verdicts = [(step.margin, cows_left(step.state), np.sign(final)) for step in steps[::7]]
    return Sample(sparse.csr_array(np.array(terms)), np.array(to_come), verdicts)


def fit_weights(samples: Sequence[Sample]) -> list[int]:
    terms = sparse.vstack([sample.terms for sample in samples]).astype(float)
    to_come = np.concatenate([sample.to_come for sample in samples])
    weights = np.linalg.solve((terms.T @ terms).toarray() + RIDGE * np.eye(terms.shape[1]), terms.T @ to_come)
    error = np.std(terms @ weights - to_come) / COW
    print(f"{len(to_come):,} positions, fitted to within {error:.3f} cows", flush=True)
    return [round(weight) for weight in weights]


def fit_spread(samples: Sequence[Sample]) -> list[float]:
    verdicts = [verdict for sample in samples for verdict in sample.verdicts]

    def errors(spread: Sequence[float]) -> list[float]:
        return [expected_result(margin / COW, cows, spread) - result for margin, cows, result in verdicts]

    return [round(part, 3) for part in least_squares(errors, [0.5, 0.1], bounds=(0.01, 10)).x]


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help=f"keep the result in {WEIGHTS_FILE.name}")
    options = parser.parse_args(argv)
    rng, weights = Random(0), [0] * sum(SIZES.values())
    rounds: deque[list[Sample]] = deque(maxlen=ROUNDS_KEPT)
    for number, (games, nodes) in enumerate(ROUNDS):
        judge = Judge(weights)
        rounds.append([])
        for _ in range(games):
            steps, end = play(judge, nodes, rng.choice(SLIPS), rng)
            if number < ROUNDS_FROM_MASTER:
                steps = [as_the_master_sees(step) for step in steps]
            rounds[-1].append(sample(judge, steps, end))
        samples = [game for played in rounds for game in played]
        weights = fit_weights(samples)
        if options.write:
            fitted = {term: weights[FIRST[term] :][:size] for term, size in SIZES.items()}
            lines = [
                f"{json.dumps(name)}: {json.dumps(values)}"
                for name, values in (fitted | {"spread": fit_spread(samples)}).items()
            ]
            WEIGHTS_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
