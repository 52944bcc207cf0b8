"""Plays house bots for the benchmarks and the tests. `python -m benchmarks.house` gives white's advantage.

Games are played in this process, with no sandbox. The bots count nodes, so only the times vary between runs.
"""

import argparse
import time
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from math import sqrt
from random import Random
from statistics import fmean, stdev
from types import ModuleType
from typing import Any

from bots.api import Bot, _facts, _seat_bot
from engines import multistacks, run
from engines.protocol import Game, State

# The bots were tuned on seeds below this one.
FIRST_SEED = 1_000_000
Z_95 = 1.96

RUN_MIRRORS = ["random", "greedy", "champion"]


@dataclass(frozen=True, slots=True)
class Played:
    states: list[Any]
    actions: list[str]
    seconds: list[float]  # CPU time, by seat.


def bot_in(module: ModuleType) -> type[Bot]:
    classes = [value for value in vars(module).values() if isinstance(value, type) and issubclass(value, Bot)]
    (own,) = (found for found in classes if found.__module__ == module.__name__)
    return own


def house_bot(game: str, name: str) -> type[Bot]:
    return bot_in(import_module(f"bots.house.{game}.{name}"))


def play(game: Game[State], state: Any, seats: Sequence[type[Bot]], seed: int) -> Played:
    """One game from `state`, with every answer checked as the referee would."""
    played = Played([state], [], [0.0] * len(seats))
    bots = [
        _seat_bot(bot, _facts(seat, seed * len(seats) + seat, played.actions, lambda: 5.0))
        for seat, bot in enumerate(seats)
    ]
    while not state.is_over:
        began = time.process_time()
        answer = bots[state.player].choose(game.view(state))
        played.seconds[state.player] += time.process_time() - began
        played.actions.append(state.action(str(answer)))
        state = state.apply(played.actions[-1])
        played.states.append(state)
    return played


def play_run(white: type[Bot], brown: type[Bot], seed: int) -> Played:
    rng, state = Random(seed), run.Run.start()
    for _ in range(run.GAME.opening_length):
        state = state.apply(rng.choice(sorted(state.legal_actions())))
    return play(run.GAME, state, [white, brown], seed)


def play_multistacks(bot: type[Bot], players: int, variant: str, seed: int) -> Played:
    state = multistacks.GAME.setup(Random(seed), players, variant)
    return play(multistacks.GAME, state, [bot] * players, seed)


def white_score(played: Played) -> float:
    return {0: 1.0, None: 0.5, 1: 0.0}[played.states[-1].winner]


def play_pairs(bot: type[Bot], opponent: type[Bot], seeds: range) -> list[tuple[Played, Played]]:
    """Each opening twice, `bot` having white first."""
    return [(play_run(bot, opponent, seed), play_run(opponent, bot, seed)) for seed in seeds]


def pair_scores(pairs: list[tuple[Played, Played]]) -> list[float]:
    return [(white_score(first) + 1 - white_score(second)) / 2 for first, second in pairs]


def share(samples: Sequence[float]) -> str:
    """The mean of independent values from 0 to 1, with Wilson's 95% interval.

    Draws and pairs vary less than wins and losses would, which counts as having more samples.
    """
    mean = fmean(samples)
    spread = stdev(samples) if len(samples) > 1 else 0
    size = len(samples) * (mean * (1 - mean) / spread**2 if spread else 1)
    centre = (mean * size + Z_95**2 / 2) / (size + Z_95**2)
    margin = Z_95 * sqrt(mean * (1 - mean) * size + Z_95**2 / 4) / (size + Z_95**2)
    return f"{100 * mean:.1f}% ({100 * max(0, centre - margin):.1f} to {100 * (centre + margin):.1f})"


def clock(seconds: Sequence[float]) -> str:
    return f"{fmean(seconds):.2f} s a seat, at most {max(seconds):.2f}"


def run_facts(games: int) -> None:
    for name in RUN_MIRRORS:
        bot = house_bot("run", name)
        seeds = range(FIRST_SEED, FIRST_SEED + (games if name == "champion" else 20 * games))
        results = [
            (white_score(game), len(game.actions)) for game in (play_run(bot, bot, seed) for seed in seeds)
        ]
        scores, lengths = zip(*results, strict=True)
        print(
            f"{name} against itself, {len(seeds)} games: white scores {share(scores)}, "
            f"draws {share([score == 0.5 for score in scores])}, "
            f"{fmean(lengths) + run.GAME.opening_length:.0f} actions"
        )


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--games", type=int, default=200, help="for the champion; others play 20 times as many"
    )
    run_facts(parser.parse_args(argv).games)


if __name__ == "__main__":
    main()
