"""Tests a free-for-all's ratings: `python -m benchmarks.free_for_all [simulated] [site]`.

The simulation counts how often an interval holds the truth, for 24 bots and for one newcomer among three
house bots. The truth is the rating that endless games would give. A seat's advantage is then one more kind of
luck: it favours no bot, and draws all ratings a little closer together. Forty games at eight seats are only
five deals, so intervals are a little too narrow there when deals repeat.

The second part uploads two copies of each house bot of Light Cycles to a real site, and compares their
ratings with the original's.
"""

import math
import sys
import tempfile
from itertools import combinations, product
from pathlib import Path
from random import Random
from statistics import fmean

from benchmarks import simulated_games as games
from benchmarks.ladder import await_rest, largest_difference_from_export
from tests.live import LiveSite, answer, upload
from tests.plugins import install_little_games, with_games
from tournaments.play.results import Result
from tournaments.ratings import fit

GAME = "light_cycles"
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


def simulated():
    for seats, games_each, (name, style) in product((3, 4, 8), (40, 400), STYLES.items()):
        tournament, ladder = (
            in_a_tournament(seats, games_each, 80, **style),
            on_a_ladder(seats, games_each, 1000, **style),
        )
        held = f"{tournament:.1%} in a tournament, {ladder:.1%} on a ladder"
        print(f"{seats} seats, {games_each} games, {name}: {held}", flush=True)


def site():
    """Uploads two copies of each house bot of Light Cycles to a real site, and lets the ladder rate them."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        games = with_games(install_little_games(folder / "games")) | {"ARENA_GAMES": GAME}
        with LiveSite(folder, settings=games) as live:
            organiser = live.client("organiser", organiser=True)
            await_rest(organiser)
            fixed = {row["name"]: row["rating"] for row in answer(organiser.get(f"/ratings/{GAME}"))["items"]}
            for author, name in zip(live.authors(2 * len(fixed)), [*fixed] * 2, strict=True):
                live.run("new", GAME, "copy.py", "--from", name, check=True)
                upload(author, name.removeprefix("house:"), (folder / "copy.py").read_bytes())
                (folder / "copy.py").unlink()
            await_rest(organiser)
            for row in answer(organiser.get(f"/ratings/{GAME}"))["items"]:
                if not row["pinned"]:
                    found = "{rating:.0f} ({low:.0f} to {high:.0f}) after {games} games".format_map(row)
                    print(f"A copy of {row['name']}, which has {fixed['house:' + row['name']]:.0f}: {found}")
            difference = largest_difference_from_export(live, organiser, GAME)
            print(f"arena rate on the export differs by at most {difference:.4f} Elo")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["simulated", "site"]:
        {"simulated": simulated, "site": site}[part]()
