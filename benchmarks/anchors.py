"""Measures the house bots' fixed ratings: `python -m benchmarks.anchors GAME [--write]`.

It plays the house bots on fixed seeds, fits their ratings and the tables', and says how far each pairing is
from what those predict. The bots count nodes, so every machine gets the same figures.

The seeds are not those that the bots were tuned on. In Run each bot plays its two neighbours on either side,
in pairs of games that share an opening. An interval is of the distance from the anchor, so errors add up
along the chain. In Multi-Stacks one number for each table is only roughly true, which is why the ladder
spreads a bot's games over several tables.

A game takes up to an hour of CPU time. With --keep FILE the run can be resumed, and --write stores the result
in the game's ruler.json. A test fails if the play of a bot with a fixed rating changes.
"""

import argparse
import ast
import json
import math
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import pairwise
from pathlib import Path
from random import Random
from statistics import fmean, stdev
from typing import NamedTuple
from zlib import crc32

from benchmarks import house
from benchmarks.simulated_games import expected
from bots.house import house_bundle, house_folder, house_names, is_listed, stranger_names
from engines.protocol import Table
from engines.registry import find_game
from tournaments.play.cores import pool_size, usable_cores
from tournaments.play.fixtures import table_id
from tournaments.play.results import Lineup, Result
from tournaments.ratings import fit
from tournaments.ratings.anchors import RatingPool

# Weakest first. Each plays this many pairs against the one before it, and half as many against the one
# before that. The slower a bot is, the fewer it gets.
RUN_PAIRS = {
    "random": 0,
    "mark01": 1000,
    "mark02": 1000,
    "mark03": 1000,
    "greedy": 1000,
    "mark04": 400,
    "mark05": 400,
    "mark06": 400,
    "mark07": 400,
    "mark08": 250,
    "mark09": 200,
    "champion": 150,
    "mark10": 150,
    "mark11": 200,
    "mark12": 200,
    "mark13": 140,
    "mark14": 100,
    "master": 70,
}
RUN_SIDE_PAIRS = {
    # These two lie close to marks, so the chain does without them.
    ("alphabeta", "mark05"): 100,
    ("alphabeta", "mark06"): 100,
    ("mcts", "mark05"): 70,
    ("mcts", "mark06"): 70,
    ("master", "champion"): 25,
}
# The deals that each bot plays at a table. It stops after a tenth if it wins none, or nearly all.
MULTISTACKS_DEALS = {"random": 1000, "greedy": 1000, "planner": 600}
MULTISTACKS_DEALS |= {"mark01": 400, "mark02": 400, "mark03": 400, "champion": 400, "master": 400}
STRANGER_TABLES = [Table(2), Table(2, "hard")]


class Pairing(NamedTuple):
    game: str
    lineup: Lineup
    bot: str
    opponent: str | Table

    def __str__(self):
        if self.lineup is Lineup.DUEL:
            return f"{self.bot} against {self.opponent}"
        stacks = find_game(self.game).limits[self.opponent]
        return f"{self.bot} at {self.opponent.players}:{stacks}"

    def seeds(self, count):
        """In co-op, every bot gets the same deals at a table."""
        drawn_for = (self.bot, self.opponent) if self.lineup is Lineup.DUEL else tuple(self.opponent)
        first = house.FIRST_SEED * (1 + crc32(repr(drawn_for).encode()))
        return range(first, first + count)

    def play(self, seed):
        """The bot's points in each game of one deal, and the most CPU seconds that its seats took."""
        bot = house.house_bot(self.game, self.bot)
        if self.lineup is Lineup.DUEL:
            ((white, brown),) = house.play_pairs(bot, house.house_bot(self.game, self.opponent), [seed])
            points = [house.white_score(white), 1 - house.white_score(brown)]
            return points, max(white.seconds[0], brown.seconds[1])
        game, rng, players = find_game(self.game), Random(seed), self.opponent.players
        state, seats, own = game.setup(rng, *self.opponent), [bot] * players, rng.randrange(players)
        if self.lineup is Lineup.STRANGER:
            stranger = house.house_bot(self.game, rng.choice(stranger_names(self.game)))
            seats = [bot if seat == own else stranger for seat in range(players)]
        played = house.play(game, state, seats, seed)
        return [float(played.states[-1].won)], played.seconds[own]


@cache
def _sources(pairing):
    """Changes with any of its players."""
    others = {Lineup.DUEL: [pairing.opponent], Lineup.STRANGER: stranger_names(pairing.game)}
    names = [pairing.bot, *others.get(pairing.lineup, [])]
    return crc32("".join(house_bundle(pairing.game, name).digest for name in names).encode())


class Games:
    """Plays each deal once. With a file, also across runs, for as long as the bots' sources stay the same."""

    def __init__(self, pool, file):
        self._pool, self._file = pool, file
        self._known = dict(map(json.loads, file.read_text().splitlines())) if file and file.exists() else {}

    def of(self, pairing, count):
        keys = {
            seed: f"{pairing} {pairing.lineup} {_sources(pairing)} {seed}" for seed in pairing.seeds(count)
        }
        missing = [seed for seed, key in keys.items() if key not in self._known]
        for seed, played in zip(missing, self._pool.map(pairing.play, missing, chunksize=2), strict=True):
            self._known[keys[seed]] = played
            if self._file:
                with self._file.open("a") as file:
                    print(json.dumps([keys[seed], played]), file=file)
        return {seed: self._known[key] for seed, key in keys.items()}


def play_run(games, share):
    order, planned = list(RUN_PAIRS), dict(RUN_SIDE_PAIRS)
    for gap in (1, 2):
        planned |= {
            (bot, rival): RUN_PAIRS[bot] // gap for bot, rival in zip(order[gap:], order, strict=False)
        }
    pairings = {Pairing("run", Lineup.DUEL, *names): pairs for names, pairs in planned.items()}
    return {pairing: games.of(pairing, math.ceil(share * pairs)) for pairing, pairs in pairings.items()}


