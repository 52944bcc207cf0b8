"""Measures how well a Swiss tournament orders simulated bots of known strength, beside a round robin.

It simulates 30 tournaments of 120 bots, whose ratings have a standard deviation of 500 Elo. The error is the
mean distance of a bot from its true place, and has a standard error of about 0.05 places.
"""

import argparse
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from random import Random
from statistics import fmean, stdev

from benchmarks.simulated_games import expected, field
from engines.protocol import Table
from engines.registry import find_game
from tournaments.formats.base import Draw, Format
from tournaments.formats.round_robin import RoundRobin
from tournaments.formats.swiss import Swiss
from tournaments.play.fixtures import Fixture
from tournaments.play.results import Lineup, Result
from tournaments.ratings.anchors import pools_of

BOTS = 120
SPREAD = 500
# The middle of the co-op field, which is then mostly between the easiest table and the hardest.
COOP_CENTRE = 2100


def simulate(format: Format, truth: Mapping[int, float], rng: Random) -> tuple[Draw, list[Result]]:
    """Every game is won or lost with the chance that Elo's formula gives."""
    entrants, tables = Draw(list(truth), str(rng.random())), pools_of(format.game)[0].anchored_tables

    def play(fixture: Fixture) -> Result:
        table = Table(len(fixture.seats), fixture.variant)
        opponent = truth[fixture.second] if fixture.lineup == Lineup.DUEL else tables[table]
        points = float(rng.random() < expected(truth[fixture.first] - opponent))
        return Result(fixture.first, fixture.second, points, fixture.deal_number, fixture.lineup, *table)

    results: list[Result] = []
    while stage := list(format.next_fixtures(entrants, results, len(results))):
        results += map(play, stage)
    return entrants, results


def measure(format: Format, truth: Mapping[int, float], rng: Random) -> tuple[int, float, float, float]:
    """Its games, its mean error in places, its share of rematches, and of intervals that hold the truth."""
    entrants, results = simulate(format, truth, rng)
    rows = format.standings(entrants, results).rows
    places = {player: place for place, player in enumerate(sorted(truth, key=truth.__getitem__)[::-1])}
    pairs = Counter(frozenset((result.first, result.second)) for result in results)
    return (
        len(results),
        fmean(abs(places[row.player] - place) for place, row in enumerate(rows)),
        1 - 2 * len(pairs) / len(results),
        fmean(row.low <= truth[row.player] <= row.high for row in rows),
    )


def contenders(game_name: str, truth: Mapping[int, float]) -> Iterator[tuple[str, Format]]:
    game = find_game(game_name)
    proposed = pools_of(game)[0].tables_for(truth.values())
    round_robin = RoundRobin(game=game, tables=proposed)
    if game.is_coop:
        round_robin = replace(round_robin, rounds=10)
    yield "Round robin", round_robin
    for rounds in (60, 30, 15):
        yield f"Swiss, {rounds} rounds", Swiss(game=game, rounds=rounds)


def report(game_name: str, trials: int) -> None:
    is_coop = find_game(game_name).is_coop
    found: dict[str, list[Sequence[float]]] = {}
    for trial in range(trials):
        rng = Random(trial)
        shift = COOP_CENTRE - 1500 if is_coop else 0
        truth = {player: rating + shift for player, rating in field(rng, BOTS, SPREAD).items()}
        for name, format in contenders(game_name, truth):
            found.setdefault(name, []).append(measure(format, truth, rng))
    print(f"{game_name}: {BOTS} bots with a standard deviation of {SPREAD} Elo, {trials} fields")
    for name, measured in found.items():
        games, errors, rematches, covered = zip(*measured, strict=True)
        line = f"  {name:18} {games[0]:6,} games, off by {fmean(errors):.2f} places"
        line += f" (standard error {stdev(errors) / trials**0.5:.2f})"
        line += "" if is_coop else f", {fmean(rematches):.1%} rematches"
        print(line + (f", {fmean(covered):.1%} of intervals right" if "Swiss" in name else ""))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.swiss", description=__doc__)
    parser.add_argument("games", nargs="*", default=["run", "multistacks"])
    parser.add_argument("--trials", type=int, default=30)
    arguments = parser.parse_args()
    for name in arguments.games:
        report(name, arguments.trials)
