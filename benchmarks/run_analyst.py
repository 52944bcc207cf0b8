"""Measures the speed, strength and truthfulness of Run's analyst: `python -m benchmarks.run_analyst`.

The analyst plays `house:master`, and its proofs are compared with a plain search of the same endings. Its
estimates are compared with the results of games between equal house bots, counting a win for white as 1.
"""

import argparse
import resource
import time
from collections.abc import Callable, Sequence
from itertools import pairwise
from random import Random
from statistics import fmean, median

from bots.analysts import Analysis
from bots.analysts.run._review import USUAL, RunAnalyst, analyse
from bots.house.run.champion import Champion
from bots.house.run.master import Master
from engines.run import GAME, Run
from tests.bots.analysts.run_endings import plain_value

PLAIN_NODES = 300_000
BANDS = [-1, -0.75, -0.25, 0.25, 0.75, 1.01]

Player = Callable[[Run], str]
Played = tuple[list[Run], list[str]]


def house(kind: type[Champion | Master], seed: int, **attributes: int) -> Player:
    return type(kind.__name__, (kind,), {"rng": Random(seed), **attributes})().choose


def play(players: Sequence[Player], opening: int) -> Played:
    rng, states, actions = Random(opening), [Run.start()], []
    while not (state := states[-1]).is_over:
        is_opening = len(actions) < GAME.opening_length
        actions.append(str(rng.choice(state.legal_actions()) if is_opening else players[state.player](state)))
        states.append(state.apply(actions[-1]))
    return states, actions


def result(end: Run) -> int:
    return {0: 1, None: 0, 1: -1}[end.winner]


def even_game(number: int) -> Played:
    """Between equals, so that the position says who will win, and not the names."""
    kind, attributes = [(Champion, {}), (Master, {"nodes": 500})][number % 2]
    return play([house(kind, 2 * number + seat, **attributes) for seat in (0, 1)], number)


def speed() -> None:
    analyst, (states, _) = RunAnalyst(), even_game(0)
    began = time.process_time()
    for state in states[-2::-1]:
        analyst.estimate(state, USUAL.estimate)
    print(f"Search: {analyst.search.nodes / (time.process_time() - began):,.0f} positions a second")


def strength(games: int) -> None:
    points = []
    for number in range(games):
        analyst, seat = RunAnalyst(), number % 2
        players = [lambda state, by=analyst: by.judge(state, USUAL.estimate).best, house(Master, number)]
        states, _ = play(players[::-1] if seat else players, 10_000 + number // 2)
        points.append((1 + result(states[-1]) * (1 - 2 * seat)) / 2)
    record = f"{points.count(1)} won, {points.count(0.5)} drawn, {points.count(0)} lost"
    print(f"Against house:master: {fmean(points):.0%} ({record})")


def analyses(games: int) -> list[tuple[list[Run], Analysis]]:
    found, seconds = [], []
    for states, actions in map(even_game, range(games)):
        began = time.process_time()
        found.append((states, analyse(states, actions)))
        seconds.append(time.process_time() - began)
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"A game: {median(seconds):.1f} CPU seconds, at most {max(seconds):.1f}; {memory:.0f} MiB at most")
    exact = [sum(judged.exact for judged in analysis.positions) for _, analysis in found]
    mistakes = median(len(analysis.mistakes) for _, analysis in found)
    print(
        f"Exact positions a game: {min(exact)} to {max(exact)}, median {median(exact)}; mistakes: {mistakes}"
    )
    return found


def prediction(games: int) -> None:
    """A few positions from each of many games, since those of one game share its result."""
    cases = []
    for states, _ in map(even_game, range(games)):
        analyst = RunAnalyst()
        for state in states[20:-20:25]:
            cases.append(
                (analyst.estimate(state, USUAL.estimate).value, GAME.swing(state), result(states[-1]))
            )
    for low, high in pairwise(BANDS):
        if band := [(value, end) for value, _, end in cases if low <= value < high]:
            said, came = (fmean(column) for column in zip(*band, strict=True))
            print(f"  {len(band):>5} estimates of {said:+.2f} on average ended at {came:+.2f}")
    errors = [fmean((guess[which] - guess[2]) ** 2 for guess in cases) for which in (0, 1)]
    blind = fmean(end**2 for _, _, end in cases)
    print(f"Squared error: {errors[0]:.2f}; of the quick graph {errors[1]:.2f}; of saying 0, {blind:.2f}")


def endings(found: Sequence[tuple[list[Run], Analysis]]) -> None:
    """Back from the end of each game, until the plain search has failed twice."""
    solved = exact = 0
    for states, analysis in found:
        failures = 0
        for state, judged in zip(states[-2::-1], analysis.positions[::-1], strict=True):
            if (value := plain_value(state, PLAIN_NODES)) is None:
                if (failures := failures + 1) == 2:
                    break
                continue
            if judged.exact and judged.value != value:
                raise SystemExit(f"The analyst says {judged.value} and the plain search {value}: {state}")
            solved, exact = solved + 1, exact + judged.exact
    print(f"Of {solved} endings that a plain search solves with {PLAIN_NODES:,} nodes, {exact} are exact")


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=20, help="to analyse")
    parser.add_argument("--forecasts", type=int, default=200, help="games to foretell the results of")
    parser.add_argument("--duels", type=int, default=40, help="to play against house:master")
    options = parser.parse_args(argv)
    speed()
    if options.games:
        endings(analyses(options.games))
    if options.forecasts:
        prediction(options.forecasts)
    if options.duels:
        strength(options.duels)


if __name__ == "__main__":
    main()
