"""Counts actions per CPU second in random play, beside other engines: `python -m benchmarks.engines`.

The peers play other games, so this compares the cost of one step and nothing more. They come with the `bench`
extra, and are left out where they are missing.

A step lists the legal actions, chooses one and applies it. The peers change a position in place, where our
engines make a new one. The engines take turns, and each ratio is taken within a round. The published figures
are medians with --rounds 9. For the engines as plain Python, run `python -m tests.plain -m
benchmarks.engines`.
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

import numpy as np

from bots.house.run import champion
from bots.house.run._search import Search
from engines import multistacks, run
from engines.compiled import IS_COMPILED
from engines.protocol import State
from engines.run.batch import Batch
from tests.plain import run_plain

BATCH_SIZE = 8192
BASELINE = "OpenSpiel, Breakthrough"
VECTORS = Path(__file__).parents[1] / "tests" / "engines" / "vectors" / "run.json"

# Plays some games, and says how many actions they had.
Workload = Callable[[], int]


def our_games(starts: Sequence[State], rng: Random) -> int:
    actions = 0
    for state in starts:
        while not state.is_over:
            state = state.apply(rng.choice(state.legal_actions()))
            actions += 1
    return actions


def breakthrough_games(game: Any, rng: Random) -> int:
    actions = 0
    for _ in range(600):
        state = game.new_initial_state()
        while not state.is_terminal():
            state.apply_action(rng.choice(state.legal_actions()))
            actions += 1
    return actions


def chess_games(chess: Any, rng: Random) -> int:
    actions = 0
    for _ in range(15):
        board = chess.Board()
        # A fixed length spares python-chess its costly tests for a draw.
        while board.fullmove_number <= 100 and (moves := list(board.legal_moves)):
            board.push(rng.choice(moves))
            actions += 1
    return actions


def batch_games(rng: np.random.Generator) -> int:
    """Only games still running count, though finished ones take time too."""
    batch, actions = Batch.start(BATCH_SIZE), 0
    while playing := int(np.count_nonzero(~batch.is_over)):
        batch = batch.step(batch.random_actions(rng))
        actions += playing
    return actions


def workloads() -> dict[str, Workload]:
    rng = Random(0)
    deals = [multistacks.GAME.setup(rng, 2 + number % 3, "") for number in range(300)]
    found: dict[str, Workload] = {
        "Run": partial(our_games, [run.Run.start()] * 300, rng),
        "Multi-Stacks": partial(our_games, deals, rng),
        f"Run, batch of {BATCH_SIZE}": partial(batch_games, np.random.default_rng(0)),
    }
    if find_spec("pyspiel"):
        found[BASELINE] = partial(breakthrough_games, import_module("pyspiel").load_game("breakthrough"), rng)
    if find_spec("chess"):
        found["python-chess"] = partial(chess_games, import_module("chess"), rng)
    return found


def rate(workload: Workload) -> float:
    began = time.process_time()
    return workload() / (time.process_time() - began)


def compare(rounds: int) -> None:
    loads = workloads()
    # In turns, so that a change in the machine's mood falls on all alike.
    results = [{name: rate(load) for name, load in loads.items()} for _ in range(rounds)]
    for name in loads:
        line = f"{name:<24}{median(result[name] for result in results):>12,.0f} actions/s"
        if BASELINE in loads:
            line += f"{median(result[name] / result[BASELINE] for result in results):>8.2f} x OpenSpiel"
        print(line)


def champion_rate() -> float:
    """Nodes a second, over the positions of one game."""
    rng, state, positions = Random(0), run.Run.start(), []
    while len(positions) < 100:
        positions.append(state := state.apply(rng.choice(state.legal_actions())))

    def think() -> int:
        search, nodes = Search(champion.judge), 0
        for position in positions[::2]:
            search.best_action(position, position.legal_actions(), champion.NODES)
            nodes += champion.NODES - search.nodes_left
        return nodes

    return rate(think)


def compare_champions(rounds: int) -> None:
    """Each in a new process, since the garbage collector is slower beside the peers."""
    code = ("-c", "from benchmarks.engines import champion_rate; print(champion_rate())")
    pairs = [
        (
            float(subprocess.check_output([sys.executable, *code])),
            float(run_plain(*code, check=True, capture_output=True).stdout),
        )
        for _ in range(rounds)
    ]
    ratio = median(compiled / plain for compiled, plain in pairs)
    print(f"{'house:champion':<24}{median(pair[0] for pair in pairs):>12,.0f} nodes/s{ratio:>10.2f} x plain")


def perft(state: State, depth: int) -> int:
    """The number of action sequences of this length."""
    actions = state.legal_actions()
    return len(actions) if depth == 1 else sum(perft(state.apply(action), depth - 1) for action in actions)


def check_perft() -> None:
    for depth, expected in enumerate(json.loads(VECTORS.read_text())["perft"], start=1):
        counted = perft(run.Run.start(), depth)
        if counted != expected:
            raise SystemExit(
                f"Run has {expected:,} sequences of {depth} actions; the engine finds {counted:,}."
            )
        print(f"Run, perft {depth}: {counted:,}, as expected")


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15, help="the median of this many is shown")
    parser.add_argument("--perft", action="store_true", help="also check the deepest counts of sequences")
    options = parser.parse_args(argv)
    print("Compiled" if IS_COMPILED else "Plain Python")
    compare(options.rounds)
    if IS_COMPILED:
        compare_champions(options.rounds)
    if options.perft:
        check_perft()


if __name__ == "__main__":
    main()
