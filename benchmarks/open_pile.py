"""What a team that sees the order of the pile wins at the tight tables: `python -m benchmarks.open_pile`.

The search is limited, so each figure is a lower bound on the share of deals that can be won.
"""

import argparse
from collections.abc import Sequence
from random import Random

from benchmarks.house import FIRST_SEED, share
from bots.house.multistacks._sweep import Sweep
from engines.multistacks import GAME, MultiStacks

TABLES = [(2, "hard"), (4, "stacks:1")]
POSITIONS = 300_000


def finds_a_win(state: MultiStacks, positions: int = POSITIONS) -> bool:
    """Whether the search finds a line that, replayed with every action checked, wins the deal."""
    for action in Sweep(state).run(positions):
        state = state.apply(str(action))
    return state.won


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=100, help="at each table")
    deals = parser.parse_args(argv).deals
    if deals < 1:
        parser.error(f"--deals must be 1 or more, not {deals}")
    for players, variant in TABLES:
        seeds = range(FIRST_SEED, FIRST_SEED + deals)
        wins = [finds_a_win(GAME.setup(Random(seed), players, variant)) for seed in seeds]
        print(f"open pile, {players} players, {variant}, {deals} deals: at least {share(wins)}")


if __name__ == "__main__":
    main()
