"""How often a free-for-all's 95% intervals hold the truth: `python -m benchmarks.free_for_all`."""

import math
from itertools import combinations, product
from random import Random
from statistics import fmean

from benchmarks import simulated_games as games
from tournaments.play.results import Result
from tournaments.ratings import fit

FIELD = 24
NEWCOMER = 1
HOUSE = {-1: 1200.0, -2: 1500.0, -3: 1800.0}
STYLES = {
    "even seats": {},
    "seat 0 gains 150": {"advantage": 150},
    "half the deals repeat": {"repeated": 0.5},
}


def in_the_long_run(strengths, seats, advantage=0, **_):
    """The true ratings are those that endless games would give, in which each bot has every seat in turn.

    A seat's advantage is then one more kind of luck, so it draws these ratings a little closer together.
    """

    def share(lead):
        return fmean(map(games.expected, [lead + advantage, lead - advantage, *[lead] * (seats - 2)]))

    pairs = combinations(strengths, 2)
    fitted = fit(
        [Result(one, other, share(strengths[one] - strengths[other]), 0) for one, other in pairs],
        prior_sd=1e5,
    )
    return {player: found.rating for player, found in fitted.items()}


def in_a_tournament(seats, games_each, trials, **style):
    rng, held = Random(1), []
    for _ in range(trials):
        strengths = games.field(rng, FIELD)
        truth = in_the_long_run(strengths, seats, **style)
        fitted = fit(games.free_for_alls(rng, strengths, seats, games_each, **style))
        held += [found.low <= truth[player] <= found.high for player, found in fitted.items()]
    return fmean(held)


def on_a_ladder(seats, games_each, trials, **style):
    """A newcomer plays house bots of fixed ratings. They are drawn by lot, so one may have several seats."""
    rng, held = Random(1), []
    for _ in range(trials):
        strengths = HOUSE | {NEWCOMER: rng.gauss(1500, 200)}
        truth, deals = in_the_long_run(strengths, seats, **style), math.ceil(games_each / seats)
        groups = ([NEWCOMER, *rng.choices(list(HOUSE), k=seats - 1)] for _ in range(deals))
        results = (one for group in groups for one in games.ranked_deal(rng, group, strengths, **style))
        found = fit(results, anchors={bot: truth[bot] for bot in HOUSE})[NEWCOMER]
        held.append(found.low <= truth[NEWCOMER] <= found.high)
    return fmean(held)


def main():
    for seats, games_each, (name, style) in product((3, 4, 8), (40, 400), STYLES.items()):
        tournament, ladder = (
            in_a_tournament(seats, games_each, 80, **style),
            on_a_ladder(seats, games_each, 1000, **style),
        )
        held = f"{tournament:.1%} in a tournament, {ladder:.1%} on a ladder"
        print(f"{seats} seats, {games_each} games, {name}: {held}", flush=True)


if __name__ == "__main__":
    main()