def play_multistacks(games, share):
    played = {}
    for bot, deals in MULTISTACKS_DEALS.items():
        pools = {
            Lineup.SELF: find_game("multistacks").tables,
            Lineup.STRANGER: STRANGER_TABLES if is_listed(bot) else [],
        }
        for lineup, tables in pools.items():
            for table in tables:
                pairing = Pairing("multistacks", lineup, bot, table)
                played[pairing] = games.of(pairing, math.ceil(share * deals / 10))
                if 0 < fmean(scores_of(played[pairing])) < 0.92:
                    played[pairing] = games.of(pairing, math.ceil(share * deals))
    return played


def scores_of(deals):
    return [fmean(points) for points, _ in deals.values()]


def measure(game, played):
    """The ratings of one track, with their intervals, by name or table."""
    names = sorted({name for pairing in played for name in pairing[2:] if isinstance(name, str)})
    numbers = {name: number for number, name in enumerate(names)}
    numbers |= {p.opponent: table_id(p.opponent) for p in played if isinstance(p.opponent, Table)}
    results = [
        Result(numbers[pairing.bot], numbers[pairing.opponent], points, seed)
        for pairing, deals in played.items()
        for seed, (scores, _) in deals.items()
        for points in scores
    ]
    # So many games need next to no prior, and the usual one would shorten the ruler.
    fitted = fit(results, anchor=numbers[game.anchor], prior_sd=3000)
    return dict(
        sorted(((name, fitted[number]) for name, number in numbers.items()), key=lambda r: r[1].rating)
    )


def report(measured, played):
    seconds = defaultdict(list)
    for pairing, deals in played.items():
        seconds[pairing.bot] += [spent for _, spent in deals.values()]
    for name, found in measured.items():
        spent = f", {house.clock(seconds[name])}" if seconds[name] else ""
        print(f"{name}: {found.rating:.0f} ({found.low:.0f} to {found.high:.0f}), {found.games} games{spent}")
    rungs = [found.rating for found in measured.values()]
    print(f"The longest step is {max(higher - lower for lower, higher in pairwise(rungs)):.0f}.")
    misses = {}
    for pairing, deals in played.items():
        scores = scores_of(deals)
        predicted = expected(measured[pairing.bot].rating - measured[pairing.opponent].rating)
        games_a_deal = 2 if pairing.lineup is Lineup.DUEL else 1
        spread = stdev(scores) if len(set(scores)) > 1 else 0
        error = max(spread, math.sqrt(predicted * (1 - predicted) / games_a_deal)) / math.sqrt(len(scores))
        misses[pairing] = miss = fmean(scores) - predicted
        print(
            f"{pairing}, {len(scores)} deals: {house.share(scores)}, predicted {predicted:.1%}, "
            f"off by {100 * miss:+.1f} points or {miss / error:+.1f} standard errors"
        )
    worst = max(misses, key=lambda pairing: abs(misses[pairing]))
    typical = math.sqrt(fmean(miss**2 for miss in misses.values()))
    print(f"Pairings are off by {100 * typical:.1f} points (root mean square).", end=" ")
    print(f"The worst is {worst}, by {100 * misses[worst]:+.1f}.")


def fingerprint(game, name):
    """Of the bot's play against itself, and of the numbers in its source, which may seldom matter."""
    bot = house.house_bot(game, name)
    if game == "run":
        games = [house.play_run(bot, bot, seed=0)]
    else:
        games = [house.play_multistacks(bot, *table, seed=0) for table in ((2, "hard"), (4, "stacks:2"))]
    nodes = (
        node for source in house_bundle(game, name).files.values() for node in ast.walk(ast.parse(source))
    )
    constants = (node.value for node in nodes if isinstance(node, ast.Constant))
    numbers = sorted(value for value in constants if isinstance(value, int | float))
    return crc32(json.dumps([[played.actions for played in games], numbers]).encode())


def write(game, measured):
    pools = {}
    for lineup, found in measured.items():
        anchors = {name: round(estimate.rating) for name, estimate in found.items()}
        tables = {table: anchors.pop(table) for table in found if isinstance(table, Table)}
        pools[lineup] = RatingPool(lineup, anchors, tables).as_json()
    play = {name: fingerprint(game.name, name) for name in house_names(game.name)}
    document = {
        "measured by": f"python -m benchmarks.anchors {game.name} --write",
        "tracks": pools,
        "play": play,
    }
    (house_folder(game.name) / game.ratings_file).write_text(json.dumps(document, indent=1) + "\n")


def main(argv=None):
    plans = {"run": play_run, "multistacks": play_multistacks}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", choices=plans)
    parser.add_argument("--write", action="store_true", help="pin what was measured")
    parser.add_argument("--keep", type=Path, help="a file for the results, so that a run can be resumed")
    parser.add_argument("--share", type=float, default=1, help="play this share of the games")
    parser.add_argument("--jobs", type=int, default=usable_cores())
    options = parser.parse_args(argv)
    game = find_game(options.game)
    with ProcessPoolExecutor(pool_size(options.jobs)) as pool:
        played = plans[game.name](Games(pool, options.keep), options.share)
    measured = {}
    for lineup in dict.fromkeys(pairing.lineup for pairing in played):
        own = {pairing: deals for pairing, deals in played.items() if pairing.lineup is lineup}
        measured[lineup] = measure(game, own)
        print(f"\n== {lineup}")
        report(measured[lineup], own)
    if options.write:
        write(game, measured)


if __name__ == "__main__":
    main()
